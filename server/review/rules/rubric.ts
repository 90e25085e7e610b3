import { z } from "zod";
import { componentSchema } from "../../engine/task";

const severity = z.int().min(0).max(3);

/** After SWE-bench Verified. A question that was left open is null. */
export const rubricSchema = z.object({
  underspecified: severity.nullable().default(null).describe("0 is well specified, and 3 can't be understood"),
  unfair_tests: severity.nullable().default(null).describe("0 accepts any valid fix, and 3 is off the issue"),
  reported_failure: z.enum(["yes", "unsure", "no"]).nullable().default(null),
  component: componentSchema.nullable().default(null),
  difficulty: z.enum(["under_15_min", "under_1_hour", "under_4_hours", "longer"]).nullable().default(null),
});
export type Rubric = z.infer<typeof rubricSchema>;

export const EMPTY_RUBRIC: Rubric = rubricSchema.parse({});

export const LONGEST_NOTE = 4000;
export const noteSchema = z.string().max(LONGEST_NOTE);

export function isBlankDraft({ rubric, note }: { rubric: Rubric; note: string }): boolean {
  return note.trim() === "" && Object.values(rubric).every((answer) => answer === null);
}

interface Question<Answer> {
  label: string;
  question: string;
  answers: readonly (readonly [value: Answer, short: string, meaning: string])[];
}

export const QUESTIONS: { [Name in keyof Rubric]: Question<NonNullable<Rubric[Name]>> } = {
  underspecified: {
    label: "Vague issue",
    question: "Is the issue specified well enough?",
    answers: [
      [0, "0", "It says all that a fix needs"],
      [1, "1", "Gaps have one sensible reading"],
      [2, "2", "It can be read in several ways"],
      [3, "3", "The task can't be told from it"],
    ],
  },
  unfair_tests: {
    label: "Unfair tests",
    question: "Would the tests reject a valid fix?",
    answers: [
      [0, "0", "Any valid fix passes"],
      [1, "1", "An unusual fix might fail"],
      [2, "2", "A reasonable fix would fail"],
      [3, "3", "They test something else"],
    ],
  },
  reported_failure: {
    label: "Right failure",
    question: "Is this the reported failure?",
    answers: [
      ["yes", "Yes", "It is the reported failure"],
      ["unsure", "Unsure", "The evidence doesn't settle it"],
      ["no", "No", "It is another failure"],
    ],
  },
  component: {
    label: "Component",
    question: "Which component has the bug?",
    answers: componentSchema.options.map((name) => [name, name, name]),
  },
  difficulty: {
    label: "Difficulty",
    question: "How long would the fix take?",
    answers: [
      ["under_15_min", "15 min", "Under 15 minutes"],
      ["under_1_hour", "1 h", "15 minutes to an hour"],
      ["under_4_hours", "4 h", "One to four hours"],
      ["longer", "More", "More than four hours"],
    ],
  },
};

export const QUESTION_NAMES = Object.keys(QUESTIONS) as (keyof Rubric)[];
