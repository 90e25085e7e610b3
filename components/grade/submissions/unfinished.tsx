import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/api";
import { Progress } from "@/components/ui/bits";
import { ActionButton, ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { SubmissionView, UnfinishedRun } from "@/server/grade";
import { isActive } from "@/server/platform/rules";

export function RetrySubmission({ id }: { id: number }): ReactNode {
  return (
    <ActionButton action={api.submissions.retry} input={{ id }} small icon={RotateCw}>
      Retry
    </ActionButton>
  );
}

export function progressOf({ id, name, state, total, results, may_manage }: SubmissionView): UnfinishedRun | null {
  if (state === "graded") return null;
  const left = results.filter((result) => (state === "grading" ? isActive(result.state) : result.state === state));
  return { id, name, state, total, may_manage, left: left.length, reason: left[0]?.reason ?? null };
}

/** A run with no rate yet: how far it has got, or why it could not run. */
export function Unfinished({ run, isNamed }: { run: UnfinishedRun; isNamed?: boolean }): ReactNode {
  const { id, name, state, total, left, reason, may_manage } = run;
  const open = isNamed && (
    <ButtonLink href={`/submissions/${id}`} small>
      Open
    </ButtonLink>
  );
  if (state === "grading") {
    return (
      <Notice
        tone="accent"
        title={isNamed ? `${name} is being graded` : "Grading"}
        action={open || <Progress value={1 - left / total} label="Grading" className="w-48" />}
      >
        {total - left} of {total} finished.
      </Notice>
    );
  }
  const actions = (
    <>
      {open}
      {may_manage && <RetrySubmission id={id} />}
    </>
  );
  return (
    <Notice
      tone="warn"
      title={`${isNamed ? `${name}: ` : ""}${left} of ${total} could not run, so there is no rate yet`}
      action={actions}
    >
      {reason}
    </Notice>
  );
}
