import { z } from "zod";
import { listSome, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context, listCurators } from "../../platform";
import { currentUnderReview, type UnderReview, underReview } from "../instances/summaries";
import { deal, openPlaces } from "../rules/turn";
import type { AssignmentsView } from "../views/reviews";
import { setPlace } from "./places";

export const assignSchema = z.object({
  ids: z.array(z.string()).max(10_000).optional().describe("Without it, every instance that awaits a review"),
  reviewers: z.array(z.string().trim().toLowerCase()).max(1000).describe("None clears the assignments"),
});

function toAssign(context: Context, ids: readonly string[] | undefined): UnderReview[] {
  if (!ids) return underReview(context).filter(({ state }) => state === "verified");
  return [...new Set(ids)].map((id) => {
    const standing = currentUnderReview(context, id);
    if (standing.summary.progress.turn === "none") throw new Refusal("conflict", `${id} is not waiting for a review.`);
    return standing;
  });
}

/** Shares instances' open places evenly among curators, in place of their earlier assignments. */
export function assignReviews(context: Context, { ids, reviewers }: z.infer<typeof assignSchema>): AssignmentsView {
  authorise(context, "curator");
  return atomically(context, () => {
    const curators = listCurators(context);
    const stranger = reviewers.find((name) => !curators.includes(name));
    if (stranger !== undefined) {
      const hint = curators.length > 0 ? `The curators are ${listSome(curators, 8)}.` : "There are no accounts yet.";
      throw new Refusal("bad_input", `${stranger} is not a curator. ${hint}`);
    }
    const chosen = toAssign(context, ids);
    const hands = chosen.map((standing) => ({
      id: standing.summary.instance_id,
      places: openPlaces(standing),
      excluded: standing.consensus.standing.map(({ reviewer }) => reviewer),
    }));
    const dealt = deal(hands, reviewers);

    return chosen.map(({ summary: { instance_id, progress } }) => {
      const assigned_to = dealt.get(instance_id) ?? [];
      for (const name of progress.assigned_to) setPlace(context, instance_id, { assigned_by: null }, name);
      for (const name of assigned_to) {
        setPlace(context, instance_id, { assigned_by: context.actor, skipped_version: null }, name);
      }
      if (assigned_to.length + progress.assigned_to.length > 0) {
        audit(context, "review.assign", instance_id, { assigned_to });
      }
      return { instance_id, assigned_to };
    });
  });
}
