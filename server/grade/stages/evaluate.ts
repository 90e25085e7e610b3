import { z } from "zod";
import { gradePrediction } from "../../engine";
import { CouldNotRun } from "../../engine/base";
import { portableSuite } from "../../engine/task";
import { type Context, defineStage, PRIORITY, type Stage } from "../../platform";
import { advancePublication, controlOf, recordSuspicion, steadinessOf } from "../../release";
import { findVerification, findVersion, requiredTests, targetOf } from "../../reproduce";
import { findPrediction, getPrediction } from "../submissions/read";
import { earlierRuns, finishIfComplete, recordEvaluation, recordReuse, reuseKey } from "../submissions/record";

export const evaluateStageThen = (advance: (context: Context, batch: string) => void): Stage<"evaluate", number> =>
  defineStage({
    kind: "evaluate",
    label: "Grade",
    needs: ["sandbox"],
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
