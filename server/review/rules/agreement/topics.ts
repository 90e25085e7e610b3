import { z } from "zod";
import type { Decision } from "../../../platform/rules";
import { QUESTION_NAMES, QUESTIONS, type Rubric } from "../rubric";
import { type Comparison, pairsOf } from "./coefficients";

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
