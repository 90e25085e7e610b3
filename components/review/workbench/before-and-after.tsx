import { parseAsInteger, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { seconds, TextLink } from "@/components/ui/bits";
import { StoredLog } from "@/components/viewers/log";
import { RunPicker } from "@/components/viewers/run-picker";
import { plural } from "@/server/engine/base";
import type { RunRecord } from "@/server/engine/task";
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
