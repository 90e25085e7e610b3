import { z } from "zod";
import { jobView } from "../../platform";
import { detectableSchema, splitSchema, systemSchema } from "../../platform/rules";
import {
  boardInstance,
  boardKindSchema,
  cellSchema,
  decisionOnPatch,
  opinionSchema,
  runFacts,
  submissionLink,
  verdictSchema,
} from "../rules/board/board";
import { breakdownSchema, gapSchema, pairedSchema, rateSchema } from "../rules/board/scores";
import { facetsSchema } from "../rules/board/slices";
import { standingSchema } from "../rules/board/standings";

export const boardSummary = z.object({
  name: z.string(),
  kind: boardKindSchema.describe("A reported board was not graded here"),
  instances: z.int(),
  created_at: z.string(),
});
export type BoardSummary = z.infer<typeof boardSummary>;

const sliced = z.object({
  release: z.string().describe("The name of the release or the reported board"),
  kind: boardKindSchema,
  split: splitSchema.nullable(),
  total: z.int().describe("The instances in the slice"),
  facets: facetsSchema.describe("How many instances each value would leave, with the other filters as they are"),
  has_dates: z.boolean(),
});
export type Sliced = z.infer<typeof sliced>;

export const unfinishedRun = z.object({
  id: z.int(),
  name: z.string(),
  state: z.enum(["grading", "could_not_run"]),
  total: z.int(),
  left: z.int().describe("Predictions with no outcome yet"),
  reason: z.string().nullable().describe("Why the first of them could not run"),
  may_manage: z.boolean(),
});
export type UnfinishedRun = z.infer<typeof unfinishedRun>;

export const leaderboardView = sliced.extend({
  entries: z.array(standingSchema).describe("Systems, best first, and then the controls"),
  detectable: detectableSchema,
  unranked: z.array(unfinishedRun).describe("Still being graded, or could not run"),
  one_split_only: z.array(z.object({ name: z.string(), split: splitSchema })),
  private_entries: z.array(z.string()).describe("Those that `private=true` adds for you"),
  notes: z.array(z.string()).describe("How a reported board's instances were counted"),
  hardening: z
    .array(
      z.object({
        name: z.string(),
        instances: z.int().describe("Those of the slice whose tests were hardened since it was submitted"),
        before: submissionLink.extend({ resolved: z.int() }),
        after: z.object({ id: z.int(), resolved: z.int() }),
      }),
    )
    .describe("How the same patches did before and after hardening"),
});
export type LeaderboardView = z.infer<typeof leaderboardView>;

const instanceName = boardInstance.pick({ instance_id: true, title: true });
const cells = z.array(cellSchema).describe("One for each run");

export const systemView = sliced.extend({
  standing: standingSchema,
  systems: z.int().describe("How many are ranked"),
  configuration: z.string().nullable(),
  may_manage: z.boolean(),
  runs: z.array(runFacts.extend({ resolved: z.int() })),
  breakdown: z.array(breakdownSchema),
  instances: z.array(
    instanceName.extend({ predates_cutoff: z.boolean(), solved_by_others: z.int().describe("In any run"), cells }),
  ),
});
export type SystemView = z.infer<typeof systemView>;

const side = systemSchema.extend({ name: z.string(), runs: z.int(), ...rateSchema.shape }).extend({
  ...standingSchema.pick({ cost_usd: true, tokens: true, seconds: true, training_cutoff: true }).shape,
});
const lead = instanceName.extend({ a: cells, b: cells });

export const comparisonView = pairedSchema.extend({
  corrected: z.literal(false),
  ...gapSchema.shape,
  ...sliced.pick({ release: true, kind: true, total: true }).shape,
  a: side,
  b: side,
  both: z.int().describe("Instances on which they did equally well, and resolved it"),
  neither: z.int(),
  won_by_a: z.array(lead),
  won_by_b: z.array(lead),
  configuration_diff: z.string().nullable().describe("From A's to B's. Empty if the same, null unless both have one"),
});
export type ComparisonView = z.infer<typeof comparisonView>;

export const benchView = sliced.extend({
  systems: z.int(),
  matching: z.int().describe("Of the slice, those that the search finds"),
  page_size: z.int(),
  instances: z.array(boardInstance.extend({ solved_by: z.int(), has_erratum: z.boolean() })),
});
export type BenchView = z.infer<typeof benchView>;

export const solversView = z.array(z.object({ name: z.string(), predates_cutoff: z.boolean(), cells }));
export type SolversView = z.infer<typeof solversView>;

export const entryView = z.object({
  name: z.string(),
  private: z.boolean(),
  training_cutoff: z.string().nullable(),
  uploads: z.array(
    z.object({
      id: z.int(),
      release: z.string(),
      split: splitSchema.nullable(),
      withdrawn: z.boolean(),
      created_at: z.string(),
    }),
  ),
});
export type EntryView = z.infer<typeof entryView>;

export const reportedImportView = z.object({
  imported: z.int().describe("Systems that are new, or whose results changed"),
  unchanged: z.int(),
  rejected: z.array(z.object({ where: z.string(), reason: z.string() })),
  board: z.string(),
  systems: z.int().describe("On the board now, like the next"),
  instances: z.int(),
  replaced: z.array(z.string()).describe("Systems that had other results before"),
  warnings: z.array(z.object({ where: z.string(), reason: z.string() })).describe("Totals that disagree, and the like"),
});
export type ReportedImportView = z.infer<typeof reportedImportView>;

/** Nothing in it names a system, a submission or a prediction. */
const pairSummary = z.object({
  id: z.string(),
  instance_id: z.string(),
  title: z.string(),
  verdict: verdictSchema,
  my_decision: decisionOnPatch.nullable(),
  gold_overlap: z.number().nullable().describe("The share of the gold patch's new code that it holds"),
});
export type PairSummary = z.infer<typeof pairSummary>;

export const pairsView = z.object({
  waiting: z.int().describe("Pending, and not yet decided by you"),
  decided: z.int(),
  page_size: z.int(),
  pairs: z.array(pairSummary),
});
export type PairsView = z.infer<typeof pairsView>;

export const pairView = pairSummary.extend({
  problem_statement: z.string(),
  patch_blob: z.string(),
  gold_blob: z.string(),
  test_patch_blob: z.string(),
  votes: z
    .array(z.object({ curator: z.string(), decision: decisionOnPatch, note: z.string(), created_at: z.string() }))
    .describe("Empty while it waits for you"),
  opinion: z
    .object({ opinion: opinionSchema, reason: z.string(), model: z.string(), call_id: z.int() })
    .nullable()
    .describe("A model's, which never counts"),
  opinion_job: jobView.nullable(),
});
export type PairView = z.infer<typeof pairView>;
