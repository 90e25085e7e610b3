import { parseInput } from "../../engine/base";
import { authorise, type Context } from "../../platform";
import type { Review } from "../reviews/cast";
import { answerTo, comparisonsOn } from "../rules/agreement/topics";
import { MOST_LISTED, type ReviewFilter, reviewFilterSchema } from "../rules/quality/filter";
import { isWithin } from "../rules/quality/throughput";
import type { ListedReview, ReviewListView } from "../views/quality";
import { isHidden, isKept, listReviewed, type ReviewedVersion } from "./reviewed";

const WAITING: readonly string[] = ["unreviewed", "under_review", "disputed"];

function compared({ independent }: ReviewedVersion, { show, topic, reviewer, other }: ReviewFilter): Review[] {
  const raters = comparisonsOn(topic, independent)
    .filter(([a, b]) => show === "compared" || a.answer !== b.answer)
    .map(([a, b]) => [a.rater, b.rater])
    .filter((pair) => [reviewer, other].every((name) => !name || pair.includes(name)))
    .flat();
  return independent.filter((review) => raters.includes(review.reviewer));
}

/** The version's reviews that the filter names, or null if it doesn't name the version. */
function select(context: Context, version: ReviewedVersion, filter: ReviewFilter): Review[] | null {
  const { show, reviewer, topic, answer } = filter;
  const kept = version.reviews.filter(isKept);
  const orNull = (reviews: Review[]): Review[] | null => (reviews.length > 0 ? reviews : null);

  if (show === "compared" || show === "disagreements") return orNull(compared(version, filter));
  if (show === "settled") return version.settled_at && isWithin(version.settled_at, filter) ? kept : null;
  if (show === "waiting") return WAITING.includes(version.progress) ? kept : null;
  if (WAITING.includes(show)) return version.progress === show ? kept : null;
  return orNull(
    kept.filter(
      (review) =>
        isWithin(review.created_at, filter) &&
        (show !== "timed" || review.seconds !== null) &&
        (show !== "blind" || isHidden(context, version, review)) &&
        (!reviewer || review.reviewer === reviewer) &&
        // Matching a blind review would give its answer away.
        (!answer || (!isHidden(context, version, review) && answerTo(topic, review) === answer)),
    ),
  );
}

function viewReview(context: Context, version: ReviewedVersion, review: Review): ListedReview {
  const { id, reviewer, kind, decision, rubric, note, seconds, imported_from, created_at } = review;
  const opinion = isHidden(context, version, review) ? null : { decision, rubric, note };
  return { id, reviewer, kind, opinion, withdrawn: !isKept(review), seconds, imported_from, created_at };
}

/** The reviews behind a figure, by version, the most lately reviewed first. */
export function listReviewsBehind(context: Context, input: unknown): ReviewListView {
  authorise(context, "curator");
  const filter = parseInput(reviewFilterSchema, input);
  const selected = listReviewed(context)
    .flatMap((version) => {
      const reviews = select(context, version, filter);
      return reviews ? { version, reviews, at: reviews.at(-1)?.created_at ?? "" } : [];
    })
    .sort((a, b) => b.at.localeCompare(a.at));

  return {
    total_versions: selected.length,
    total_reviews: selected.reduce((total, { reviews }) => total + reviews.length, 0),
    versions: selected
      .slice((filter.page - 1) * MOST_LISTED, filter.page * MOST_LISTED)
      .map(({ version, reviews }) => ({
        instance_id: version.instance_id,
        version: version.version,
        verification_id: version.verification?.id ?? null,
        title: version.title,
        progress: version.progress,
        reviews: reviews.map((review) => viewReview(context, version, review)),
      })),
  };
}
