import { dividePatch } from "../domain/narrowing/changes";
import type { Narrowing } from "../domain/narrowing/narrowing";
import type { JobKind } from "../domain/states";
import { loadPrompt } from "../prompts";
import { findCandidate, getCandidateRequest } from "../services/candidates/read";
import type { Context } from "../services/context";
import { getPrediction } from "../services/grading/read";
import { recordEvaluation } from "../services/grading/record";
import { findVerification, findVersion, requiredTests, type Version } from "../services/instances/evidence";
import { findNarrowing, queueNarrowing, readToNarrow, recordNarrowing } from "../services/instances/narrowing";
import { recordVerification, recordVersion } from "../services/instances/record";
import { BATCH, enqueue, PRIORITY } from "../services/jobs/enqueue";
import type { Job } from "../services/jobs/read";
import { recordJudgment } from "../services/judge/record";
import { reportGivenBug } from "../services/reports/given";
import { findReportRow, readReport } from "../services/reports/read";
import { allowsUnisolated } from "../services/system/opt-in";
import { assemble } from "../stages/assemble";
import { evaluate } from "../stages/evaluate";
import { judgeIssue } from "../stages/judge-issue";
import { narrow } from "../stages/narrow";
import type { TestTarget } from "../stages/run-tests";
import { verify } from "../stages/verify";
import { DISCOVERY_HANDLERS } from "./discovery-stages";
import { type Handler, handlerOf } from "./handler";

type Draft = Pick<Version, "candidate_id" | "content" | "workspace_blob">;

// A run that builds the project first gets this many times the usual limit.
const TIME_FOR_A_REBUILD = 5;

/** Without the operator's opt-in, only a starter bug with its own gold or empty patch may run unisolated. */
function targetOf(
  context: Context,
  { content, workspace_blob, candidate_id }: Draft,
  patch: "own" | "uploaded",
): TestTarget {
  const isTrusted = patch === "own" && findCandidate(context, candidate_id).origin === "starter";
  return {
    content,
    workspace_blob,
    may_run_unisolated: isTrusted || allowsUnisolated(context),
    timeout_seconds: context.config.testTimeoutSeconds * (content.recipe.rebuild_command ? TIME_FOR_A_REBUILD : 1),
  };
}

/** Stores it as its instance's current version, with the narrowed patch as gold if one is given, and verifies it. */
function queueVerification(
  context: Context,
  job: Job,
  { candidate_id, content, workspace_blob }: Draft,
  narrowing: Narrowing | null,
): void {
  const gold_patch_blob = narrowing?.narrowed_patch_blob ?? content.gold_patch_blob;
  const version = recordVersion(context, candidate_id, { ...content, gold_patch_blob }, workspace_blob);
  reportGivenBug(context, candidate_id);
  enqueue(context, { ...job, kind: "verify", subject: version });
}

/** A repository's fix stays gold as its authors wrote it. What the tests need of it is found afterwards, for the curator. */
function narrowForCurator(context: Context, { title }: Job, { candidate_id, content, workspace_blob }: Draft): void {
  const { gold_patch_blob: start_patch_blob, source } = content;
  if (source.kind !== "git" || findNarrowing(context, content)) return;
  const isDeclined =
    findCandidate(context, candidate_id).request_blob && getCandidateRequest(context, candidate_id).narrow === false;
  if (isDeclined || dividePatch(context.blobs.readText(start_patch_blob)).changes.length < 2) return;
  const job = { batch: BATCH.narrowing(candidate_id), title, priority: PRIORITY.narrow };
  queueNarrowing(context, job, { candidate_id, content, workspace_blob, start_patch_blob });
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
    commit(context, job, { content, workspace_blob, start_patch_blob }) {
      const draft = { candidate_id: job.subject, content, workspace_blob };
      const known = start_patch_blob ? findNarrowing(context, content) : null;
      if (start_patch_blob && !known) queueNarrowing(context, job, { ...draft, start_patch_blob });
      else queueVerification(context, job, draft, known);
    },
  }),

  narrow: handlerOf({
    prepare(context, job) {
      const toNarrow = readToNarrow(context, job.subject);
      return { target: targetOf(context, toNarrow, "own"), start_patch_blob: toNarrow.start_patch_blob };
    },
    run: narrow,
    commit(context, job, narrowing) {
      const draft = readToNarrow(context, job.subject);
      if (narrowing) recordNarrowing(context, draft.content, job.id, narrowing);
      if (job.batch === BATCH.candidate(draft.candidate_id)) queueVerification(context, job, draft, narrowing);
    },
  }),

  verify: handlerOf({
    prepare: (context, job) => targetOf(context, findVersion(context, job.subject), "own"),
    run: verify,
    commit(context, job, verified) {
      recordVerification(context, { version: job.subject, job_id: job.id, ...verified });
      if (verified.finding.state === "verified") narrowForCurator(context, job, findVersion(context, job.subject));
    },
  }),

  evaluate: handlerOf({
    prepare(context, job) {
      const { version, verification_id, patch_blob, submission } = getPrediction(context, Number(job.subject));
      return {
        target: targetOf(context, findVersion(context, version), submission?.control ? "own" : "uploaded"),
        patch_blob,
        required: requiredTests(findVerification(context, verification_id).finding),
      };
    },
    run: evaluate,
    commit: (context, job, evaluated) => recordEvaluation(context, Number(job.subject), evaluated),
  }),
};
