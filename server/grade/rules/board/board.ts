import { z } from "zod";
import { DAY_MS } from "../../../engine/base";
import { outcomeSchema } from "../../../engine/task";
import { controlSchema, splitSchema } from "../../../platform/rules";

export const decisionOnPatch = z.enum(["correct", "incorrect"]);
export type PatchDecision = z.infer<typeof decisionOnPatch>;

export const verdictSchema = z.enum([...decisionOnPatch.options, "pending"]);
export type PatchVerdict = z.infer<typeof verdictSchema>;

export const opinionSchema = z.enum([...decisionOnPatch.options, "unsure"]);
export type Opinion = z.infer<typeof opinionSchema>;

interface PatchVote {
  curator: string;
  /** Null takes back the curator's earlier one. */
  decision: PatchDecision | null;
}

/** Each curator's newest, from votes that are oldest first. */
export function standingVotes<Cast extends PatchVote>(votes: readonly Cast[]): (Cast & { decision: PatchDecision })[] {
  const newest = [...new Map(votes.map((vote) => [vote.curator, vote])).values()];
  return newest.filter((vote): vote is Cast & { decision: PatchDecision } => vote.decision !== null);
}

/** The majority's. A tie waits for another curator. */
export function verdictOf(votes: readonly PatchVote[]): PatchVerdict {
  const lead = standingVotes(votes).reduce((sum, { decision }) => sum + (decision === "correct" ? 1 : -1), 0);
  return lead > 0 ? "correct" : lead < 0 ? "incorrect" : "pending";
}

export interface PatchPair {
  patch_blob: string;
  gold_blob: string;
}

/** Names a patch beside its gold patch, and tells nothing of who submitted it, or when. */
export const pairId = ({ patch_blob, gold_blob }: PatchPair): string =>
  `${patch_blob.slice(0, 16)}-${gold_blob.slice(0, 8)}`;

/** `unresolved` and `reported_error` are all that a reported result says of a failure. */
export const cellStateSchema = z.enum([...outcomeSchema.options, "no_prediction", "unresolved", "reported_error"]);
export type CellState = z.infer<typeof cellStateSchema>;

/** A run's outcomes are stored and sent as a letter an instance. */
export const LETTERS: Record<CellState, string> = {
  resolved: "R",
  tests_failed: "F",
  broke_other_tests: "B",
  no_patch: "N",
  did_not_apply: "A",
  timed_out: "T",
  out_of_memory: "M",
  tampered: "X",
  no_prediction: "-",
  unresolved: "U",
  reported_error: "E",
};

const STATES = new Map(cellStateSchema.options.map((state) => [LETTERS[state], state]));

export const stateAt = (outcomes: string, at: number): CellState => STATES.get(outcomes.charAt(at)) ?? "no_prediction";

/** Localisation is a letter an instance too. */
export const LOCATED = { unknown: "?", nowhere: "0", file: "1", fileOnlyKnown: "f", function: "2" } as const;

export const MEASURES = ["cost_usd", "tokens", "seconds"] as const;
export type Measure = (typeof MEASURES)[number];

/** One run's results, in the order of its board's instances. A list is null where no instance has a figure. */
export interface ScoreSheet extends Record<Measure, (number | null)[] | null> {
  outcomes: string;
  located: string;
  /** 0 where there is none. */
  prediction_ids: number[];
  near_copies: number[];
}

export const submissionLink = z.object({ id: z.int(), name: z.string(), release: z.string() });

export const runFacts = z.object({
  id: z.int().describe("A submission's id or, on a reported board, its number"),
  train_id: z
    .int()
    .optional()
    .describe("Where the splits were uploaded apart, the train split's submission. `id` is then the test split's"),
  created_at: z.string(),
  carried_from: submissionLink.nullable().describe("The upload to an earlier release that it was carried over from"),
  source: z.object({ file: z.string(), blob: z.string() }).nullable().describe("The file that reported it"),
  discrepancies: z.array(z.string()).describe("Where that file's totals disagree with its details"),
});

export interface Run extends z.infer<typeof runFacts> {
  sheet: ScoreSheet;
  /** The total that its submitter gave, for each instance that it paid for, and how many of this board's it covers. */
  stated_cost: { usd_each: number; instances: number } | null;
  /** By the instance's place. */
  verdicts: ReadonlyMap<number, PatchVerdict>;
}

export const entryFacts = z.object({
  name: z.string(),
  control: controlSchema.nullable(),
  agent: z.string().nullable(),
  model: z.string().nullable(),
  training_cutoff: z.string().nullable(),
  private: z.boolean(),
  withdrawn_runs: z.int(),
});

/** An agent, a model and a configuration, with its runs, oldest first. */
export interface Entry extends z.infer<typeof entryFacts> {
  configuration_blob: string | null;
  may_manage: boolean;
  runs: Run[];
}

export const boardInstance = z.object({
  instance_id: z.string(),
  verification_id: z.int().nullable().describe("Null on a reported board, as is all else that its files don't give"),
  title: z.string().nullable(),
  split: splitSchema.nullable(),
  component: z.string().nullable(),
  language: z.string().nullable(),
  repo: z.string().nullable(),
  repo_size: z.string().nullable(),
  patch_size: z.string().nullable(),
  source_kind: z.string().nullable(),
  had_tests: z.string().nullable(),
  hardened: z.string().nullable(),
  fixed_on: z.string().nullable(),
  fixed_by: z.string().optional().describe("Where it is sealed to you, the day of its release, and `fixed_on` is null"),
  withheld: z.boolean().describe("It is sealed to you"),
});
export type BoardInstance = z.infer<typeof boardInstance>;

export const boardKindSchema = z.enum(["release", "reported"]);

export interface Board {
  name: string;
  kind: z.infer<typeof boardKindSchema>;
  instances: BoardInstance[];
  entries: Entry[];
}

/** Whether the fix may have been among what the model was trained on. */
export const predates = ({ fixed_on }: Pick<BoardInstance, "fixed_on">, cutoff: string | null): boolean =>
  fixed_on !== null && cutoff !== null && fixed_on <= cutoff;

/** What one run did on one instance. */
export const cellSchema = z.object({
  state: cellStateSchema,
  prediction_id: z.int().nullable(),
  verdict: verdictSchema.nullable().describe("Of a passing patch that was graded here"),
  near_copy: z.boolean(),
  cost_usd: z.number().nullable(),
});
export type Cell = z.infer<typeof cellSchema>;

export function cellsOf({ runs, control }: Entry, instance: BoardInstance, place: number): Cell[] {
  return runs.map(({ sheet, verdicts }) => {
    const state = stateAt(sheet.outcomes, place);
    const prediction_id = sheet.prediction_ids[place] || null;
    const isJudged = state === "resolved" && prediction_id !== null && !control;
    return {
      state,
      prediction_id,
      verdict: isJudged ? (verdicts.get(place) ?? "pending") : null,
      near_copy: isJudged && !instance.withheld && sheet.near_copies.includes(place),
      cost_usd: sheet.cost_usd?.[place] ?? null,
    };
  });
}

const lastDayOf = (month: string): string =>
  new Date(Date.UTC(Number(month.slice(0, 4)), Number(month.slice(5)), 0)).toISOString().slice(0, 10);

export const dayAfter = (day: string): string => new Date(Date.parse(day) + DAY_MS).toISOString().slice(0, 10);

/** Providers state a month, which stands for its last day. */
export const cutoffSchema = z
  .string()
  .trim()
  .transform((text) => (/^\d{4}-(0[1-9]|1[0-2])$/.test(text) ? lastDayOf(text) : text))
  .pipe(z.iso.date("must be a month or a day, such as 2025-03 or 2025-03-31"))
  .describe("The end of the model's training data: a month or a day");
