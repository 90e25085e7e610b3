import type { ReactNode } from "react";
import { TestName } from "@/components/review/workbench/before-and-after";
import { TextLink } from "@/components/ui/bits";
import { Notice } from "@/components/ui/notice";
import { Card } from "@/components/ui/page";
import { StatusIcon } from "@/components/ui/status";
import { plural } from "@/server/engine/base";
import type { FairnessView } from "@/server/review";
import { BRIEFS } from "@/server/review/rules";
import { type OpenRun, ownName, type ShownRun } from "./run-dialog";

function RunLink({ open, ...shown }: ShownRun & { open: OpenRun }): ReactNode {
  return (
    <button type="button" className="link" onClick={() => open(shown)}>
      See the run
    </button>
  );
}

/** What the newest hardening added, left out and found. */
export function HardeningReport({
  fairness: { hardening, known },
  gold,
  open,
}: {
  fairness: FairnessView;
  gold: string;
  open: OpenRun;
}): ReactNode {
  if (!hardening) return null;
  const { survivors, tests, excused, blames, gold_falls_short, stopped, job_id } = hardening;
  function nameOf(blob: string): string {
    const brief = known.find(({ patch_blob }) => patch_blob === blob)?.brief;
    return !brief ? "A damaged variant" : brief === "submitted" ? "A submission" : BRIEFS[brief].label;
  }
  const note = (
    <>
      {plural(survivors, "patch", "patches")} passed the earlier tests and should not have. The labels and reasons are a
      model's. See <TextLink href={`/jobs/${job_id}`}>job {job_id}</TextLink>.
    </>
  );
  const isEmpty = !stopped && tests.length + excused.length + blames.length === 0;
  return (
    <Card title="Hardening" note={note} body="space-y-2.5 p-4 text-sm wrap-anywhere">
      {isEmpty && <p className="text-muted">It added no test, and no right fix failed.</p>}
      {stopped && <Notice tone="warn">{stopped}</Notice>}
      {gold_falls_short.map(({ test, citation, run }) => (
        <Notice key={test} tone="warn" title="The gold patch fails a test of what the statement says">
          <q>{citation}</q> Narrow the statement, or mend the gold patch.{" "}
          <RunLink title={ownName(test)} patch_blob={gold} run={run} test={test} open={open} />
        </Notice>
      ))}
      {blames.map(({ patch_blob, test, at_fault, reason, run }) => (
        <Notice
          key={patch_blob + test}
          tone={at_fault === "fix" ? "muted" : "warn"}
          title={`A solver's fix fails "${ownName(test)}", and the ${at_fault} is at fault`}
        >
          {reason} <RunLink title={nameOf(patch_blob)} patch_blob={patch_blob} run={run} test={test} open={open} />
        </Notice>
      ))}
      {tests.map(({ id, ground, citation, catches, dropped }) => (
        <div key={id} className="flex gap-2">
          <StatusIcon state={dropped ? "cancelled" : "passed"} label={dropped ? "Not kept:" : "Kept:"} />
          <div className="min-w-0 leading-4">
            <TestName id={id} />
            <p className="mt-1 text-muted">
              {dropped ?? `It fails ${plural(catches.length, "survivor")}.`}{" "}
              {ground === "statement" ? (
                <>
                  The statement says <q>{citation}</q>
                </>
              ) : (
                ground && `The buggy code already did this: ${citation}`
              )}
            </p>
          </div>
        </div>
      ))}
      {excused.map(({ patch_blob, reason }) => (
        <p key={patch_blob} className="text-muted">
          <span className="text-ink">{nameOf(patch_blob)}</span> is left to pass: {reason}
        </p>
      ))}
    </Card>
  );
}
