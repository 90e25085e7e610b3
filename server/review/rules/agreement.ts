import { z } from "zod";
import { groupBy } from "../../engine/base";
import { type Decision, sum } from "../../platform/rules";
import { QUESTION_NAMES, QUESTIONS, type Rubric } from "./rubric";

export const agreementSchema = z.object({
  n: z.int().describe("Pairs of answers to the same version"),
  agreed: z.int(),
  observed: z.number().nullable().describe("Null with no pairs"),
  kappa: z.number().nullable().describe("Cohen's. Null with no pairs, or where nobody's answer ever varied"),
  ac1: z.number().nullable().describe("Gwet's. Null with no pairs"),
});
export type Agreement = z.infer<typeof agreementSchema>;

interface Rating {
  rater: string;
  answer: string;
}
export type Comparison = readonly [Rating, Rating];

function sharesOf(ratings: readonly Rating[]): Map<string, number> {
  const byAnswer = groupBy(ratings, ({ answer }) => answer);
  return new Map([...byAnswer].map(([answer, same]) => [answer, same.length / ratings.length]));
}

/**
 * Unweighted agreement on a question that has `choices` possible answers. Kappa's chance comes from each rater's own
 * shares of the answers, so it is Cohen's for two raters, and Conger's for several who all rate everything.
 */
export function agreementOf(comparisons: readonly Comparison[], choices: number): Agreement {
  const n = comparisons.length;
  if (n === 0) return { n, agreed: 0, observed: null, kappa: null, ac1: null };
  const agreed = comparisons.filter(([a, b]) => a.answer === b.answer).length;
  const beyond = (chance: number): number | null => (chance === 1 ? null : (agreed / n - chance) / (1 - chance));

  const ratings = comparisons.flat();
  const habits = new Map([...groupBy(ratings, ({ rater }) => rater)].map(([rater, own]) => [rater, sharesOf(own)]));
  const coincide = ([a, b]: Comparison): number =>
    sum([...(habits.get(a.rater) ?? [])].map(([answer, share]) => share * (habits.get(b.rater)?.get(answer) ?? 0)));
  const spread = sum([...sharesOf(ratings).values()].map((share) => share * (1 - share)));

  return {
    n,
    agreed,
    observed: agreed / n,
    kappa: beyond(sum(comparisons.map(coincide)) / n),
    ac1: beyond(spread / (choices - 1)),
  };
}

export function pairsOf<Item>(items: readonly Item[]): [Item, Item][] {
  return items.flatMap((first, index) => items.slice(index + 1).map((second): [Item, Item] => [first, second]));
}

export function coefficientLabel(value: number | null): string {
  return value === null ? "undefined" : value.toFixed(4).replace(/^-(0\.0+)$/, "$1");
}

export const WHY_KAPPA_MISLEADS =
  "When nearly every answer is yes, kappa puts nearly all agreement down to chance, so a few disagreements sink it; AC1 stays close to what was observed.";

/** What curators can agree on: the decision, and each question of the rubric. */
export const topicSchema = z.enum(["decision", ...QUESTION_NAMES]);
export type Topic = z.infer<typeof topicSchema>;

export const TOPICS = {
  decision: {
    label: "Decision",
    question: "Approve or reject?",
    answers: [
      ["approve", "Approve", "It belongs in the bench"],
      ["reject", "Reject", "It doesn't belong in the bench"],
    ],
  },
  ...QUESTIONS,
} as const;

interface Opinion {
  reviewer: string;
  decision: Decision;
  rubric: Rubric | null;
}

export function answerTo(topic: Topic, { decision, rubric }: Opinion): string | null {
  return (topic === "decision" ? decision : rubric?.[topic])?.toString() ?? null;
}

/** Every pair among one version's independent reviews in which both answered, each in the order of their names. */
export function comparisonsOn(topic: Topic, opinions: readonly Opinion[]): Comparison[] {
  const ratings = opinions.flatMap((opinion) => {
    const answer = answerTo(topic, opinion);
    return answer === null ? [] : { rater: opinion.reviewer, answer };
  });
  return pairsOf(ratings.sort((a, b) => (a.rater < b.rater ? -1 : 1)));
}
