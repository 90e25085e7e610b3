import { groupBy } from "../../engine/base";
import { authorise, type Context, readSetting } from "../../platform";
import type { Review } from "../reviews/cast";
import { agreementOf } from "../rules/agreement/coefficients";
import { answerTo, comparisonsOn, TOPICS, type Topic, topicSchema } from "../rules/agreement/topics";
import { REVIEW_POLICY } from "../rules/policy";
import type { Progress } from "../rules/quality/filter";
import { isWithin, median, periodsOver } from "../rules/quality/throughput";
import type { ReviewQualityView, Tally, ThroughputView, TopicView } from "../views/quality";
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
        last_at:
          own
            .map(({ created_at }) => created_at)
            .sort()
            .at(-1) ?? "",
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
