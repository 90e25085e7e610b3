import clsx from "clsx";
import { ChevronRight, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, pinnedInstanceUrl, usePolled } from "@/components/api";
import { OptInNotice } from "@/components/main/system/system-page";
import { JobAction, LiveLog } from "@/components/platform/jobs/job-page";
import { Timeline } from "@/components/reproduce/rounds/timeline";
import { Progress, Tag, TextLink, When } from "@/components/ui/bits";
import { ActionButton } from "@/components/ui/button";
import { Loaded, Notice } from "@/components/ui/notice";
import { Status } from "@/components/ui/status";
import { StoredDiff } from "@/components/viewers/diff";
import { EDIT_KIND_LABELS, listParts, type Part } from "@/server/engine/task";
import type { JobView } from "@/server/platform";
import { isActive, isOpen } from "@/server/platform/rules";
import type { HistoryEntry, InstanceView } from "@/server/review";

/** What has not been run says so, and shows how far it got. */
export function Verifying({ job }: { job: JobView }): ReactNode {
  return (
    <div className="space-y-3">
      {job.cause === "needs_opt_in" ? (
        <OptInNotice retry={<JobAction job={job} />} />
      ) : isActive(job.state) ? (
        <Notice
          tone="accent"
          title="No results yet"
          action={<Progress value={job.progress} label="Verification" className="w-40" />}
        >
          {job.step ?? "The verification is waiting its turn."}
        </Notice>
      ) : (
        <Notice tone="warn" title="Could not run" action={<JobAction job={job} />}>
          {job.error}
        </Notice>
      )}
      <LiveLog job={job} />
    </div>
  );
}

const MOST_SHOWN = 50;

function TestChanges({ tests }: { tests: NonNullable<HistoryEntry["tests"]> }): ReactNode {
  const rows = (["FAIL_TO_PASS", "PASS_TO_PASS"] as const).flatMap((list) => [
    ...tests[list].added.map((test) => ({ test, how: `Joins ${list}`, colour: "text-good" })),
    ...tests[list].removed.map((test) => ({ test, how: `Leaves ${list}`, colour: "text-bad" })),
  ]);
  if (rows.length === 0) return <p className="text-muted">The test lists are those of {tests.since.slice(0, 7)}.</p>;
  return (
    <ul aria-label="Changes to the test lists" className="space-y-1 text-xs">
      {rows.slice(0, MOST_SHOWN).map(({ test, how, colour }) => (
        <li key={how + test} className="flex gap-3">
          <span className={`w-36 shrink-0 font-medium ${colour}`}>{how}</span>
          <span className="min-w-0 font-mono wrap-anywhere">{test}</span>
        </li>
      ))}
      {rows.length > MOST_SHOWN && <li className="text-muted">And {rows.length - MOST_SHOWN} more.</li>}
    </ul>
  );
}

const HEADINGS: Record<Part, string> = {
  statement: "Changes to the statement",
  patch: "Changes to the fix",
  test: "Changes to the tests",
  dockerfile: "Changes to the environment",
};

const short = (version: string): string => version.slice(0, 7);

function Details({ id, entry }: { id: string; entry: HistoryEntry }): ReactNode {
  const { parent, merged_from, returns, replaced_edits, changes, job, verification, tests } = entry;
  const isUnanswered = job && (isOpen(job.state) || !verification);
  return (
    <div className="space-y-3 border-t p-3">
      {parent && merged_from && (
        <Notice tone="accent" title="Merged with an edit made meanwhile">
          This edit began from {short(merged_from)}, and holds the changes of {short(parent)} too.
        </Notice>
      )}
      {returns && (
        <Notice tone="accent" title="Back to an earlier version">
          The content is the same, so any reviews of that version apply again.
        </Notice>
      )}
      {replaced_edits.length > 0 && (
        <Notice tone="warn" title={`This replaced the ${listParts(replaced_edits)} that a curator had edited`} />
      )}
      {changes.map(({ part, blob }) => (
        <section key={part} aria-label={HEADINGS[part]} className="space-y-1.5">
          <h3 className="text-xs font-medium text-muted">{HEADINGS[part]}</h3>
          <StoredDiff blob={blob} />
        </section>
      ))}
      {isUnanswered && <Verifying job={job} />}
      {verification && !isUnanswered && (
        <div className="space-y-1.5 text-sm">
          <h3 className="text-xs font-medium text-muted">Verification</h3>
          <p className="wrap-anywhere">
            {verification.reason}{" "}
            <TextLink href={`${pinnedInstanceUrl({ instance_id: id, verification_id: verification.id })}&tab=runs`}>
              See its runs
            </TextLink>
          </p>
          {tests && <TestChanges tests={tests} />}
        </div>
      )}
    </div>
  );
}

function VersionCard({ id, entry, newest }: { id: string; entry: HistoryEntry; newest: HistoryEntry }): ReactNode {
  const { version, candidate_id, kind, editor, note, created_at, state, job, changes } = entry;
  const [toggled, setToggled] = useState<boolean>();
  const isShown = toggled ?? (entry === newest && changes.length > 0);
  return (
    <li aria-label={`Version ${short(version)}`} className="rounded-lg border bg-panel">
      <div className="flex items-start gap-3 py-2 pr-3 pl-2">
        <button
          type="button"
          aria-expanded={isShown}
          onClick={() => setToggled(!isShown)}
          className="flex min-w-0 flex-1 gap-1.5 rounded text-left text-sm"
        >
          <ChevronRight className={clsx("mt-0.5 size-4 shrink-0 text-muted", isShown && "rotate-90")} />
          <span className="min-w-0 wrap-anywhere">
            <span className="block font-semibold">
              {EDIT_KIND_LABELS[kind]}
              {editor && ` by ${editor}`}
            </span>
            <span className="block text-xs text-muted">
              <span className="font-mono">{short(version)}</span> · <When at={created_at} />
              {changes.length > 0 && ` · ${listParts(changes.map(({ part }) => part))}`}
            </span>
          </span>
        </button>
        <div className="flex h-9 shrink-0 items-center gap-3">
          {entry === newest && <Tag>current</Tag>}
          {version !== newest.version && (
            <ActionButton
              action={api.rounds.retry}
              input={{ id: candidate_id, stage: "verify", version }}
              tone="quiet"
              small
              icon={Undo2}
              title="Make it the current version, and verify it again"
            >
              Restore
            </ActionButton>
          )}
          <Status state={state === "error" && job?.state === "cancelled" ? "cancelled" : state} />
        </div>
      </div>
      {note && <p className="-mt-0.5 pr-3 pb-2.5 pl-7.5 text-sm whitespace-pre-wrap wrap-anywhere">{note}</p>}
      {isShown && <Details id={id} entry={entry} />}
    </li>
  );
}

export function History({ instance: { instance_id: id, candidate_id } }: { instance: InstanceView }): ReactNode {
  const query = usePolled(api.editing.history.queryOptions({ input: { id } }), (data) => isOpen(data[0]?.job?.state));
  return (
    <div className="space-y-3">
      <Loaded query={query}>
        {(entries) => (
          <ol aria-label="Versions" className="space-y-2">
            {entries.map((entry) => (
              <VersionCard key={entry.version + entry.created_at} id={id} entry={entry} newest={entries[0] ?? entry} />
            ))}
          </ol>
        )}
      </Loaded>
      <h2 className="pt-3 text-xs font-medium text-muted">Rounds of reproduction</h2>
      <Timeline candidateId={candidate_id} />
    </div>
  );
}
