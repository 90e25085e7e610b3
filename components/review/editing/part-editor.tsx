import { Plus, Trash2, Undo2 } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { api, useFormAction } from "@/components/api";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/form";
import { FormError, Notice, Skeleton } from "@/components/ui/notice";
import { labelOfText, type Part, partOf, testPathOf } from "@/server/engine/task";
import type { TextsView } from "@/server/review";
import { changeDraft, type EditDraft, setText, without } from "./drafts";

interface ConflictProps {
  id: string;
  draft: EditDraft;
  name: string;
  /** The current version's. */
  original: string | null;
}

/** A save waits for each of these, so that saving twice can't write over the other's lines unseen. */
function Conflict({ id, draft, name, original }: ConflictProps): ReactNode {
  const theirs = draft.theirs[name];
  if (theirs === undefined) return null;
  const resolve = (button: HTMLElement): void => {
    button.closest("form")?.focus();
    changeDraft(id, (now) => ({ theirs: without(now.theirs, name), error: null }));
  };
  const takeTheirs = (button: HTMLElement): void => {
    setText(id, name, theirs, original);
    resolve(button);
  };
  return (
    <Notice
      tone="warn"
      title={`${draft.editor ?? "The pipeline"} changed the same lines of ${labelOfText(name)}`}
      action={
        <>
          <Button small onClick={({ currentTarget }) => takeTheirs(currentTarget)}>
            {name === "title" ? "Use theirs" : "Use theirs in each"}
          </Button>
          <Button small onClick={({ currentTarget }) => resolve(currentTarget)}>
            Mark as resolved
          </Button>
        </>
      }
    >
      {name === "title"
        ? `Theirs is “${theirs}”.`
        : theirs === null
          ? "They took this file out of the tests. Your text is below."
          : "Where the two differ, their lines are shown in yellow above yours."}
    </Notice>
  );
}

interface TestFilesProps {
  id: string;
  draft: EditDraft;
  base: TextsView;
  names: readonly string[];
  name: string | undefined;
  onChoose(name: string): void;
}

/** Chooses the file to edit, and adds or removes one. */
function TestFiles({ id, draft, base, names, name, onChoose }: TestFilesProps): ReactNode {
  const [path, setPath] = useState("");
  const fetchFile = useFormAction(api.editing.testFile, {
    meta: { quiet: true },
    onSuccess({ texts }) {
      for (const [added, text] of Object.entries(texts)) {
        if (!names.includes(added)) setText(id, added, text, null);
        onChoose(added);
        setPath("");
      }
    },
  });
  const add = (): void => void (path.trim() && fetchFile.mutate({ id, path: path.trim() }));
  const markOf = (each: string): string =>
    each in draft.theirs
      ? " (in conflict)"
      : draft.texts[each] === null
        ? " (removed)"
        : each in draft.texts
          ? " (changed)"
          : "";
  const original = (name && base.texts[name]) ?? null;
  const isRemoved = name !== undefined && draft.texts[name] === null;
  const leftOut = [...base.left_out, ...(fetchFile.data?.left_out ?? [])];
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <select
          aria-label="Test file"
          value={name}
          onChange={({ target }) => onChoose(target.value)}
          className="control flex-2 basis-56 font-mono text-xs"
        >
          {names.map((each) => (
            <option key={each} value={each}>
              {testPathOf(each) + markOf(each)}
            </option>
          ))}
        </select>
        {name && (names.length > 1 || isRemoved) && (
          <Button
            icon={isRemoved ? Undo2 : Trash2}
            onClick={() => setText(id, name, isRemoved ? original : null, original)}
          >
            {isRemoved ? "Put back" : "Remove"}
          </Button>
        )}
        <Input
          label="Path of a file to add"
          placeholder="Path of a file to add"
          value={path}
          onValue={setPath}
          onKeyDown={(event) => event.key === "Enter" && add()}
          className="flex-1 basis-40"
        />
        <Button icon={Plus} busy={fetchFile.isPending} disabled={path.trim() === ""} onClick={add}>
          Add
        </Button>
      </div>
      <FormError error={fetchFile.error} />
      {leftOut.length > 0 && (
        <p className="text-xs text-muted wrap-anywhere">
          Binary or too large to edit, and kept as they are: {leftOut.map(testPathOf).join(", ")}.
        </p>
      )}
    </>
  );
}

const CodeEditor = lazy(() => import("./code-editor"));

const LABELS: Record<Part, string> = {
  statement: "Statement",
  patch: "Gold patch",
  test: "Test",
  dockerfile: "Dockerfile",
};

const HINTS: Record<Part, string> = {
  statement: "Markdown. This is all that a solver is told.",
  patch: "A patch to the buggy code. The counts in its hunks' headers are put right for you.",
  test: "The whole file. The test patch is made from it.",
  dockerfile: "Once edited, it is built only with Docker or Podman, and checked for a copy of the fix.",
};

interface PartEditorProps {
  id: string;
  part: Part;
  draft: EditDraft;
  base: TextsView;
  isLocked: boolean;
}

export function PartEditor({ id, part, draft, base, isLocked }: PartEditorProps): ReactNode {
  const texts = { ...base.texts, ...draft.texts };
  const files = Object.keys({ ...texts, ...draft.theirs }).filter((each) => partOf(each) === "test");
  const [chosen, choose] = useState(
    () => files.find((each) => each in draft.theirs) ?? files.find((each) => each in draft.texts),
  );
  const name = part === "test" ? (files.find((each) => each === chosen) ?? files[0]) : part;
  const text = name ? texts[name] : undefined;
  const conflictIn = (each: string): ReactNode => (
    <Conflict id={id} draft={draft} name={each} original={base.texts[each] ?? null} />
  );
  return (
    <>
      {part === "statement" && (
        <>
          {conflictIn("title")}
          <Input
            label="Title"
            value={texts.title ?? ""}
            readOnly={isLocked}
            onValue={(text) => setText(id, "title", text, base.texts.title ?? null)}
            className="shrink-0 font-medium"
          />
        </>
      )}
      {part === "test" && <TestFiles id={id} draft={draft} base={base} names={files} name={name} onChoose={choose} />}
      {name && conflictIn(name)}
      {name && typeof text === "string" ? (
        <div className="flex min-h-48 flex-1 basis-0 flex-col overflow-hidden rounded-lg border border-strong-line bg-panel outline-accent has-[.cm-focused]:outline-2 has-[.cm-focused]:-outline-offset-1 max-lg:basis-96">
          <p className="border-b bg-sunken px-3 py-1.5 text-xs text-muted">{HINTS[part]}</p>
          <Suspense fallback={<Skeleton />}>
            <CodeEditor
              key={name}
              name={name}
              label={part === "test" ? `Text of ${testPathOf(name)}` : LABELS[part]}
              text={text}
              theirs={draft.theirs[name] ?? undefined}
              isLocked={isLocked}
              onChange={(changed) => setText(id, name, changed, base.texts[name] ?? null)}
            />
          </Suspense>
        </div>
      ) : (
        <Notice tone="muted">
          {part === "test" && name
            ? "This file is taken out of the tests, and stays as the buggy code has it."
            : "This is too large to edit."}
        </Notice>
      )}
    </>
  );
}
