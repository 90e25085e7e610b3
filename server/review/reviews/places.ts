import { and, eq, gt } from "drizzle-orm";
import { z } from "zod";
import { reviewPlaces } from "../../../db/schema";
import { listSome, Refusal, wallTimeOf } from "../../engine/base";
import { atomically, audit, authorise, type Context, listCurators } from "../../platform";
import { currentUnderReview, type UnderReview, underReview } from "../instances/dossiers";
import { getInstance } from "../instances/read";
import { isBlankDraft, noteSchema, rubricSchema } from "../rules/rubric";
import { deal, isLeased, isMyTurn, openPlaces, type Seating, skipKey } from "../rules/turn";
import type { AssignmentsView, InstanceView, LeaseView, ReviewDraftView } from "../views/instances";

type PlaceChanges = Partial<Omit<typeof reviewPlaces.$inferSelect, "instance_id" | "reviewer">>;

export function setPlace({ db, actor }: Context, instance_id: string, changes: PlaceChanges, reviewer = actor): void {
  db.insert(reviewPlaces)
    .values({ instance_id, reviewer, ...changes })
    .onConflictDoUpdate({ target: [reviewPlaces.instance_id, reviewPlaces.reviewer], set: changes })
    .run();
}

const holdsLease = ({ actor }: Context, seating: Seating): boolean =>
  seating.places.some((place) => place.reviewer === actor && isLeased(place, seating));

/** Takes or renews a place, if one is free. A curator holds one lease at a time, so browsing blocks nobody. */
export function takeLease(context: Context, id: string): LeaseView {
  authorise(context, "curator");
  return atomically(context, () => {
    const dossier = currentUnderReview(context, id);
    if (!isMyTurn(dossier.summary.progress.turn)) return { until: null };
    const held = and(eq(reviewPlaces.reviewer, context.actor), gt(reviewPlaces.lease_until, 0));
    context.db.update(reviewPlaces).set({ lease_until: 0 }).where(held).run();
    const lease_until = dossier.now + dossier.leaseMs;
    setPlace(context, id, { lease_until });
    if (!holdsLease(context, dossier)) audit(context, "review.lease", id);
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

export const draftSchema = z.object({
  id: z.string(),
  version: z.string().max(64).optional().describe("The version that was looked at"),
  rubric: rubricSchema.prefault({}),
  note: noteSchema.default(""),
});

/** A curator has one draft for an instance, which outlasts leases and edits. Saving a blank one discards it. */
export function saveDraft(context: Context, { id, ...written }: z.infer<typeof draftSchema>): ReviewDraftView | null {
  authorise(context, "curator");
  return atomically(context, () => {
    const { version, places, needed } = currentUnderReview(context, id);
    const draft = isBlankDraft(written) ? null : { ...written, version: written.version ?? version };
    const hadOne = places.some((place) => place.reviewer === context.actor && place.draft);
    setPlace(context, id, { draft });
    // A rejection needs a note and an approval doesn't, so a logged draft would hint at a blind verdict.
    const isLogged = needed === 1 && hadOne !== (draft !== null);
    if (isLogged) audit(context, draft ? "review.draft" : "review.discard_draft", id);
    return draft;
  });
}

export const skipSchema = z.object({ id: z.string(), skipped: z.boolean().default(true) });

/** Takes an instance off the caller's own queue, and gives their place to the others. It says nothing of the bug. */
export function skipInstance(context: Context, { id, skipped }: z.infer<typeof skipSchema>): InstanceView {
  authorise(context, "curator");
  return atomically(context, () => {
    const dossier = currentUnderReview(context, id);
    const { version, summary } = dossier;
    const { turn } = summary.progress;
    if (skipped && (turn === "none" || turn === "waiting")) {
      throw new Refusal("conflict", `${id} is not waiting for you, so there is nothing to skip.`);
    }
    if (skipped !== (turn === "skipped")) {
      const changes = skipped
        ? { skipped_version: skipKey(dossier), lease_until: 0, assigned_by: null }
        : { skipped_version: null };
      setPlace(context, id, changes);
      audit(context, skipped ? "review.skip" : "review.unskip", id, { version });
    }
    return getInstance(context, id);
  });
}

export const assignSchema = z.object({
  ids: z.array(z.string()).max(10_000).optional().describe("Without it, every instance that awaits a review"),
  reviewers: z.array(z.string().trim().toLowerCase()).max(1000).describe("None clears the assignments"),
});

function toAssign(context: Context, ids: readonly string[] | undefined): UnderReview[] {
  if (!ids) return underReview(context).filter(({ state }) => state === "verified");
  return [...new Set(ids)].map((id) => {
    const dossier = currentUnderReview(context, id);
    if (dossier.summary.progress.turn === "none") throw new Refusal("conflict", `${id} is not waiting for a review.`);
    return dossier;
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
    const hands = chosen.map((dossier) => ({
      id: dossier.summary.instance_id,
      places: openPlaces(dossier),
      excluded: dossier.consensus.standing.map(({ reviewer }) => reviewer),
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
