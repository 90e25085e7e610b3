import { FlaskConical } from "lucide-react";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import { parseAsInteger, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { seconds, TextLink } from "@/components/ui/bits";
import { Empty } from "@/components/ui/page";
import { StatusIcon, stateWord } from "@/components/ui/status";
import { Table } from "@/components/ui/table";
import { StoredLog } from "@/components/viewers/log";
import { RunPicker } from "@/components/viewers/run-picker";
import { plural } from "@/server/engine/base";
import type { RunRecord, TestGroup, TestStatus } from "@/server/engine/task";
import type { VerificationView } from "@/server/reproduce";

export function describeRun({ ending, exit_code, duration_ms, planted }: RunRecord): string {
  // Planted tests fail on purpose, so the exit code of their run says nothing of the patch.
  const end = planted ? plural(planted.length, "planted test") : `exit ${exit_code ?? "unknown"}`;
  return `${ending === "finished" ? end : ending.replaceAll("_", " ")} · ${seconds(duration_ms)}`;
}

const MARK_MEANINGS = {
  matched: "The reported failure is marked",
  unclear: "The failure is marked. Check that it is the reported one",
  mismatch: "The marked failure is not the reported one",
};

export function BeforeAndAfter({ verification }: { verification: VerificationView }): ReactNode {
  const { runs, match, reason } = verification;
  const [chosen, choose] = useQueryState("run", parseAsInteger.withDefault(0));
  // Where a run was cut short, that run is the evidence.
  const stopped = Math.max(...Object.values(runs).map((side) => side.findIndex((run) => run.ending !== "finished")));
  const round = runs.before[chosen - 1] ? chosen : Math.max(stopped, 0) + 1;

  return (
    <div className="@container flex h-full flex-col gap-3">
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <p className="min-w-0 flex-1 basis-56 text-sm text-muted wrap-anywhere">
          {match?.excerpt ? (
            <>
              {MARK_MEANINGS[match.verdict]}:{" "}
              <span className="rounded bg-warn-soft box-decoration-clone px-1 py-0.5 font-mono text-xs text-ink">
                {match.excerpt}
              </span>
            </>
          ) : (
            reason
          )}
        </p>
        <RunPicker runs={runs.before.length} chosen={round} onChange={choose} />
      </div>
      {match?.call_id && (
        <p className="border-l-2 pl-3 text-sm leading-5 text-muted wrap-anywhere">
          {match.reason} The issue says: <q className="text-ink">{match.issue_quotation}</q>{" "}
          <TextLink href={`/calls/${match.call_id}`} className="whitespace-nowrap">
            See the call
          </TextLink>
        </p>
      )}
      <div className="grid min-h-0 flex-1 auto-rows-fr gap-3 @xl:grid-cols-2">
        {(["before", "after"] as const).map((side) => {
          const run = runs[side][round - 1];
          const title = side === "before" ? "Before the fix" : "After the fix";
          return run ? (
            <StoredLog
              key={side}
              blob={run.log_blob}
              title={title}
              fileName={`${side}-${round}.log`}
              detail={describeRun(run)}
              mark={side === "before" ? match?.excerpt : undefined}
              className="max-lg:max-h-[70vh]"
            />
          ) : (
            <p key={side} className="rounded-lg border border-dashed p-4 text-sm text-muted">
              {title}: not run, because an earlier run did not finish.
            </p>
          );
        })}
      </div>
    </div>
  );
}

export const GROUPS: Record<TestGroup, [title: string, meaning: string]> = {
  fail_to_pass: ["FAIL_TO_PASS", "a patch must make these pass"],
  flaky: ["Flaky", "their results differed between runs, so they are in neither list"],
  pass_to_fail: ["Broken by the fix", "in neither list"],
  set_aside: [
    "Set aside",
    "they need what no solver is told, were left out in hardening, or fail only in a related file, so they are in neither list",
  ],
  fail_to_fail: ["Failing on both sides", "in neither list"],
  pass_to_pass: ["PASS_TO_PASS", "a patch must keep these passing"],
  skipped: ["Skipped", "in neither list"],
};

/** The whole id, with the file in a quieter colour than the test's name. */
export function TestName({ id }: { id: string }): ReactNode {
  const [, file, name] = /^(.+?(?: > |::))(.*)$/s.exec(id) ?? [id, "", id];
  return (
    <span className="wrap-anywhere">
      <span className="text-muted">{file}</span>
      {name}
    </span>
  );
}

export function TestList({ ids, className }: { ids: readonly string[]; className: string }): ReactNode {
  return (
    <ul className={`max-h-96 divide-y overflow-y-auto ${className}`} tabIndex={ids.length > 8 ? 0 : undefined}>
      {ids.map((id) => (
        <li key={id} className="px-4 py-2">
          <TestName id={id} />
        </li>
      ))}
    </ul>
  );
}

function Runs({ statuses }: { statuses: readonly TestStatus[] }): ReactNode {
  const params = useSearchParams();
  const [first] = statuses;
  return (
    <span className="flex w-max max-w-48 flex-wrap items-center gap-0.5 whitespace-nowrap">
      {[...statuses.entries()].map(([index, status]) => (
        <Link
          key={index}
          scroll={false}
          prefetch={false}
          href={`?${new URLSearchParams({ ...Object.fromEntries(params), tab: "runs", run: String(index + 1) })}`}
        >
          <StatusIcon state={status} label={`Run ${index + 1}: ${stateWord(status)}. Open its log`} />
        </Link>
      ))}
      <span className="ml-1.5 text-muted">
        {first && statuses.every((status) => status === first) ? stateWord(first) : "Mixed"}
      </span>
    </span>
  );
}

export function TestTable({ verification: { tests, reason } }: { verification: VerificationView }): ReactNode {
  if (tests.length === 0) {
    return (
      <Empty icon={FlaskConical} title="No test results">
        {reason}
      </Empty>
    );
  }
  return (
    <div className="overflow-hidden rounded-lg border bg-panel">
      <Table columns={["Test", "Before the fix", "After the fix"]}>
        {Object.entries(GROUPS).map(([group, [title, meaning]]) => {
          const rows = tests.filter((test) => test.group === group);
          return (
            rows.length > 0 && (
              <tbody key={group}>
                <tr className="bg-sunken">
                  <th colSpan={3} scope="rowgroup" className="border-t !whitespace-normal">
                    <span className="font-semibold text-ink">{title}</span> · {rows.length} ·{" "}
                    <span className="font-normal">{meaning}</span>
                  </th>
                </tr>
                {rows.map(({ id, before, after, match }) => (
                  <tr key={id} className="align-top">
                    <td className="w-full min-w-56">
                      <TestName id={id} />
                      {match && match.verdict !== "matched" && (
                        <p className="mt-1 text-xs text-warn wrap-anywhere">{match.reason}</p>
                      )}
                    </td>
                    <td>
                      <Runs statuses={before} />
                    </td>
                    <td>
                      <Runs statuses={after} />
                    </td>
                  </tr>
                ))}
              </tbody>
            )
          );
        })}
      </Table>
    </div>
  );
}
