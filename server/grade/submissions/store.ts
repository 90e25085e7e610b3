import { submissions } from "../../../db/schema";
import type { RepairedPatch } from "../../engine/patch";
import { audit, type Context } from "../../platform";
import type { Usage } from "../../platform/rules";
import type { ReleaseMember } from "../../release";
import { type Entering, enter } from "../entries/enter";
import { finishIfComplete } from "./finish";
import { recordPrediction } from "./record";

interface NewPrediction extends RepairedPatch {
  member: ReleaseMember;
  usage: Usage;
  trajectory_blob: string | null;
}

type Extras = Partial<Pick<typeof submissions.$inferInsert, "file_blob" | "ignored_ids" | "stated_cost_usd">>;

/** Enters a run under its name and queues its grading. Call it in a transaction. */
export function storeSubmission(
  context: Context,
  entering: Entering,
  predictions: readonly NewPrediction[],
  { reuse, ...extras }: Extras & { reuse: boolean },
): number {
  const name = enter(context, entering);
  const { release, split, agent, model, configuration_blob } = entering;
  const { account_id } = context.caller;
  const submission = context.db
    .insert(submissions)
    .values({ release, split, name, agent, model, configuration_blob, account_id, ignored_ids: [], ...extras })
    .returning()
    .get();
  for (const { member, patch, repairs, usage, trajectory_blob } of predictions) {
    recordPrediction(context, member, { patch, repairs, reuse, trajectory_blob, ...usage }, submission);
  }
  finishIfComplete(context, submission.id);
  audit(context, "submission.create", submission.id, { release, name });
  return submission.id;
}
