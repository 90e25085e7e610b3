"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Check, Undo2, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { toast } from "sonner";
import type { PatchDecision } from "@/server/domain/board/verdicts";
import { isActive } from "@/server/domain/states";
import type { PairView } from "@/server/views/boards";
import { api, POLL_MS } from "../api";
import { useShortcut } from "../keyboard/use-shortcut";
import { Key } from "../ui/bits";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { Loaded } from "../ui/loaded";
import { Status } from "../ui/status";
import { Diff } from "../viewers/diff";
import { Markdown } from "../viewers/markdown";
import { useBlob } from "../viewers/use-blob";
import { NearCopy, Votes } from "./correctness";
import { AskModel, ModelOpinion } from "./opinion";

function Patch({ title, blob }: { title: string; blob: string }): ReactNode {
  return (
    <section aria-label={title} className="min-w-0 space-y-2">
      <h3 className="font-semibold">{title}</h3>
      <Loaded query={useBlob(blob)}>{(patch) => <Diff patch={patch} />}</Loaded>
    </section>
  );
}

function Decision({ pair, onDecided }: { pair: PairView; onDecided(): void }): ReactNode {
  const [note, setNote] = useState("");
  // Set once a note has been asked for, after which Enter finishes that decision.
  const isMarkingWrong = useRef(false);
  const noteBox = useRef<HTMLInputElement>(null);
  const voting = useMutation(
    api.confirm.vote.mutationOptions({ onSuccess: (_pair, { decision }) => decision && onDecided() }),
  );
  function vote(decision: PatchDecision | null): void {
    if (voting.isPending) return;
    if (decision !== "incorrect" || note.trim()) return void voting.mutate({ id: pair.id, decision, note });
    isMarkingWrong.current = true;
    noteBox.current?.focus();
    toast("Say what the patch gets wrong, and press Enter.");
  }
  const hasVoted = pair.my_decision !== null;
  useShortcut({ keys: "a", label: "Confirm as correct", group: "Confirm" }, () => vote("correct"));
  useShortcut({ keys: "r", label: "Mark as incorrect", group: "Confirm" }, () => vote("incorrect"));
  useShortcut({ keys: "u", label: "Take your decision back", group: "Confirm", enabled: hasVoted }, () => vote(null));
  return (
    <form
      aria-label="Decision"
      className="sticky bottom-0 z-20 flex flex-wrap justify-end gap-2 rounded-lg border bg-panel p-2 shadow-md max-sm:[&_button]:px-2 max-sm:[&_kbd]:hidden"
      onSubmit={(event) => {
        event.preventDefault();
        if (isMarkingWrong.current) vote("incorrect");
      }}
    >
      <input
        ref={noteBox}
        aria-label="Note"
        placeholder="Why? The note is public, and needed for incorrect"
        maxLength={4000}
        value={note}
        onChange={(event) => setNote(event.target.value)}
        className="control flex-1 basis-64"
      />
      <AskModel pair={pair} />
      {hasVoted && (
        <Button icon={Undo2} onClick={() => vote(null)}>
          Undo
        </Button>
      )}
      <Button tone="danger" icon={X} disabled={voting.isPending} onClick={() => vote("incorrect")}>
        Incorrect <Key>R</Key>
      </Button>
      <Button tone="primary" icon={Check} disabled={voting.isPending} onClick={() => vote("correct")}>
        Correct <Key>A</Key>
      </Button>
    </form>
  );
}

function Folded({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="rounded-lg border bg-panel text-sm" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="px-4 py-2 font-medium -outline-offset-2">{title}</summary>
      {isOpen && <div className="border-t p-4">{children}</div>}
    </details>
  );
}

/** A passing patch beside the gold one, with nothing that tells whose it is. */
export function Pair({ id, onDecided }: { id: string; onDecided(): void }): ReactNode {
  const query = useQuery(
    api.confirm.get.queryOptions({
      input: { id },
      refetchInterval: ({ state }) => isActive(state.data?.opinion_job?.state) && POLL_MS.busy,
    }),
  );
  return (
    <Loaded query={query}>
      {(pair) => (
        <article className="min-w-0 space-y-3">
          <header className="flex flex-wrap items-start justify-between gap-x-4">
            <div className="min-w-0 wrap-anywhere">
              <h2 className="text-base font-semibold">{pair.title}</h2>
              <p className="font-mono text-xs text-muted">{pair.instance_id}</p>
            </div>
            <Status state={pair.verdict} />
          </header>
          <Folded title="The statement">
            <Markdown>{pair.problem_statement}</Markdown>
          </Folded>
          <Folded title="The tests that both pass">
            <Patch title="Tests" blob={pair.test_patch_blob} />
          </Folded>
          <NearCopy overlap={pair.gold_overlap} />
          <div className="grid items-start gap-4 pt-1 lg:grid-cols-2">
            <Patch title="The passing patch" blob={pair.patch_blob} />
            <Patch title="The gold patch" blob={pair.gold_blob} />
          </div>
          <ModelOpinion pair={pair} />
          {pair.votes.length > 0 && (
            <Card title="Decisions" note="The majority decides, and a tie waits for another curator.">
              <Votes votes={pair.votes} />
            </Card>
          )}
          <Decision pair={pair} onDecided={onDecided} />
        </article>
      )}
    </Loaded>
  );
}
