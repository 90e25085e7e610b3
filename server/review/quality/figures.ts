import { groupBy, parseInput } from "../../engine/base";
import { authorise, type Context, readSetting } from "../../platform";
import type { Review } from "../instances/dossiers";
import { agreementOf, answerTo, comparisonsOn, TOPICS, type Topic, topicSchema } from "../rules/agreement";
import {
  isWithin,
  MOST_LISTED,
  median,
  type Progress,
  periodsOver,
  type ReviewFilter,
  reviewFilterSchema,
} from "../rules/quality";
import { REVIEW_POLICY } from "../rules/turn";
import type {
  ListedReview,
  ReviewListView,
  ReviewQualityView,
  Tally,
  ThroughputView,
  TopicView,
} from "../views/quality";
import { isHidden, isKept, listReviewed, type ReviewedVersion } from "./reviewed";

/** A review that was done. `shown` is null while it is blind to the caller. */
type Done = Pick<Review, "reviewer" | "seconds" | "created_at"> & { shown: Review | null };

function tally(done: readonly Done[]): Tally {
  const times = done.flatMap(({ seconds }) => seconds ?? []);
  return {
    reviews: done.length,
    approved: done.filter(({ shown }) => shown?.decision === "approve").length,
    rejected: done.filter(({ shown }) => shown?.decision === "reject").length,
    hidden: done.filter(({ shown }) => !shown).length,
    timed: times.length,
    median_seconds: median(times),
  };
}

function throughputOf(versions: readonly ReviewedVersion[], done: readonly Done[]): ThroughputView {
  const count = (wanted: Progress): number => versions.filter(({ progress }) => progress === wanted).length;
  const reviewedAt = done.map(({ created_at }) => created_at);
  const settledAt = versions.flatMap(({ settled_at }) => settled_at ?? []);
  const { unit, periods } = periodsOver(reviewedAt, new Date().toISOString());
  return {
    ...tally(done),
    settled: { approved: count("approved"), rejected: count("rejected") },
    waiting: { unreviewed: count("unreviewed"), under_review: count("under_review"), disputed: count("disputed") },
    unit,
    periods: periods.map((period) => ({
      ...period,
      reviews: reviewedAt.filter((at) => isWithin(at, period)).length,
      settled: settledAt.filter((at) => isWithin(at, period)).length,
    })),
    curators: [...groupBy(done, ({ reviewer }) => reviewer)]
      .map(([reviewer, own]) => ({
        reviewer,
        ...tally(own),
        last_at: own.reduce((last, each) => (each.created_at > last.created_at ? each : last)).created_at,
      }))
      .sort((a, b) => b.reviews - a.reviews || a.reviewer.localeCompare(b.reviewer)),
  };
}

function topicOf(topic: Topic, versions: readonly ReviewedVersion[], done: readonly Done[]): TopicView {
  const choices = TOPICS[topic].answers.map(([answer]) => String(answer));
  const given = done.map(({ shown }) => shown && answerTo(topic, shown));
  const comparisons = versions.flatMap(({ independent }) => comparisonsOn(topic, independent));
  return {
    topic,
    answers: choices.map((answer) => ({ answer, reviews: given.filter((each) => each === answer).length })),
    overall: agreementOf(comparisons, choices.length),
    pairs: [...groupBy(comparisons, ([a, b]) => JSON.stringify([a.rater, b.rater]))]
      .map(([names, ofPair]) => {
        const [reviewer, other]: [string, string] = JSON.parse(names);
        return { reviewer, other, ...agreementOf(ofPair, choices.length) };
      })
      .sort((a, b) => b.n - a.n),
  };
}

export function getReviewQuality(context: Context): ReviewQualityView {
  authorise(context, "curator");
  const versions = listReviewed(context);
  const done = versions.flatMap((version) =>
    version.reviews.filter(isKept).map((review): Done => {
      const { reviewer, seconds, created_at } = review;
      return { reviewer, seconds, created_at, shown: isHidden(context, version, review) ? null : review };
    }),
  );
  return {
    reviews_needed: readSetting(context, REVIEW_POLICY).reviews_needed,
    throughput: throughputOf(versions, done),
    agreement: topicSchema.options.map((topic) => topicOf(topic, versions, done)),
  };
}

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
