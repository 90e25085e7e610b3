import { and, eq, gt } from "drizzle-orm";
import { reviewPlaces } from "../../../db/schema";
import { wallTimeOf } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../../platform";
import { currentUnderReview } from "../instances/summaries";
import { isLeased, isMyTurn, type Seating } from "../rules/turn";
import type { LeaseView } from "../views/reviews";
import { setPlace } from "./places";

const holdsLease = ({ actor }: Context, table: Seating): boolean =>
  table.places.some((place) => place.reviewer === actor && isLeased(place, table));

/** Takes or renews a place, if one is free. A curator holds one lease at a time, so browsing blocks nobody. */
export function takeLease(context: Context, id: string): LeaseView {
  authorise(context, "curator");
  return atomically(context, () => {
    const standing = currentUnderReview(context, id);
    if (!isMyTurn(standing.summary.progress.turn)) return { until: null };
    const held = and(eq(reviewPlaces.reviewer, context.actor), gt(reviewPlaces.lease_until, 0));
    context.db.update(reviewPlaces).set({ lease_until: 0 }).where(held).run();
    const lease_until = standing.now + standing.leaseMs;
    setPlace(context, id, { lease_until });
    if (!holdsLease(context, standing)) audit(context, "review.lease", id);
    return { until: new Date(wallTimeOf(lease_until)).toISOString() };
  });
}

export function releaseLease(context: Context, id: string): LeaseView {
  authorise(context, "curator");
  return atomically(context, () => {
    if (holdsLease(context, currentUnderReview(context, id))) {
      setPlace(context, id, { lease_until: 0 });
      audit(context, "review.release", id);
    }
    return { until: null };
  });
}
