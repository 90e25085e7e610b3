import { z } from "zod";
import type { Decision } from "../../platform/rules";
import type { Rubric } from "./rubric";

export const reviewKindSchema = z.enum(["review", "adjudication"]);
export type ReviewKind = z.infer<typeof reviewKindSchema>;

export interface Cast {
  reviewer: string;
  kind: ReviewKind;
  decision: Decision;
  fingerprint: string | null;
  /** How many reviews an instance needed when this one was given. */
  needed: number;
  /** Its reviewer could not have seen another's. */
  blind: boolean;
  withdrawal: { after_reveal: boolean } | null;
}

export interface Consensus<Review extends Cast = Cast> {
  /** Null while reviews are lacking, and until then nobody sees another's. */
  outcome: Decision | "disputed" | null;
  /** Each reviewer's newest review that still holds, oldest first. */
  standing: Review[];
  adjudication: Review | null;
}

/** Taken back before anyone else could read it. */
const isForgotten = ({ withdrawal }: Cast): boolean => withdrawal !== null && !withdrawal.after_reveal;

function newestOfEach<Review extends Cast>(reviews: readonly Review[]): Review[] {
  const newest = new Map(reviews.map((review) => [review.reviewer, review]));
  return reviews.filter((review) => newest.get(review.reviewer) === review);
}

/**
 * What one version's reviews, oldest first, come to. An approval holds only for the test lists that its curator saw,
 * which `fingerprint` names, or null where the version isn't verified. Raising `needed` reopens nothing.
 */
export function consensusOf<Review extends Cast>(
  reviews: readonly Review[],
  fingerprint: string | null,
  needed: number,
): Consensus<Review> {
  const holds = (review: Review): boolean =>
    review.decision === "reject" || (fingerprint !== null && review.fingerprint === fingerprint);
  const kept = reviews.filter(({ withdrawal }) => !withdrawal);
  const standing = newestOfEach(kept.filter(({ kind }) => kind === "review")).filter(holds);
  const ruling = kept.findLast(({ kind }) => kind === "adjudication");
  if (ruling && holds(ruling)) return { outcome: ruling.decision, standing, adjudication: ruling };

  const result = (outcome: Consensus["outcome"]): Consensus<Review> => ({ outcome, standing, adjudication: null });
  const newest = kept.findLast(({ kind }) => kind === "review");
  // Where one review is enough, a later one corrects it.
  if (newest?.needed === 1) return result(holds(newest) ? newest.decision : null);
  const [first] = standing;
  if (!first || standing.length < Math.min(needed, newest?.needed ?? needed)) return result(null);
  return result(standing.every(({ decision }) => decision === first.decision) ? first.decision : "disputed");
}

/**
 * Each reviewer's own opinion of one version, for measuring agreement. A review that was taken back only once the
 * others were shown still counts, or a team could undo its way to perfect agreement.
 */
export function independentOf<Review extends Cast>(reviews: readonly Review[]): Review[] {
  return newestOfEach(reviews.filter((review) => review.kind === "review" && review.blind && !isForgotten(review)));
}

/** Whether a review given now would be its reviewer's own opinion, with no other's ever on show. */
export function wouldBeBlind(reviews: readonly Cast[], { outcome }: Consensus, reviewer: string): boolean {
  const others = reviews.filter((review) => review.reviewer !== reviewer && !isForgotten(review));
  const wasShown = reviews.some(({ withdrawal, needed }) => withdrawal?.after_reveal || (needed === 1 && !withdrawal));
  return others.length === 0 || (outcome === null && !wasShown);
}

/** What one curator may read: their own reviews, and the others' once there are enough. */
export function shownTo<Review extends Cast>(
  reviews: readonly Review[],
  { outcome }: Consensus,
  name: string,
): Review[] {
  return reviews.filter(
    (review) => !isForgotten(review) && (outcome !== null || review.needed === 1 || review.reviewer === name),
  );
}

/** The adjudicator's answer to a question of the rubric, or else the one that most who answered gave. */
export function settledAnswer<Name extends keyof Rubric>(
  { outcome, standing, adjudication }: Consensus<Cast & { rubric: Rubric | null }>,
  name: Name,
): Rubric[Name] | null {
  if (outcome === null) return null;
  const answers = standing.flatMap(({ rubric }) => rubric?.[name] ?? []);
  const most = answers.find((answer) => answers.filter((each) => each === answer).length > answers.length / 2);
  return adjudication?.rubric?.[name] ?? (most as Rubric[Name] | undefined) ?? null;
}
