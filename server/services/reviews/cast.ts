import { asc, eq, type SQL } from "drizzle-orm";
import { reviews, reviewWithdrawals, versions } from "../../../db/schema";
import type { Cast } from "../../domain/review/consensus";
import type { Context } from "../context";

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
  const byVersion = new Map<string, Review[]>();
  for (const { review, instance_id, after_reveal } of rows) {
    const ofVersion = byVersion.get(review.version) ?? [];
    ofVersion.push({ ...review, instance_id, withdrawal: after_reveal === null ? null : { after_reveal } });
    byVersion.set(review.version, ofVersion);
  }
  return byVersion;
}

export function reviewsOf(context: Context, version: string): Review[] {
  return reviewsByVersion(context, eq(reviews.version, version)).get(version) ?? [];
}
