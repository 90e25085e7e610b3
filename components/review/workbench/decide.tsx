import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { isChanged, useDraft as useEdit } from "@/components/review/editing/drafts";
import { Key } from "@/components/ui/bits";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { useStable } from "@/components/ui/use-stable";
import type { Decision } from "@/server/platform/rules";
import type { InstanceView } from "@/server/review";
import { isBlankDraft, isMyTurn, LONGEST_NOTE, lacksYes, type Rubric } from "@/server/review/rules";
import { RubricForm } from "./rubric-form";
import { type ReviewDraft, useDraft, useStateOf } from "./use-place";
import { useLeaving } from "./use-queue";
import type { Verdicts } from "./use-verdicts";

const PROMPTS = {
  note: ["Note", "A note (N)"],
  reject: ["Reason for rejecting", "Why doesn't it belong in the bench?"],
  approve: ["Reason for approving", "What settles the disagreement?"],
} as const;

const DRAFT_WORDS = { saving: "Saving…", saved: "Draft saved", failed: "Draft not saved" };
const LONGEST_REVIEW_SECONDS = 86_400;

function DraftStatus({ draft, version }: { draft: ReviewDraft; version: string }): ReactNode {
  if (draft.status === "blank") {
    return (
      <span className="flex items-center gap-1.5 text-muted max-lg:invisible">
        <Key>F</Key> for the rubric
      </span>
    );
  }
  return (
    <span role="status" className={draft.status === "failed" ? "text-bad" : "text-muted"}>
      {draft.version === version ? DRAFT_WORDS[draft.status] : "Draft of an earlier version"}
    </span>
  );
}

/** It is drawn only while it asks, so its keys come before those of the evidence. */
function FailureQuestion({ onYes, onCancel }: { onYes(): void; onCancel(): void }): ReactNode {
  useShortcut({ keys: "y", label: "Yes, it is the reported failure", group: "Review" }, onYes);
  useShortcut({ keys: "escape", label: "Cancel the approval", group: "Review" }, onCancel);
  return (
    <fieldset aria-label="Is this the reported failure?" className="grid grid-cols-2 gap-2">
      <div className="col-span-2">
        <Notice tone="warn" title="Is this the reported failure?">
          Nothing shows that the test fails for the issue's reason, so approving it needs your yes.
        </Notice>
      </div>
      <Button onClick={onCancel}>
        Cancel <Key>Esc</Key>
      </Button>
      <Button tone="primary" aria-keyshortcuts="y" onClick={onYes}>
        Yes <Key>Y</Key>
      </Button>
    </fieldset>
  );
}

/** The rubric and the decision. One key approves, and a second says yes where the failure is unclear. */
export function Decide({ instance, verdicts }: { instance: InstanceView; verdicts: Verdicts }): ReactNode {
  const { instance_id: id, state, verified, progress, reviews, may_adjudicate } = instance;
  const draft = useDraft(instance);
  const changeRubric = useStable((rubric: Rubric) => draft.change({ rubric }));
  const noteField = useRef<HTMLTextAreaElement>(null);
  const [openedAt] = useStateOf(id, Date.now);
  const [awaitingReason, setAwaitingReason] = useStateOf<Decision | null>(id, () => null);
  const [isAsking, setAsking] = useStateOf(id, () => false);

  const match = instance.verification?.match ?? null;
  const awaitsYes = reviews.every(
    ({ standing, decision, rubric }) => standing !== "stands" || decision === "reject" || lacksYes(match, rubric),
  );
  const isUnproven = state === "approved" && awaitsYes;
  const isAdjudicated = reviews.some(({ kind, standing }) => kind === "adjudication" && standing === "stands");
  const isSending = useLeaving().includes(id);
  const isOpen = !isSending && progress.turn !== "taken" && (may_adjudicate || !isAdjudicated);
  const mine = reviews.find(({ is_mine, standing }) => is_mine && standing === "stands")?.decision;
  const settled = isUnproven
    ? null
    : state === "approved"
      ? "approve"
      : state === "rejected"
        ? "reject"
        : may_adjudicate
          ? null
          : mine;
  const addsSomething = (decision: Decision): boolean => isOpen && (decision !== settled || !isBlankDraft(draft));
  // The approval would be of the saved version, and not of what its reader has typed.
  const edit = useEdit(id);
  const hasUnsavedEdit = edit !== undefined && isChanged(edit);
  const can = {
    approve:
      verified && !instance.needs_statement && !instance.is_unfair && !hasUnsavedEdit && addsSomething("approve"),
    reject: addsSomething("reject"),
  };
  const canSkip = isMyTurn(progress.turn) && !isSending;

  function send(decision: Decision, answers = draft.rubric): void {
    const seconds = Math.min(Math.round((Date.now() - openedAt) / 1000), LONGEST_REVIEW_SECONDS);
    const rubric = isBlankDraft({ rubric: answers, note: "" }) ? undefined : answers;
    draft.handOver();
    setAwaitingReason(null);
    noteField.current?.blur();
    verdicts.decide(instance, { decision, note: draft.note, rubric, seconds });
  }

  function begin(decision: Decision, answers = draft.rubric): void {
    const mustAsk = decision === "approve" && lacksYes(match, answers);
    setAsking(mustAsk);
    if (mustAsk) return;
    if (decision === "approve" && !may_adjudicate) send(decision, answers);
    else {
      setAwaitingReason(decision);
      noteField.current?.focus();
    }
  }

  function sayYes(): void {
    const rubric: Rubric = { ...draft.rubric, reported_failure: "yes" };
    draft.change({ rubric });
    begin("approve", rubric);
  }

  function onNoteKey(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") {
      setAwaitingReason(null);
      event.currentTarget.blur();
    }
    if (event.key !== "Enter" || event.shiftKey || !awaitingReason) return;
    event.preventDefault();
    if (draft.note.trim()) send(awaitingReason);
  }

  const group = "Review";
  useShortcut({ keys: "a", label: "Approve", group, enabled: can.approve && !awaitingReason }, () => begin("approve"));
  useShortcut({ keys: "r", label: "Reject", group, enabled: can.reject }, () => begin("reject"));
  useShortcut({ keys: "s", label: "Skip", group, enabled: canSkip }, () => verdicts.skip(instance));
  useShortcut({ keys: "n", label: "Write a note", group }, () => noteField.current?.focus());

  const hint = [
    !verified && "Only a verified version can be approved.",
    instance.needs_statement && "It can be approved once it has a statement.",
    instance.is_unfair && "It can be approved once no test is unfair. Press P to see which is.",
    hasUnsavedEdit && "To approve, save or discard your edit.",
    isUnproven && !isAsking && "It stays out of releases until an approval says that this is the reported failure.",
    isOpen && !can.approve && "Already approved. To add to that, answer the rubric or write a note.",
  ].find(Boolean);
  const [label, placeholder] = PROMPTS[awaitingReason ?? "note"];
  return (
    <div className="space-y-2">
      <RubricForm rubric={draft.rubric} onChange={changeRubric} />
      <textarea
        key={id}
        ref={noteField}
        aria-label={label}
        placeholder={placeholder}
        maxLength={LONGEST_NOTE}
        value={draft.note}
        onChange={(event) => draft.change({ note: event.target.value })}
        onKeyDown={onNoteKey}
        className="control block field-sizing-content max-h-48 min-h-12 resize-none"
      />
      {isAsking && can.approve ? (
        <FailureQuestion onYes={sayYes} onCancel={() => setAsking(false)} />
      ) : awaitingReason ? (
        <div className="grid grid-cols-2 gap-2">
          <Button onClick={() => setAwaitingReason(null)}>
            Cancel <Key>Esc</Key>
          </Button>
          <Button
            tone={awaitingReason === "reject" ? "danger" : "primary"}
            disabled={draft.note.trim() === ""}
            onClick={() => send(awaitingReason)}
          >
            {awaitingReason === "reject" ? "Reject" : "Approve"} <Key>↵</Key>
          </Button>
        </div>
      ) : (
        <div className="grid grid-cols-2 gap-2">
          <Button tone="primary" aria-keyshortcuts="a" disabled={!can.approve} onClick={() => begin("approve")}>
            Approve <Key>A</Key>
          </Button>
          <Button aria-keyshortcuts="r" disabled={!can.reject} onClick={() => begin("reject")}>
            Reject <Key>R</Key>
          </Button>
        </div>
      )}
      <div className="-mr-2 -mb-2 flex min-h-7 items-center justify-between text-xs">
        <DraftStatus draft={draft} version={instance.version} />
        {canSkip && (
          <Button tone="quiet" small aria-keyshortcuts="s" onClick={() => verdicts.skip(instance)}>
            Skip <Key>S</Key>
          </Button>
        )}
      </div>
      {hint && <p className="pt-2 text-xs text-muted">{hint}</p>}
    </div>
  );
}
