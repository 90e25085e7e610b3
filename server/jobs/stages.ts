import type { JobKind } from "../domain/states";
import { loadPrompt } from "../prompts";
import { findCandidate, getCandidateRequest } from "../services/candidates/read";
import type { Context } from "../services/context";
import { getPrediction } from "../services/grading/read";
import { recordEvaluation } from "../services/grading/record";
import { findVerification, findVersion, requiredTests } from "../services/instances/evidence";
import { recordVerification, recordVersion } from "../services/instances/record";
import { enqueue } from "../services/jobs/enqueue";
import { recordJudgment } from "../services/judge/record";
import { reportGivenBug } from "../services/reports/given";
import { findReportRow, readReport } from "../services/reports/read";
import { allowsUnisolated } from "../services/system/opt-in";
import { assemble } from "../stages/assemble";
import { evaluate } from "../stages/evaluate";
import { judgeIssue } from "../stages/judge-issue";
import type { TestTarget } from "../stages/run-tests";
import { verify } from "../stages/verify";
import { DISCOVERY_HANDLERS } from "./discovery-stages";
import { type Handler, handlerOf } from "./handler";

/** Without the operator's opt-in, only a starter bug with its own gold or empty patch may run unisolated. */
function targetOf(context: Context, versionHash: string, patch: "own" | "uploaded"): TestTarget {
  const { content, workspace_blob, candidate_id } = findVersion(context, versionHash);
  const isTrusted = patch === "own" && findCandidate(context, candidate_id).origin === "starter";
  return {
    content,
    workspace_blob,
    may_run_unisolated: isTrusted || allowsUnisolated(context),
    timeout_seconds: context.config.testTimeoutSeconds,
  };
}

export const HANDLERS: Record<JobKind, Handler> = {
  ...DISCOVERY_HANDLERS,

  judge: handlerOf({
    prepare(context, job) {
      const { judge, packageRoot } = context.config;
      const { report_blob } = findReportRow(context, job.subject);
      const report = readReport(context, { report_blob });
      return { report, report_blob, prompt: loadPrompt("issue-judge", packageRoot), ...judge };
    },
    run: judgeIssue,
    commit: (context, job, judged) => recordJudgment(context, job.subject, judged),
  }),

  assemble: handlerOf({
    prepare: (context, job) => getCandidateRequest(context, job.subject),
    run: assemble,
    commit(context, job, { content, workspace_blob }) {
      const version = recordVersion(context, job.subject, content, workspace_blob);
      reportGivenBug(context, job.subject);
      enqueue(context, { ...job, kind: "verify", subject: version });
    },
  }),

  verify: handlerOf({
    prepare: (context, job) => targetOf(context, job.subject, "own"),
    run: verify,
    commit: (context, job, verified) =>
      recordVerification(context, { version: job.subject, job_id: job.id, ...verified }),
  }),

  evaluate: handlerOf({
    prepare(context, job) {
      const { version, verification_id, patch_blob, submission } = getPrediction(context, Number(job.subject));
      return {
        target: targetOf(context, version, submission?.control ? "own" : "uploaded"),
        patch_blob,
        required: requiredTests(findVerification(context, verification_id).finding),
      };
    },
    run: evaluate,
    commit: (context, job, evaluated) => recordEvaluation(context, Number(job.subject), evaluated),
  }),
};
