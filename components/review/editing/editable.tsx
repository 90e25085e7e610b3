import { useIsMutating, useMutation, useQuery } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import { useQueryState } from "nuqs";
import { type KeyboardEvent, type ReactNode, type RefObject, useEffect, useRef } from "react";
import { flushSync } from "react-dom";
import { toast } from "sonner";
import { api, explain, isRefusal } from "@/components/api";
import { onApple } from "@/components/keyboard/keys";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { type Tab, tabOfPart, useView } from "@/components/review/workbench/use-view";
import { Key } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/form";
import { ConfirmButton } from "@/components/ui/modal";
import { Loaded, Notice } from "@/components/ui/notice";
import { listSome } from "@/server/engine/base";
import { labelOfText, listParts, PART_LABELS, type Part, partsIn } from "@/server/engine/task";
import type { ConflictView, InstanceView } from "@/server/review";
import { changeDraft, type EditDraft, isChanged, NOTHING_EDITED, setDraft, useDraft } from "./drafts";
import { PartEditor } from "./part-editor";

function useSave(id: string): { save(draft: EditDraft): void; isSaving: boolean } {
  const { setView } = useView();
  const [, setPinned] = useQueryState("verification");
  // A save may end after the curator has moved on.
  const isStillHere = (): boolean => window.location.pathname === `/review/${id}`;
  const show = (tab: Tab): void => void (isStillHere() && setView({ tab }));
  const showConflict = ({ theirs }: Pick<EditDraft, "theirs">): void =>
    show(tabOfPart[partsIn(Object.keys(theirs))[0] ?? "statement"]);

  const mutationKey = ["save-edit", id];
  const { mutate } = useMutation({
    ...api.editing.save.mutationOptions(),
    mutationKey,
    meta: { showsItsError: true },
    onSuccess({ merged }) {
      setDraft(id, null);
      toast(merged ? "Saved, and merged with an edit made meanwhile." : "Saved as a new version.");
      show("rounds");
      if (isStillHere()) void setPinned(null);
    },
    onError(error) {
      const conflict = isRefusal(error) && error.status === 409 && (error.data as ConflictView | undefined);
      if (!conflict) return changeDraft(id, () => ({ error: explain(error) }));
      const { version, ...sides } = conflict;
      changeDraft(id, () => ({ ...sides, base: version, isOpen: true }));
      showConflict(conflict);
    },
  });
  const isSaving = useIsMutating({ mutationKey }) > 0;

  function save(draft: EditDraft): void {
    if (isSaving) return;
    const open = Object.keys(draft.theirs).map(labelOfText);
    const error =
      open.length > 0
        ? `Resolve the conflict in ${listSome(open)} first.`
        : isChanged(draft)
          ? null
          : "Nothing has changed, so there is no new version to make.";
    changeDraft(id, () => ({ error }));
    if (open.length > 0) showConflict(draft);
    if (!error) mutate({ id, base: draft.base, texts: draft.texts, note: draft.note });
  }
  return { save, isSaving };
}

interface EditFormProps {
  ref: RefObject<HTMLFormElement | null>;
  instance: InstanceView;
  part: Part;
  draft: EditDraft;
  onClose(): void;
}

/** Hands the form's focus on to the editor, once there is one. */
const focusEditor = (form: HTMLElement): void => form.querySelector<HTMLElement>(".cm-content")?.focus();

function EditForm({ ref, instance, part, draft, onClose }: EditFormProps): ReactNode {
  const id = instance.instance_id;
  const { save, isSaving } = useSave(id);
  const base = useQuery(
    api.editing.texts.queryOptions({ input: { id, version: draft.base, part }, staleTime: "static" }),
  );
  const changed = partsIn(Object.keys(draft.texts));

  useEffect(() => {
    const form = ref.current;
    // It may have been opened from another tab, whose button is gone.
    if (document.activeElement === document.body) form?.focus();
    // A letter that is typed while the editor loads must not approve the instance.
    const swallow = (event: globalThis.KeyboardEvent): void => {
      if (event.target === form && event.key.length === 1) event.stopPropagation();
    };
    form?.addEventListener("keydown", swallow);
    return () => form?.removeEventListener("keydown", swallow);
  }, [ref]);

  // A conflict brings a new base, and with it a new editor.
  // biome-ignore lint/correctness/useExhaustiveDependencies: the base is the trigger
  useEffect(() => {
    if (Object.keys(draft.theirs).length > 0 && document.activeElement === document.body) ref.current?.focus();
  }, [draft.base]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) {
      event.preventDefault();
      save(draft);
    } else if (event.key === "Escape" && !event.defaultPrevented) onClose();
  }

  return (
    <form
      ref={ref}
      aria-label={`Edit the ${PART_LABELS[part]}`}
      tabIndex={-1}
      onSubmit={(event) => event.preventDefault()}
      onFocus={({ target, currentTarget }) => target === currentTarget && focusEditor(currentTarget)}
      onKeyDown={onKeyDown}
      className="flex min-h-full flex-col gap-2.5 outline-none"
    >
      {instance.version !== draft.base && !isSaving && (
        <Notice tone="accent">A newer version was made while you edited. Saving merges your changes into it.</Notice>
      )}
      <Loaded query={base}>
        {(texts) => <PartEditor key={draft.base} id={id} part={part} draft={draft} base={texts} isLocked={isSaving} />}
      </Loaded>
      {draft.error && <Notice tone="bad">{draft.error}</Notice>}
      <div className="mt-auto flex flex-wrap items-center gap-2">
        <Input
          label="Note on the edit"
          placeholder="Why? (optional)"
          maxLength={4000}
          value={draft.note}
          readOnly={isSaving}
          onValue={(text) => changeDraft(id, () => ({ note: text }))}
          className="flex-1 basis-48"
        />
        <Button aria-keyshortcuts="Escape" onClick={onClose}>
          Close <Key>Esc</Key>
        </Button>
        <Button tone="primary" aria-keyshortcuts="Control+Enter Meta+Enter" busy={isSaving} onClick={() => save(draft)}>
          Save and verify <Key>{onApple() ? "⌘" : "Ctrl"} ↵</Key>
        </Button>
      </div>
      <p className="text-xs text-muted">
        {changed.length > 0 ? `You have changed the ${listParts(changed)}.` : "One edit can span several tabs."} Saving
        makes a new version, which needs its own review.
      </p>
    </form>
  );
}

/** The same fix, added again with other inputs, takes the place of an edited version. */
function ReplacedEdit({ id }: { id: string }): ReactNode {
  const { setView } = useView();
  const history = useQuery(api.editing.history.queryOptions({ input: { id } })).data ?? [];
  const last = history.find(({ kind, replaced_edits }) => kind !== "pipeline" || replaced_edits.length > 0);
  if (!last?.replaced_edits.length) return null;
  return (
    <Notice
      tone="warn"
      title={`A run with other inputs replaced the ${listParts(last.replaced_edits)} that a curator had edited`}
      action={
        <Button small onClick={() => setView({ tab: "rounds" })}>
          Open the history
        </Button>
      }
    >
      The edited version is kept, and can be restored.
    </Notice>
  );
}

function Unsaved({ id, draft }: { id: string; draft: EditDraft }): ReactNode {
  const parts = listParts(partsIn(Object.keys({ ...draft.texts, ...draft.theirs })));
  return (
    <Notice
      tone="warn"
      title={`Your changes to the ${parts} are not saved`}
      action={
        <ConfirmButton
          small
          question="Discard your changes?"
          warning={`What you typed in the ${parts} will be gone.`}
          action="Discard"
          onConfirm={() => setDraft(id, null)}
        >
          Discard
        </ConfirmButton>
      }
    >
      They are kept in this browser tab. What follows is the saved version.
    </Notice>
  );
}

function describeEdited({ restated, hardened }: InstanceView["content"], part: Part): string {
  if (part === "statement" && restated) return "A model drafted this statement. The original is kept.";
  if (part === "test" && hardened !== undefined) return "These tests were hardened with a model.";
  return `A curator edited this ${PART_LABELS[part]}.`;
}

interface EditableProps {
  instance: InstanceView;
  part: Part;
  children: ReactNode;
}

/** A part's evidence, or the editor in its place. */
export function Editable({ instance, part, children }: EditableProps): ReactNode {
  const { instance_id: id, version, is_current, content } = instance;
  const { setView } = useView();
  const stored = useDraft(id);
  const draft = is_current ? stored : undefined;
  const unsaved = draft && isChanged(draft) ? draft : null;
  const form = useRef<HTMLFormElement>(null);
  const editButton = useRef<HTMLButtonElement>(null);

  function open(): void {
    // Left unchosen, the tab would change under the editor when someone else's save is being verified.
    setView({ tab: tabOfPart[part] });
    flushSync(() =>
      setDraft(
        id,
        unsaved ? { ...unsaved, isOpen: true } : { ...NOTHING_EDITED, note: draft?.note ?? "", base: version },
      ),
    );
    form.current?.focus();
  }
  function close(): void {
    flushSync(() => setDraft(id, unsaved && { ...unsaved, isOpen: false }));
    editButton.current?.focus();
  }
  useShortcut({ keys: "e", label: `Edit the ${PART_LABELS[part]}`, group: "Review", enabled: is_current }, open);

  if (draft?.isOpen) return <EditForm ref={form} instance={instance} part={part} draft={draft} onClose={close} />;
  return (
    <div className="space-y-3">
      <div className="-mt-1 flex min-h-7 items-center justify-between gap-4 text-sm text-muted">
        {content.edited?.includes(part) ? (
          <p>
            {describeEdited(content, part)}{" "}
            <button type="button" className="link" onClick={() => setView({ tab: "rounds" })}>
              See what changed
            </button>
          </p>
        ) : (
          <p>The {PART_LABELS[part]}, unedited.</p>
        )}
        {is_current && (
          <Button ref={editButton} small icon={Pencil} aria-keyshortcuts="e" onClick={open}>
            {unsaved ? "Continue editing" : "Edit"} <Key>E</Key>
          </Button>
        )}
      </div>
      {unsaved && <Unsaved id={id} draft={unsaved} />}
      {is_current && instance.other_versions.length > 0 && <ReplacedEdit id={id} />}
      {children}
    </div>
  );
}
