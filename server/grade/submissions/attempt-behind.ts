import { and, eq, sql } from "drizzle-orm";
import { agentAttempts, agentRuns, submissions, trials } from "../../../db/schema";
import { type Context, isCurator } from "../../platform";
import type { PredictionDetail, PredictionView } from "../views/grading";

/** How the attempt behind a prediction ended, if its agent was run here. The agent's last words are for curators. */
export function attemptBehind(
  context: Context,
  { submission, instance_id, prediction_id }: PredictionView,
): PredictionDetail["attempt"] {
  const { ending, detail, experiment_id } = trials;
  const isTrial = eq(trials.prediction_id, prediction_id);
  const trial = context.db.select({ ending, detail, experiment_id }).from(trials).where(isTrial).get();
  if (trial) return { ...trial, run_id: null };
  const attempt = context.db
    .select({ ending: agentAttempts.ending, detail: agentAttempts.detail, run_id: agentAttempts.run_id })
    .from(submissions)
    .innerJoin(agentRuns, sql`${agentRuns.submission_id} = coalesce(${submissions.carried_from}, ${submissions.id})`)
    .innerJoin(agentAttempts, eq(agentAttempts.run_id, agentRuns.id))
    .where(and(eq(submissions.id, submission?.id ?? 0), eq(agentAttempts.instance_id, instance_id)))
    .get();
  if (!attempt) return null;
  return isCurator(context) ? attempt : { ending: attempt.ending, detail: null, run_id: null };
}
