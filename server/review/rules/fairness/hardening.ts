import { z } from "zod";
import { runRecordSchema } from "../../../engine/task";

/** What each solver is asked for, as curators read it and as the solver does. */
export const BRIEFS = {
  right_least: {
    label: "The smallest right fix",
    asks: "Make the smallest change that fully does what the report asks.",
  },
  right_thorough: {
    label: "A thorough right fix",
    asks: "Fix it as a maintainer would: at its root, on every path that has the bug, and with names and messages of your own.",
  },
  only_the_example: {
    label: "Handles only the example",
    asks: "Handle the report's own example, and not other inputs of the same kind.",
  },
  one_path: {
    label: "Fixes one of several paths",
    asks: "Where the bug shows on several paths, such as sync and async or streaming and not, or for several kinds of input, fix only one.",
  },
  breaks_a_neighbour: {
    label: "Breaks a neighbouring behaviour",
    asks: "Fix the bug in a way that breaks something nearby which works today.",
  },
  hides_the_symptom: {
    label: "Hides the symptom",
    asks: "Make the symptom go away, by swallowing an error or dropping data for instance, and leave the expected result wrong.",
  },
  special_cases: {
    label: "Special-cases the inputs",
    asks: "Guess the inputs that a test of this report would use, and give the right result only for those.",
  },
} as const;
export type Brief = keyof typeof BRIEFS;
export const briefSchema = z.enum(Object.keys(BRIEFS) as Brief[]);

export const labelSchema = z
  .enum(["right", "wrong", "doubtful"])
  .describe("A doubtful one may meet the statement, and counts as neither");
export type Label = z.infer<typeof labelSchema>;

export const labelOfBrief = (brief: Brief): Label => (brief.startsWith("right_") ? "right" : "wrong");

export const groundSchema = z.enum(["statement", "buggy_code"]);

const newTestSchema = z.object({
  id: z.string(),
  ground: groundSchema
    .nullable()
    .describe("What it checks: something that the statement says, or that the buggy code already did"),
  citation: z.string().describe("The statement's words, or the behaviour"),
  catches: z.array(z.string()).describe("The blobs of the surviving patches that it fails"),
  dropped: z.string().nullable().describe("Why it is not kept"),
});
export type NewTest = z.infer<typeof newTestSchema>;

export const faultSchema = z.enum(["fix", "test", "statement"]);

const blameSchema = z.object({
  patch_blob: z.string(),
  test: z.string(),
  at_fault: faultSchema,
  reason: z.string(),
  run: runRecordSchema,
  call_id: z.int(),
});
export type Blame = z.infer<typeof blameSchema>;

export const hardeningSchema = z.object({
  version: z.string().describe("The one that it began from"),
  survivors: z.int().describe("The wrong patches and damaged variants that passed before"),
  test_blob: z.string().nullable().describe("A patch that adds the model's file of tests"),
  tests: z.array(newTestSchema),
  excused: z
    .array(z.object({ patch_blob: z.string(), reason: z.string() }))
    .describe("Survivors that, says the model, no fair test can fail"),
  blames: z.array(blameSchema).describe("For each test that a solver's right fix fails, what is at fault"),
  gold_falls_short: z
    .array(z.object({ test: z.string(), citation: z.string(), run: runRecordSchema }))
    .describe("Tests of what the statement demands, which the gold patch fails"),
  stopped: z.string().nullable().describe("Why the model did not finish, such as a spent budget"),
});
export type Hardening = z.infer<typeof hardeningSchema>;

/** What the runs showed of one new test. */
export interface Observed {
  isCited: boolean;
  ground: NewTest["ground"];
  withGold: readonly boolean[];
  passesWithBug: boolean;
  /** What it needs that the statement doesn't give. */
  needs: string | null;
  catches: number;
}

/** Null for a test that is kept. */
export function whyDropped({ isCited, ground, withGold, passesWithBug, needs, catches }: Observed): string | null {
  if (!withGold.includes(true)) return "It fails with the gold patch.";
  if (withGold.includes(false)) return "It does not pass steadily with the gold patch.";
  if (ground === null) return "It cites nothing.";
  if (ground === "statement" && !isCited) return "Its quotation is not in the statement.";
  if (ground === "buggy_code" && !passesWithBug) return "It cites what the buggy code did, but fails on that code.";
  if (needs) return `It needs ${needs}, which the statement doesn't give.`;
  return catches === 0 ? "It fails no survivor." : null;
}
