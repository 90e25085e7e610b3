import { z } from "zod";
import { CouldNotRun } from "../../domain/errors";
import { portableSuite } from "../../domain/suite";
import { targetOf } from "../../reproduce/stages/target";
import type { Context } from "../../services/context";
import { findPrediction } from "../../services/grading/detail";
import { finishIfComplete } from "../../services/grading/finish";
import { getPrediction } from "../../services/grading/read";
import { recordEvaluation } from "../../services/grading/record";
import { earlierRuns, recordReuse, reuseKey } from "../../services/grading/reuse";
import { recordSuspicion, steadinessOf } from "../../services/health/suspicion";
import { findVerification, findVersion, requiredTests } from "../../services/instances/evidence";
import { PRIORITY } from "../../services/jobs/enqueue";
import { defineStage, type Stage } from "../../services/jobs/stage";
import { controlOf } from "../../services/releases/controls";
import { advancePublication } from "../../services/releases/publication";
import { gradePrediction } from "../../stages/grade-prediction";

export const evaluateStageThen = (advance: (context: Context, batch: string) => void): Stage<"evaluate", number> =>
  defineStage({
    kind: "evaluate",
    label: "Grade",
    needs: ["sandbox"],
    limit: "job",
    priority: PRIORITY.submission,
    subject: z.int(),
    link: ({ subject }) => ({ noun: "patch", url: `/predictions/${subject}` }),
    prepare(context, job) {
      const { version, verification_id } = getPrediction(context, job.subject);
      const { patch_blob } = findPrediction(context, job.subject);
      const verification = findVerification(context, verification_id);
      const control = controlOf(context, job.subject);
      const evaluation = {
        target: targetOf(context, findVersion(context, version), control ? "own" : "uploaded", verification),
        patch_blob,
        required: requiredTests(verification.finding),
        suite: portableSuite(verification.suite)?.parts,
        checks: verification.finding.tamper_checks,
        steadiness: steadinessOf(context, verification),
      };
      const reuse_key = reuseKey(context, evaluation);
      const earlier = earlierRuns(context, job.subject, reuse_key);
      return { evaluation: { ...evaluation, control }, reuse_key, earlier };
    },
    run: gradePrediction,
    commit(context, job, graded) {
      const { id, submission_id, verification_id } = findPrediction(context, job.subject);
      if ("reused_from" in graded) recordReuse(context, id, graded.reused_from);
      else {
        if (graded.gold_failures.length > 0) recordSuspicion(context, verification_id, job.id, graded.gold_failures);
        if ("blameless" in graded) return new CouldNotRun("gold_fails", graded.blameless);
        recordEvaluation(context, id, graded);
      }
      if (submission_id !== null) finishIfComplete(context, submission_id);
      advancePublication(context, job.batch);
      return advance(context, job.batch);
    },
  });
