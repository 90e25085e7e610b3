import { z } from "zod";
import { reviewWithdrawals } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../../platform";
import { getInstance } from "../instances/read";
import { currentUnderReview } from "../instances/summaries";
import { EMPTY_RUBRIC, isBlankDraft } from "../rules/rubric";
import type { InstanceView } from "../views/instances";
import { asReviewer, reviewerSchema, setPlace } from "./places";

export const undoSchema = z.object({ id: z.string(), reviewer: reviewerSchema });

/** Takes back the caller's newest review of the current version. It stays on record, and its text becomes their draft. */
export function undoReview(callers: Context, { id, reviewer }: z.infer<typeof undoSchema>): InstanceView {
  authorise(callers, "curator");
  const context = asReviewer(callers, reviewer);
  return atomically(context, () => {
    const { version, reviews, consensus, places } = currentUnderReview(context, id);
    const review = reviews.findLast((each) => each.reviewer === context.actor && !each.withdrawal);
    if (!review) throw new Refusal("conflict", `${context.actor} has no review of ${id}'s current version.`);
    if (review.kind === "review" && consensus.adjudication) {
      throw new Refusal("conflict", `${id} has been adjudicated, so the reviews that it weighed stay.`);
    }
    const hasOthers = consensus.standing.some((each) => each.reviewer !== context.actor);
    const after_reveal = consensus.outcome !== null && hasOthers;
    context.db.insert(reviewWithdrawals).values({ review_id: review.id, after_reveal }).run();

    const draft = { version, rubric: review.rubric ?? EMPTY_RUBRIC, note: review.note };
    const hasDraft = places.some((place) => place.reviewer === context.actor && place.draft);
    if (!hasDraft && !isBlankDraft(draft)) setPlace(context, id, { draft });
    audit(callers, "review.undo", id, { review: review.id, reviewer: context.actor });
    return getInstance(context, id);
  });
}
