import { eq, sql } from "drizzle-orm";
import { instances, verifications, versions } from "../../../db/schema";
import { type Context, readSetting } from "../../platform";
import { type Review, reviewsByVersion } from "../instances/dossiers";
import { type Consensus, consensusOf, independentOf, type Progress, REVIEW_POLICY } from "../rules";

export interface ReviewedVersion {
  instance_id: string;
  version: string;
  title: string;
  is_current: boolean;
  verification: { id: number; state: string; fingerprint: string } | null;
  progress: Progress;
  settled_at: string | null;
  /** All of them, oldest first. What one says may be passed on only if `isHidden` is false. */
  reviews: Review[];
  consensus: Consensus<Review>;
  /** The opinions that agreement is measured on. None while the version is blind. */
  independent: Review[];
}

export function isHidden({ actor }: Context, { consensus }: ReviewedVersion, { reviewer }: Review): boolean {
  return consensus.outcome === null && reviewer !== actor;
}

export const isKept = ({ withdrawal }: Review): boolean => withdrawal === null;

function progressOf({ outcome }: Consensus, reviews: readonly Review[], isVerified: boolean): Progress {
  if (outcome) return ({ approve: "approved", reject: "rejected", disputed: "disputed" } as const)[outcome];
  if (!isVerified) return "unverified";
  // Not by those that stand: only approvals lapse, so that would tell what a blind review says.
  return reviews.some(isKept) ? "under_review" : "unreviewed";
}

/** Every version of every instance with its reviews, in two queries. */
export function listReviewed(context: Context): ReviewedVersion[] {
  const needed = readSetting(context, REVIEW_POLICY).reviews_needed;
  const byVersion = reviewsByVersion(context);
  const rows = context.db
    .select({
      instance_id: versions.instance_id,
      version: versions.hash,
      title: sql<string>`${versions.content} ->> '$.title'`,
      current: instances.current_version,
      verification: { id: verifications.id, state: verifications.state, fingerprint: verifications.fingerprint },
    })
    .from(versions)
    .innerJoin(instances, eq(instances.id, versions.instance_id))
    .leftJoin(
      verifications,
      sql`${verifications.id} = (select max(id) from verifications where version = ${versions.hash} and state != 'imported')`,
    )
    .orderBy(sql`${versions}.rowid`)
    .all();

  return rows.map(({ current, ...row }) => {
    const reviews = byVersion.get(row.version) ?? [];
    const fingerprint = row.verification?.state === "verified" ? row.verification.fingerprint : null;
    const consensus = consensusOf(reviews, fingerprint, needed);
    const is_current = current === row.version;
    const progress = is_current ? progressOf(consensus, reviews, fingerprint !== null) : "replaced";
    const deciding = consensus.adjudication ?? consensus.standing.at(-1);
    return {
      ...row,
      is_current,
      progress,
      settled_at: deciding && (progress === "approved" || progress === "rejected") ? deciding.created_at : null,
      reviews,
      consensus,
      independent: consensus.outcome === null ? [] : independentOf(reviews),
    };
  });
}
