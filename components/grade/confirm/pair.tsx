import { useQuery } from "@tanstack/react-query";
import { Bot, Check, Undo2, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { toast } from "sonner";
import { api, POLL_MS, useAction } from "@/components/api";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { Disclosure, Key, TextLink, When } from "@/components/ui/bits";
import { Button, ButtonLink } from "@/components/ui/button";
import { Form, Input } from "@/components/ui/form";
import { Loaded, Notice } from "@/components/ui/notice";
import { Card, List } from "@/components/ui/page";
import { Status } from "@/components/ui/status";
import { Diff, useBlob } from "@/components/viewers/diff";
import { Markdown } from "@/components/viewers/markdown";
import { NEAR_COPY } from "@/server/engine/checks";
import type { PairView, PredictionDetail } from "@/server/grade";
import type { PatchDecision } from "@/server/grade/rules";
import { isActive, isOpen } from "@/server/platform/rules";

type Correctness = NonNullable<PredictionDetail["correctness"]>;

function NearCopy({ overlap }: { overlap: number | null }): ReactNode {
  return (
    overlap !== null &&
    overlap >= NEAR_COPY && (
      <Notice tone="warn" title="A near copy of the gold patch">
        It holds {Math.round(overlap * 100)}% of the gold patch's new code. It may have been remembered or looked up,
        though a short fix can have only one natural form.
      </Notice>
    )
  );
}

export function Votes({
  votes,
}: {
  votes: readonly (Correctness["votes"][number] & { curator?: string })[];
}): ReactNode {
  return (
    <List of={votes} className="text-sm">
      {({ decision, note, created_at, curator = "A curator" }) => (
        <li key={created_at + curator} className="px-4 py-2.5 wrap-anywhere">
          <Status state={decision} />{" "}
          <span className="text-muted">
            {curator} · <When at={created_at} />
          </span>
          {note && <p className="mt-1 whitespace-pre-wrap">{note}</p>}
        </li>
      )}
    </List>
  );
}

/** On a passing patch's page: whether curators found that it does what the gold patch does. */
export function CorrectnessCard({ correctness }: { correctness: Correctness }): ReactNode {
  const { verdict, votes, gold_overlap, pair_id } = correctness;
  const actions = (
    <>
      <Status state={verdict} />
      {pair_id && (
        <ButtonLink small href={`/confirm?show=decided&id=${pair_id}`}>
          Open
        </ButtonLink>
      )}
    </>
  );
  const note =
    verdict === "pending"
      ? "It passes the tests. Curators have yet to decide whether it does what the gold patch does."
      : "Curators compared it with the gold patch, without seeing whose it is.";
  return (
    <>
      <Card title="Is it correct?" note={note} actions={actions} className="[&>header:last-child]:border-b-0">
        {votes.length > 0 && <Votes votes={votes} />}
      </Card>
      <NearCopy overlap={gold_overlap} />
    </>
  );
}

/** Only on request, so that it leads nobody who would rather look first. */
function AskModel({ pair: { id, opinion, opinion_job: job } }: { pair: PairView }): ReactNode {
  const asking = useAction(api.confirm.ask);
  const mayAsk = !opinion && !isOpen(job?.state);
  const ask = (): void => asking.mutate({ id });
  useShortcut({ keys: "m", label: "Ask the model for an opinion", group: "Confirm", enabled: mayAsk }, ask);
  return (
    !opinion && (
      <Button icon={Bot} disabled={!mayAsk} busy={asking.isPending || isActive(job?.state)} onClick={ask}>
        Ask the model
      </Button>
    )
  );
}

function ModelOpinion({ pair: { opinion, opinion_job: job } }: { pair: PairView }): ReactNode {
  if (opinion) {
    return (
      <Notice tone="muted" title={`A model's opinion, which doesn't count: ${opinion.opinion}`}>
        {opinion.reason} <TextLink href={`/calls/${opinion.call_id}`}>See what {opinion.model} was asked</TextLink>
      </Notice>
    );
  }
  return (
    job?.error && (
      <Notice tone="warn" title="The model has given no opinion">
        {job.error} <TextLink href={`/jobs/${job.id}`}>Open the job</TextLink>
      </Notice>
    )
  );
}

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
  const voting = useAction(api.confirm.vote, { onSuccess: (_pair, { decision }) => decision && onDecided() });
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
    <Form
      aria-label="Decision"
      className="sticky bottom-0 z-20 flex flex-wrap justify-end gap-2 rounded-lg border bg-panel p-2 shadow-md max-sm:[&_button]:px-2 max-sm:[&_kbd]:hidden"
      onSend={() => {
        if (isMarkingWrong.current) vote("incorrect");
      }}
    >
      <Input
        ref={noteBox}
        label="Note"
        placeholder="Why? The note is public, and needed for incorrect"
        maxLength={4000}
        value={note}
        onValue={setNote}
        className="flex-1 basis-64"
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
    </Form>
  );
}

function Folded({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Disclosure
      className="rounded-lg border bg-panel text-sm"
      summary={title}
      summaryClass="px-4 py-2 font-medium -outline-offset-2"
    >
      <div className="border-t p-4">{children}</div>
    </Disclosure>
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
