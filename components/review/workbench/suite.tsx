import { parseAsString, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { JobAction } from "@/components/platform/jobs/job-page";
import { seconds, TextLink } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";
import { StoredLog } from "@/components/viewers/log";
import { listSome, plural } from "@/server/engine/base";
import { describeLeftOut, type StoredSuite, suiteTests } from "@/server/engine/task";
import { isOpen } from "@/server/platform/rules";
import type { InstanceView } from "@/server/review";
import { GROUPS, TestList } from "./before-and-after";

interface Log {
  label: string;
  blob: string;
}

/** A line of the card, with links that each open a log beneath it. */
function WithLogs({ logs, children }: { logs: Log[]; children: ReactNode }): ReactNode {
  const [opened, open] = useQueryState("suite_log", parseAsString);
  const shown = logs.find(({ blob }) => blob === opened);
  return (
    <li className="space-y-2 px-4 py-2.5">
      <div className="flex flex-wrap items-baseline gap-x-3 gap-y-1">
        <div className="min-w-0 flex-1 basis-56 wrap-anywhere">{children}</div>
        {logs.map((log) => (
          <button
            key={log.label}
            type="button"
            aria-expanded={log === shown}
            className="link text-xs whitespace-nowrap aria-expanded:font-semibold"
            onClick={() => open(log === shown ? null : log.blob)}
          >
            {log.label}
          </button>
        ))}
      </div>
      {shown && <StoredLog blob={shown.blob} title={shown.label} fileName="suite.log" className="h-96" />}
    </li>
  );
}

function Tests({ group, ids }: { group: keyof typeof GROUPS; ids: readonly string[] }): ReactNode {
  const [title, meaning] = GROUPS[group];
  return (
    ids.length > 0 && (
      <li>
        <details>
          <summary className="cursor-pointer px-4 py-2.5 text-muted -outline-offset-2 hover:text-ink">
            <span className="font-semibold text-ink">{title}</span> · {ids.length} · {meaning}
          </summary>
          <TestList ids={ids} className="border-t" />
        </details>
      </li>
    )
  );
}

function Findings({
  suite,
  evidence,
}: {
  suite: StoredSuite;
  evidence: NonNullable<StoredSuite["evidence"]>;
}): ReactNode {
  const leftOut = suite.files_left_out_for_time;
  return (
    <Card
      title="The rest of the suite"
      note={leftOut > 0 ? describeLeftOut(leftOut) : "It runs for a patch that passes the tests above."}
      actions={
        <TextLink href={`/jobs/${evidence.job_id}`} className="text-sm">
          Its job
        </TextLink>
      }
    >
      <ul className="divide-y text-sm">
        <Tests group="pass_to_pass" ids={suiteTests(suite)} />
        <Tests group="pass_to_fail" ids={evidence.broken_by_fix} />
        <Tests group="flaky" ids={evidence.flaky} />
        {suite.parts.map(({ files, tests }, index) => {
          const { before = [], after = [] } = evidence.runs[index] ?? {};
          const logs = Object.entries({ Before: before, After: after }).flatMap(([side, runs]) =>
            runs.map(({ log_blob }, run) => ({ label: `${side} ${run + 1}`, blob: log_blob })),
          );
          return (
            <WithLogs key={files[0]} logs={logs}>
              <span className="font-mono text-xs">{listSome(files)}</span>
              <p className="text-muted">
                {plural(tests.length, "test")} kept, from a run of {seconds(after[0]?.duration_ms ?? 0)}.
              </p>
            </WithLogs>
          );
        })}
        {evidence.unusable_files.map(({ file, reason, log_blob }) => (
          <WithLogs key={file} logs={[{ label: "Log", blob: log_blob }]}>
            <span className="font-mono text-xs">{file}</span>
            <p className="text-muted">Left out. {reason}</p>
          </WithLogs>
        ))}
      </ul>
    </Card>
  );
}

/** What the package's other tests add to PASS_TO_PASS, or how far that has been worked out. */
export function Suite({ instance: { verification, suite_job: job } }: { instance: InstanceView }): ReactNode {
  const suite = verification?.suite;
  if (suite?.evidence) return <Findings suite={suite} evidence={suite.evidence} />;
  if (!job || job.state === "done") return null;
  const isUnderWay = isOpen(job.state);
  return (
    <Notice
      tone={isUnderWay ? "accent" : "warn"}
      title={isUnderWay ? "The rest of the suite is being worked out" : "The rest of the suite could not run"}
      action={
        <>
          <ButtonLink small href={`/jobs/${job.id}`}>
            Open the log
          </ButtonLink>
          <JobAction job={job} />
        </>
      }
    >
      {job.error ?? "Its tests will join PASS_TO_PASS. An approval that you give now still holds then."}
    </Notice>
  );
}
