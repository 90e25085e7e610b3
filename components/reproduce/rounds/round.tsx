import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { pinnedInstanceUrl } from "@/components/api";
import { TextLink } from "@/components/ui/bits";
import { type State, StatusIcon, stateTone, TONE_TEXT } from "@/components/ui/status";
import { StoredDiff } from "@/components/viewers/diff";
import { StoredLog } from "@/components/viewers/log";
import type { RoundOutcome } from "@/server/engine/task";
import type { RoundView } from "@/server/reproduce";
import { ACTION_LABELS, costLabel, durationLabel, isBrokenEnvironment, OUTCOME_LABELS } from "@/server/reproduce/rules";

function lookOf(outcome: RoundOutcome): State {
  if (outcome === "verified") return "verified";
  if (outcome === "no_test" || outcome === "no_answer") return "skipped";
  return isBrokenEnvironment(outcome) ? "error" : "failed";
}

export function usageText(usage: Pick<RoundView, "tokens" | "cost_usd" | "duration_ms">): string {
  const spent = usage.tokens > 0 ? [`${usage.tokens.toLocaleString("en")} tokens`, costLabel(usage)] : ["no model"];
  return [...spent, durationLabel(usage.duration_ms)].join(" · ");
}

function Links({ round }: { round: RoundView }): ReactNode {
  const links = [
    ...(round.verification_id ? [{ href: `${pinnedInstanceUrl(round)}&tab=results`, text: "Test results" }] : []),
    ...(round.borrowed_from ? [{ href: `/review/${round.borrowed_from}`, text: `From ${round.borrowed_from}` }] : []),
    ...round.calls.map(({ id, model }) => ({ href: `/calls/${id}`, text: `Call ${id}, ${model}` })),
    ...round.jobs.map(({ id, label }) => ({ href: `/jobs/${id}`, text: `${label} job ${id}` })),
  ];
  return links.map(({ href, text }) => (
    <TextLink key={href} href={href} className="wrap-anywhere">
      {text}
    </TextLink>
  ));
}

function Details({ round: { id, changes_blob, logs } }: { round: RoundView }): ReactNode {
  return (
    <div className="@container mt-3 space-y-3">
      {changes_blob ? (
        <StoredDiff blob={changes_blob} />
      ) : (
        <p className="text-sm text-muted">Neither the Dockerfile nor a test file changed in this round.</p>
      )}
      <div className={clsx("grid gap-3", logs.length > 1 && "@2xl:grid-cols-2")}>
        {logs.map(({ title, blob }) => (
          <StoredLog
            key={title}
            blob={blob}
            title={`Log of ${title}`}
            fileName={`round-${id}.log`}
            className="max-h-80"
            atEnd
          />
        ))}
      </div>
    </div>
  );
}

interface RoundProps {
  round: RoundView;
  number: number;
  /** Whether it is the one that a job is working on, if it has not ended. */
  isUnderWay: boolean;
}

export function Round({ round, number, isUnderWay }: RoundProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { action, outcome, note, reason, stopped } = round;
  const look = outcome ? lookOf(outcome) : isUnderWay ? "running" : "could_not_run";
  const ending = outcome ? OUTCOME_LABELS[outcome] : isUnderWay ? "Under way" : "Did not finish";
  const hasDetails = round.changes_blob !== null || round.logs.length > 0;
  return (
    <li aria-label={`Round ${number}`} className="group relative flex gap-3 pb-5 last:pb-0">
      <span aria-hidden className="absolute top-6 bottom-1 left-2 border-l group-last:hidden" />
      <span className="pt-0.5">
        <StatusIcon state={look} />
      </span>
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-baseline gap-x-3">
          <h3 className="text-sm font-semibold">
            {number}. {ACTION_LABELS[action]}
          </h3>
          <span className={clsx("text-sm font-medium", TONE_TEXT[stateTone(look)])}>{ending}</span>
          <span className="text-xs text-muted tabular-nums sm:ml-auto">{usageText(round)}</span>
        </div>
        {note && <p className="mt-1 text-sm leading-5 wrap-anywhere">{note}</p>}
        {reason && <p className="mt-1 text-sm leading-5 text-muted wrap-anywhere">{reason}</p>}
        {stopped && <p className="mt-1 text-sm leading-5 font-medium text-warn wrap-anywhere">{stopped}</p>}
        <div className="mt-1.5 flex flex-wrap items-center gap-x-4 gap-y-1 text-xs">
          {hasDetails && (
            <button
              type="button"
              aria-expanded={isOpen}
              onClick={() => setOpen(!isOpen)}
              className="-ml-1 flex items-center rounded font-medium hover:text-accent"
            >
              <ChevronRight className={clsx("size-3.5 transition-transform", isOpen && "rotate-90")} />
              Changes and logs
            </button>
          )}
          <Links round={round} />
        </div>
        {isOpen && <Details round={round} />}
      </div>
    </li>
  );
}
