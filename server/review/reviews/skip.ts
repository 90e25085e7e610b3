import { z } from "zod";
import { Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../../platform";
import { getInstance } from "../instances/read";
import { currentUnderReview } from "../instances/summaries";
import { skipKey } from "../rules/turn";
import type { InstanceView } from "../views/instances";
import { setPlace } from "./places";

export const skipSchema = z.object({ id: z.string(), skipped: z.boolean().default(true) });

/** Takes an instance off the caller's own queue, and gives their place to the others. It says nothing of the bug. */
export function skipInstance(context: Context, { id, skipped }: z.infer<typeof skipSchema>): InstanceView {
  authorise(context, "curator");
  return atomically(context, () => {
    const standing = currentUnderReview(context, id);
    const { version, summary } = standing;
    const { turn } = summary.progress;
    if (skipped && (turn === "none" || turn === "waiting")) {
      throw new Refusal("conflict", `${id} is not waiting for you, so there is nothing to skip.`);
    }
    if (skipped !== (turn === "skipped")) {
      const changes = skipped
        ? { skipped_version: skipKey(standing), lease_until: 0, assigned_by: null }
        : { skipped_version: null };
      setPlace(context, id, changes);
      audit(context, skipped ? "review.skip" : "review.unskip", id, { version });
    }
    return getInstance(context, id);
  });
}
