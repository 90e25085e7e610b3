import { z } from "zod";
import { reviews, reviewWithdrawals } from "../../../db/schema";
import { parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../../platform";
import { decisionSchema } from "../../platform/rules";
import { findVersion, lacksStatement, newestVerification } from "../../reproduce";
import { unfairObjection } from "../fairness/evidence";
import { curatorOf, currentUnderReview, type UnderReview } from "../instances/dossiers";
import { getInstance } from "../instances/read";
import { wouldBeBlind } from "../rules/consensus";
import { askForYes, lacksYes } from "../rules/reported-failure";
import { EMPTY_RUBRIC, isBlankDraft, noteSchema, rubricSchema } from "../rules/rubric";
import { hasReviewed, mayAdjudicate } from "../rules/turn";
import type { InstanceView } from "../views/instances";
import { hasOthersComments } from "./comments";
import { setPlace } from "./places";

const reviewerSchema = z
  .string()
  .trim()
  .min(1)
  .max(100)
  .optional()
  .describe("Only the operator may name another reviewer");

function asReviewer(context: Context, name: string = context.actor): Context {
  if (name === context.actor) return context;
  if (context.caller.account_id !== null) throw new Refusal("forbidden", "You can review only in your own name.");
  // An account's name is its email in lower case, and one person must not count as two.
  return { ...context, actor: name.includes("@") ? name.toLowerCase() : name };
}

export const reviewSchema = z.object({
  id: z.string(),
  decision: decisionSchema,
  note: noteSchema.trim().default("").describe("Required for a rejection and for an adjudication"),
  rubric: rubricSchema.optional().describe("To approve an unclear failure, `reported_failure` must be yes"),
  reviewer: reviewerSchema,
  version: z.string().optional().describe("The version that was looked at. The review is refused if it has changed"),
  adjudicate: z.boolean().default(false).describe("Settles a disagreement"),
  only_if_open: z.boolean().default(false).describe("Refuses the review if others have decided in the meantime"),
  seconds: z.int().min(0).max(86_400).optional().describe("How long the review took"),
});
type NewReview = z.infer<typeof reviewSchema>;

function whyNot(context: Context, dossier: UnderReview, review: NewReview): string | null {
  const { id, version, decision, adjudicate, only_if_open } = review;
  const { consensus, summary } = dossier;
  const { outcome, adjudication } = consensus;
  if (version && version !== dossier.version) {
    return `${id} has a newer version than the one you reviewed. Look at it again.`;
  }
  if (decision === "approve" && !summary.verified) {
    const { verification, job } = getInstance(context, id);
    const why = verification?.reason ?? job?.error ?? "Its verification has not finished.";
    return `Only a verified version can be approved, and ${id} is not. ${why}`;
  }
  if (decision === "approve" && lacksStatement(context, findVersion(context, dossier.version))) {
    return `${id} was mined from a commit and has no statement yet. Edit its issue to say what goes wrong, and then approve it.`;
  }
  const verification = newestVerification(context, dossier.version);
  const { content } = findVersion(context, dossier.version);
  const unfair = decision === "approve" && verification && unfairObjection(context, { content, verification });
  if (unfair) return unfair;
  const match = verification?.finding.match ?? null;
  if (decision === "approve" && lacksYes(match, review.rubric)) return askForYes(id);
  if (only_if_open && outcome !== (adjudicate ? "disputed" : null)) {
    return `Others have decided ${id} in the meantime. Read their reviews before you add yours.`;
  }
  if (adjudicate && !mayAdjudicate(consensus, curatorOf(context))) {
    return hasReviewed(consensus, context.actor) && (outcome === "disputed" || adjudication)
      ? `You reviewed ${id}, so another curator or an admin has to adjudicate.`
      : `The reviewers of ${id} don't disagree, so there is nothing to adjudicate.`;
  }
  if (!adjudicate && adjudication) return `${id} has been adjudicated, and only another adjudication changes that.`;
  // Scripts that run as the operator don't wait for a browser that was left open.
  const isTaken = summary.progress.turn === "taken" && context.caller.account_id !== null;
  return isTaken ? `${id} is kept for ${summary.progress.held_by.join(" and ")}.` : null;
}

export function reviewInstance(callers: Context, input: unknown): InstanceView {
  authorise(callers, "curator");
  const review = parseInput(reviewSchema, input);
  const { id, decision, note, rubric, adjudicate, seconds } = review;
  if (adjudicate && note === "") throw new Refusal("bad_input", "An adjudication needs a reason.");
  if (decision === "reject" && note === "") throw new Refusal("bad_input", "A rejection needs a reason.");
  const context = asReviewer(callers, review.reviewer);
  const reviewer = context.actor;

  return atomically(context, () => {
    const dossier = currentUnderReview(context, id);
    const obstacle = whyNot(context, dossier, review);
    if (obstacle) throw new Refusal("conflict", obstacle);
    const { version, fingerprint, needed, consensus } = dossier;
    const kind = adjudicate ? "adjudication" : "review";
    // An earlier review showed its reviewer the comments, even if it has been taken back.
    const hasReviewedBefore = needed > 1 && dossier.reviews.some((each) => each.reviewer === reviewer);
    const mayHaveReadComments = hasReviewedBefore && hasOthersComments(context, id, version);
    const blind = !mayHaveReadComments && wouldBeBlind(dossier.reviews, consensus, reviewer);
    const stored = context.db
      .insert(reviews)
      .values({
        version,
        fingerprint,
        decision,
        reviewer,
        note,
        kind,
        rubric,
        blind,
        seconds,
        // One more opinion doesn't end a dispute, even if a single review has become enough since.
        needed: consensus.outcome === "disputed" ? Math.max(needed, 2) : needed,
      })
      .returning({ id: reviews.id })
      .get();
    setPlace(context, id, { lease_until: 0, draft: null, skipped_version: null });
    // Admins review too, so the log leaves out a decision that is still blind.
    const action = adjudicate ? "adjudicate" : needed === 1 ? decision : "review";
    audit(callers, `instance.${action}`, id, { version, reviewer, review: stored.id });
    return getInstance(context, id);
  });
}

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
