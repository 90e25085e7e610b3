import { and, eq, isNull, lte, max } from "drizzle-orm";
import { releaseDrops, reviews, reviewWithdrawals } from "../../../db/schema";
import { authorise, type Context, isAmong, isCurator } from "../../platform";
import { findVerification, findVersion, listsOf } from "../../reproduce";
import { ABSENCE_LABELS, type ChangedPart, changedParts, type Released } from "../rules/release-difference";
import type { DifferenceView, DropReason, ReleaseMember } from "../views/releases";
import { findRelease, listMembers, listReleaseNames } from "./read";
import { idsFor } from "./sealed";

/** When each version got its last approval, up to a time. */
export function approvalTimes(
  { db }: Context,
  until: string,
  versions?: readonly string[],
): Map<string, string | null> {
  const rows = db
    .select({ version: reviews.version, at: max(reviews.created_at) })
    .from(reviews)
    .leftJoin(reviewWithdrawals, eq(reviewWithdrawals.review_id, reviews.id))
    .where(
      and(
        eq(reviews.decision, "approve"),
        isNull(reviewWithdrawals.review_id),
        lte(reviews.created_at, until),
        versions && isAmong(reviews.version, versions),
      ),
    )
    .groupBy(reviews.version)
    .all();
  return new Map(rows.map(({ version, at }) => [version, at]));
}

type Held = Pick<ReleaseMember, "version" | "verification_id" | "component">;

function asReleased(context: Context, { version, verification_id, component }: Held): Released {
  return {
    content: { ...findVersion(context, version).content, component },
    required: listsOf(findVerification(context, verification_id)),
  };
}

export function partsChanged(context: Context, before: Held, after: Held): ChangedPart[] {
  const isSame = before.verification_id === after.verification_id && before.component === after.component;
  return isSame ? [] : changedParts(asReleased(context, before), asReleased(context, after));
}

/** How these members, as they stood at a time, differ from an earlier release. */
export function differenceOf(
  context: Context,
  { members, at, since }: { members: readonly ReleaseMember[]; at: string; since: string | null },
  whyDropped: (id: string) => DropReason,
): DifferenceView {
  const earlier = new Map((since ? listMembers(context, since) : []).map((member) => [member.instance_id, member]));
  const approvals = approvalTimes(context, at);
  const difference: DifferenceView = { since, added: [], changed: [], dropped: [], unchanged: 0 };

  for (const member of members) {
    const before = earlier.get(member.instance_id);
    earlier.delete(member.instance_id);
    const arrival = { ...member, approved_at: approvals.get(member.version) ?? null };
    if (!before) {
      difference.added.push(arrival);
      continue;
    }
    const parts = partsChanged(context, before, member);
    if (parts.length === 0) difference.unchanged++;
    else {
      const { version, verification_id } = before;
      difference.changed.push({ ...arrival, parts, before: { version, verification_id } });
    }
  }
  difference.dropped = [...earlier.values()].map((member) => ({ ...member, ...whyDropped(member.instance_id) }));
  return difference;
}

/** A published release against the one before it. Each reason is the one that held when it was published. */
export function getDifference(context: Context, name: string): DifferenceView {
  authorise(context, "public");
  const at = findRelease(context, name).created_at;
  const names = listReleaseNames(context);
  const since = names[names.indexOf(name) + 1] ?? null;
  const stored = context.db.select().from(releaseDrops).where(eq(releaseDrops.release, name)).all();
  const drops = new Map(stored.map((drop) => [drop.instance_id, drop]));
  const difference = differenceOf(context, { members: listMembers(context, name), at, since }, (id) => {
    const drop = drops.get(id);
    const cause = drop?.cause ?? "unknown";
    return { cause, reason: drop && isCurator(context) ? drop.reason : ABSENCE_LABELS[cause] };
  });
  const { added, changed, dropped } = difference;
  const { on } = idsFor(context);
  return { ...difference, added: added.map(on), changed: changed.map(on), dropped: dropped.map(on) };
}
