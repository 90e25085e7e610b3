import { z } from "zod";
import { LIMITS } from "../../../engine/base";
import type { Ending } from "../../../grade/rules";
import { modelNameSchema } from "../../../platform/rules";
import { BUILT_INS, builtInOf, MINI } from "./built-in";

export const flagName = z.string().regex(/^[a-z][\w.-]{0,99}$/i, "must be a name such as agent.step_limit");

export const flagValue = z.union([z.string().max(20_000), z.number(), z.boolean()]);

export const PINNED_PACKAGE = /^(npm|pypi):(@?\w[\w./-]{0,213}(?:\[[\w,-]+\])?)@(\d[\w.+-]{0,63})$/;

export const definitionSchema = z.object({
  name: z
    .string()
    .trim()
    .regex(/^[a-z0-9][\w.-]{0,63}$/i, "must be up to 64 letters, digits, dots and dashes"),
  command: z.string().trim().min(1).max(4000).default(MINI).describe("A shell command, or a built-in agent's name"),
  inside: z.boolean().optional().describe("The command runs in the instance's container, and not on the machine"),
  packages: z
    .array(z.string().regex(PINNED_PACKAGE, "must be such as npm:NAME@1.2.3 or pypi:NAME@1.2.3"))
    .max(20)
    .refine((all) => new Set(all.map((each) => each.split(":")[0])).size < 2, "must all come from one registry")
    .optional()
    .describe("They are installed for a command that runs inside"),
  model: modelNameSchema.nullable().default(null).describe("Null for the solver"),
  flags: z
    .record(flagName, flagValue)
    .refine((flags) => JSON.stringify(flags).length <= LIMITS.agentFlagsBytes, "are too long together")
    .default({}),
  skill: z.string().max(LIMITS.skillBytes).nullable().default(null).describe("The text of a SKILL.md"),
  prompt: z.string().max(LIMITS.skillBytes).nullable().default(null).describe("Instructions that follow the skill"),
});
export type Definition = z.output<typeof definitionSchema>;

export const builtInDefinitions = (): Definition[] =>
  Object.keys(BUILT_INS).map((name) => definitionSchema.parse({ name, command: name }));

export const runsInside = (definition: Definition): boolean => Boolean(definition.inside || builtInOf(definition));

export function packagesOf(definition: Definition): readonly string[] {
  const builtIn = builtInOf(definition);
  return builtIn?.packages.map((name) => `${name}@${builtIn.version}`) ?? definition.packages ?? [];
}

/** From NAME=VALUE. A value that reads as a number, true or false is one. */
export function flagsFrom(assignments: readonly string[]): Definition["flags"] {
  const read = (text: string): string | number | boolean =>
    /^(true|false|-?(0|[1-9]\d{0,14})(\.\d+)?)$/.test(text) ? JSON.parse(text) : text;
  const pairs = assignments.map(
    (assignment) => /^([^=]*)=(.*)$/s.exec(assignment)?.slice(1) ?? [`${assignment}=?`, ""],
  );
  return Object.fromEntries(pairs.map(([name = "", value = ""]) => [name.trim(), read(value.trim())]));
}

/** Those that its command writes with a dollar sign. Of the worker's variables, it gets only these. */
export function variablesNamedBy({ command }: Pick<Definition, "command">): string[] {
  return command.match(/(?<=\$\{?)[a-z_]\w*/gi) ?? [];
}

/** After an agent's name, it stands for what the gate has made current. */
export const CURRENT = "@current";

/** The text that is added to its system message. */
export function guidanceOf({ skill, prompt }: Pick<Definition, "skill" | "prompt">): string | null {
  return (skill && prompt ? `${skill.trimEnd()}\n\n${prompt}` : (skill ?? prompt)) || null;
}

/** All that makes one entry differ from another, as the leaderboard shows and compares it. */
export function configurationOf(definition: Definition, limits?: object): string {
  const { command, inside, flags } = definition;
  // Every release has run mini-swe-agent 2.4, so its entries need no version to tell them apart.
  const packages = command === MINI || packagesOf(definition).length === 0 ? undefined : packagesOf(definition);
  const skill = guidanceOf(definition);
  const sorted = Object.fromEntries(Object.entries(flags).sort(([a], [b]) => (a < b ? -1 : 1)));
  return `${JSON.stringify({ command, inside, packages, flags: sorted, limits }, null, 2)}\n${skill ? `\n${skill.trimEnd()}\n` : ""}`;
}

const positive = (most: number) => z.coerce.number<number>({ error: "must be a number" }).positive().max(most);

export const DEFAULT_LIMITS = { steps: 100, minutes: 30, tokens: 3_000_000 };

/** Each is for one instance. */
export const limitsSchema = z.object({
  steps: positive(10_000).int().default(DEFAULT_LIMITS.steps).describe("Calls of the model"),
  minutes: positive(1440).default(DEFAULT_LIMITS.minutes),
  tokens: positive(1e10).int().default(DEFAULT_LIMITS.tokens),
  dollars: positive(10_000).optional().describe("It needs the model's prices"),
});
export type Limits = z.output<typeof limitsSchema>;

export interface Meter {
  steps: number;
  input_tokens: number;
  output_tokens: number;
  /** Null where the model has no price. */
  cost_usd: number | null;
}

export interface Ended {
  ending: Ending;
  detail: string;
}

/** Asked before each call, so the last call may pass a limit on spending. */
export function limitReached(meter: Meter, limits: Limits): Ended | null {
  const stopped = (ending: Ending, limit: string) => ({ ending, detail: `It was stopped at its limit of ${limit}.` });
  if (meter.steps >= limits.steps) return stopped("step_limit", `${limits.steps} steps`);
  if ((meter.cost_usd ?? 0) >= (limits.dollars ?? Number.POSITIVE_INFINITY)) {
    return stopped("spending_limit", `$${limits.dollars}`);
  }
  const tokens = meter.input_tokens + meter.output_tokens;
  return tokens >= limits.tokens ? stopped("spending_limit", `${limits.tokens.toLocaleString("en")} tokens`) : null;
}
