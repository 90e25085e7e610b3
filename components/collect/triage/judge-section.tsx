import Link from "next/link";
import type { ReactNode } from "react";
import { api } from "@/components/api";
import { jobState } from "@/components/platform/jobs/job-page";
import { Tag } from "@/components/ui/bits";
import { ActionButton } from "@/components/ui/button";
import { Section } from "@/components/ui/panes";
import { Status, StatusIcon, stateWord } from "@/components/ui/status";
import type { JudgmentView, TriageView } from "@/server/collect";
import { hasText, type Vote } from "@/server/collect/rules";
import { isActive, isOpen } from "@/server/platform/rules";
import { useView } from "./use-triage";

interface JudgeProps {
  triaged: TriageView;
  judgment: JudgmentView | undefined;
  vote: Vote | undefined;
  onChoose(vote: Vote): void;
}

function Quotations({ vote }: { vote: Vote }): ReactNode {
  const [, setView] = useView();
  async function show(tab: "issue" | "patch", text: string): Promise<void> {
    await setView({ tab });
    const marks = [...document.querySelectorAll("[role=tabpanel] mark")];
    (marks.find((mark) => text.includes(mark.textContent?.trim() ?? "")) ?? marks[0])?.scrollIntoView({
      block: "center",
    });
  }
  return (
    <ul aria-label="Quotations" className="space-y-1.5 text-xs leading-4 wrap-anywhere">
      {[...vote.quotations.entries()].map(([position, { found_in, text }]) => (
        <li key={position}>
          {found_in ? (
            <button
              type="button"
              onClick={() => show(found_in, text)}
              className="block w-full border-l-2 border-mark-line py-0.5 pl-2 text-left hover:bg-sunken"
            >
              <q className="line-clamp-4">{text}</q>
              <span className="text-muted">Found in the {found_in}</span>
            </button>
          ) : (
            <div className="border-l-2 border-bad/50 py-0.5 pl-2">
              <s className="line-clamp-2 text-muted">{text}</s>
              <span className="text-bad">Not in the issue or the patch</span>
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}

function Votes({
  judgment,
  vote,
  onChoose,
}: Pick<JudgeProps, "vote" | "onChoose"> & { judgment: JudgmentView }): ReactNode {
  const agreeing = judgment.votes.filter(({ verdict }) => verdict === judgment.verdict).length;
  return (
    <div className="flex flex-wrap items-center gap-1 text-xs text-muted">
      <span className="mr-1">
        {agreeing} of {judgment.votes.length} votes
      </span>
      {judgment.votes.map((each, index) => (
        <button
          key={each.call_id}
          type="button"
          aria-pressed={each.call_id === vote?.call_id}
          title="Show this vote's reasons"
          onClick={() => onChoose(each)}
          className="rounded border border-transparent p-1 hover:bg-sunken aria-pressed:border-strong-line"
        >
          <StatusIcon state={each.verdict} label={`Vote ${index + 1}: ${stateWord(each.verdict)}`} />
        </button>
      ))}
    </div>
  );
}

export function JudgeSection({ triaged, judgment, vote, onChoose }: JudgeProps): ReactNode {
  const [, setView] = useView();
  const { id, judge_job: job, audited, report, judgments } = triaged;
  return (
    <Section title="The judge">
      <div className="space-y-2.5 text-sm">
        {judgment && vote && (
          <>
            <p className="flex flex-wrap items-center gap-2">
              <Status state={judgment.verdict} />
              {judgment.component && <Tag>{judgment.component}</Tag>}
              <Tag>{judgment.split ? "split votes" : `${judgment.confidence} confidence`}</Tag>
            </p>
            {judgment.votes.length > 1 && <Votes judgment={judgment} vote={vote} onChoose={onChoose} />}
            <p className="leading-5 whitespace-pre-line wrap-anywhere">{vote.rationale}</p>
            <Quotations vote={vote} />
            {audited && (
              <p className="text-xs text-muted">It was drawn at random, to find out how many bugs the judge misses.</p>
            )}
            <button
              type="button"
              className="link block text-left text-xs wrap-anywhere"
              onClick={() => setView({ tab: "prompt" })}
            >
              {judgment.model}, with {judgment.prompt_version}
            </button>
          </>
        )}
        {judgments
          .filter((other) => other !== judgment)
          .map(({ id: key, verdict, model, votes }) => (
            <Link
              key={key}
              href={`/calls/${votes[0]?.call_id}`}
              className="block text-xs text-muted wrap-anywhere hover:underline"
            >
              Another time, {model} said: {stateWord(verdict).toLowerCase()}
            </Link>
          ))}
        {job && job.state !== "done" ? (
          <Link href={`/jobs/${job.id}`} className="block wrap-anywhere hover:underline">
            <Status state={jobState(job)} />
            {!isActive(job.state) && <span className="mt-1 block text-muted">{job.error}</span>}
          </Link>
        ) : (
          !judgment && (
            <p>
              <Status state="unjudged" />
            </p>
          )
        )}
        {hasText(report) && !isOpen(job?.state) && (
          <ActionButton action={api.judge.start} input={{ ids: [id] }} small>
            {job ? "Judge again" : "Judge it now"}
          </ActionButton>
        )}
      </div>
    </Section>
  );
}
