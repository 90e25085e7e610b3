import { z } from "zod";
import { originSchema } from "../../collect/rules";
import { causeSchema, groupBy } from "../../engine/base";
import { languageSchema, SOURCE_FILES } from "../../engine/languages";
import { type RoundOutcome, roundOutcomeSchema } from "../../engine/task";
import { isBrokenEnvironment } from "./round";

/** In order: a candidate reaches a stage by passing those before it. */
const pipelineStageSchema = z.enum(["fetch", "test", "environment", "reproduce"]);
export type PipelineStage = z.infer<typeof pipelineStageSchema>;

export const spentSchema = z.object({
  tokens: z.number().describe("With estimates, where the endpoint reported no usage"),
  cost_usd: z.number().nullable().describe("Null where the cost of a call is unknown"),
});
export type Spent = z.infer<typeof spentSchema>;

export function total(spendings: readonly Spent[]): Spent {
  const isKnown = spendings.every(({ cost_usd }) => cost_usd !== null);
  return {
    tokens: spendings.reduce((sum, { tokens }) => sum + tokens, 0),
    cost_usd: isKnown ? spendings.reduce((sum, { cost_usd }) => sum + (cost_usd ?? 0), 0) : null,
  };
}

export const missSchema = z.union([roundOutcomeSchema, causeSchema]);
export type Miss = z.infer<typeof missSchema>;

/** A candidate whose reproduction has ended. */
export const pipelineRowSchema = spentSchema.extend({
  id: z.string(),
  title: z.string(),
  origin: originSchema,
  miss: z.object({ stage: pipelineStageSchema, cause: missSchema, reason: z.string() }).nullable(),
  language: languageSchema.nullable(),
  fix_has_tests: z.boolean().nullable(),
  model: z.string().nullable().describe("The model that last revised it. Null for rules alone"),
  duration_ms: z.number(),
  spent_by_stage: z.record(pipelineStageSchema, spentSchema),
});
export type PipelineRow = z.infer<typeof pipelineRowSchema>;

export const yieldSchema = spentSchema.extend({
  name: z.string(),
  reached: z.int(),
  passed: z.int(),
  causes: z.array(z.object({ cause: missSchema, count: z.int() })),
});
export type Yield = z.infer<typeof yieldSchema>;

export function stageOfOutcome(outcome: RoundOutcome): PipelineStage {
  if (isBrokenEnvironment(outcome)) return "environment";
  return outcome === "no_test" || outcome === "test_rejected" || outcome === "no_answer" ? "test" : "reproduce";
}

/** For a job that failed before its round could end. */
export function stageOfJob(kind: string, lastOutcome: RoundOutcome | null): PipelineStage {
  if (kind === "revise") return stageOfOutcome(lastOutcome ?? "no_test");
  return kind === "verify" || kind === "narrow" || kind === "suite" ? "environment" : "fetch";
}

const NOT_KNOWN = "Not known";
const ORIGINS = {
  starter: "Starter set",
  added: "Added",
  discovered: "Discovered",
  imported: "Imported",
  mined: "Mined",
};

/** Each way to divide the candidates, as the name of a candidate's group. */
export const GROUPINGS = {
  language: ({ language }: PipelineRow): string => (language ? SOURCE_FILES[language].label : NOT_KNOWN),
  model: ({ model }: PipelineRow): string => model ?? "Rules alone",
  tests: ({ fix_has_tests: has }: PipelineRow): string => (has === null ? NOT_KNOWN : has ? "Has tests" : "Has none"),
  origin: ({ origin }: PipelineRow): string => ORIGINS[origin],
};

function yieldOf(name: string, reached: number, missed: readonly PipelineRow[], spent: readonly Spent[]): Yield {
  const counts = new Map<Yield["causes"][number]["cause"], number>();
  for (const { miss } of missed) if (miss) counts.set(miss.cause, (counts.get(miss.cause) ?? 0) + 1);
  const causes = [...counts].map(([cause, count]) => ({ cause, count })).sort((a, b) => b.count - a.count);
  return { name, reached, passed: reached - missed.length, causes, ...total(spent) };
}

export function yieldOfRows(name: string, rows: readonly PipelineRow[]): Yield {
  const missed = rows.filter(({ miss }) => miss);
  return yieldOf(name, rows.length, missed, rows);
}

export function yieldBy(grouping: keyof typeof GROUPINGS, rows: readonly PipelineRow[]): Yield[] {
  const groups = [...groupBy(rows, GROUPINGS[grouping])].map(([name, group]) => yieldOfRows(name, group));
  return groups.sort((a, b) => b.reached - a.reached);
}

export function hasReached({ miss }: PipelineRow, stage: PipelineStage): boolean {
  const { options } = pipelineStageSchema;
  return !miss || options.indexOf(miss.stage) >= options.indexOf(stage);
}

export function yieldByStage(rows: readonly PipelineRow[]): Yield[] {
  return pipelineStageSchema.options.map((stage) =>
    yieldOf(
      stage,
      rows.filter((row) => hasReached(row, stage)).length,
      rows.filter(({ miss }) => miss?.stage === stage),
      rows.map(({ spent_by_stage }) => spent_by_stage[stage]),
    ),
  );
}

/** Whether it was this machine that stopped a reproduction, so that another try may well go otherwise. */
export function saysNothingOfTheFix(miss: Miss | null): boolean {
  const cause = causeSchema.safeParse(miss).data;
  return cause !== undefined && cause !== "bad_input" && cause !== "unsupported" && cause !== "build_failed";
}
