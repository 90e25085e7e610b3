import { asc, eq, type SQL } from "drizzle-orm";
import { reviews, reviewWithdrawals, versions } from "../../../db/schema";
import { groupBy } from "../../engine/base";
import type { Context } from "../../platform";
import type { Cast } from "../rules/consensus";

export type Review = typeof reviews.$inferSelect & Pick<Cast, "withdrawal"> & { instance_id: string };

/** By version, each oldest first. It hides nothing, so its caller must keep reviews blind. */
export function reviewsByVersion({ db }: Pick<Context, "db">, condition?: SQL): Map<string, Review[]> {
  const rows = db
    .select({ review: reviews, instance_id: versions.instance_id, after_reveal: reviewWithdrawals.after_reveal })
    .from(reviews)
    .innerJoin(versions, eq(versions.hash, reviews.version))
    .leftJoin(reviewWithdrawals, eq(reviewWithdrawals.review_id, reviews.id))
    .where(condition)
    .orderBy(asc(reviews.id))
    .all();
  const all = rows.map(({ review, instance_id, after_reveal }) => ({
    ...review,
    instance_id,
    withdrawal: after_reveal === null ? null : { after_reveal },
  }));
  return groupBy(all, ({ version }) => version);
}

export function reviewsOf(context: Context, version: string): Review[] {
  return reviewsByVersion(context, eq(reviews.version, version)).get(version) ?? [];
}
