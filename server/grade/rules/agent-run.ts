import { z } from "zod";
import { readDate } from "../../collect/rules";
import { isObject, LIMITS, megabytes } from "../../engine/base";
import { mergeUsage, messagesOf, REDACTED, redact, type System, type Usage, valueAt } from "../../platform/rules";

/** What a prediction's row or its trajectory says of the run that made it. */
export interface StatedRun {
  usage: Usage;
  system: System;
  /** JSON with its keys redacted. It is made only when asked for, which a preview doesn't. */
  trajectory: (() => string) | null;
  /** Figures that were left out, and why. */
  notes: string[];
}

/** Where plain rows, mini-swe-agent, SWE-agent, OpenHands and Harbor keep each figure. */
const STATED: Record<keyof Usage, string[]> = {
  cost_usd: [
    "cost_usd",
    "cost",
    "instance_cost",
    "info.model_stats.instance_cost",
    "metrics.accumulated_cost",
    "final_metrics.total_cost_usd",
  ],
  input_tokens: [
    ...["input_tokens", "prompt_tokens"],
    ...[
      "info.model_stats.tokens_sent",
      "metrics.accumulated_token_usage.prompt_tokens",
      "final_metrics.total_prompt_tokens",
    ],
  ],
  output_tokens: [
    ...["output_tokens", "completion_tokens"],
    ...[
      "info.model_stats.tokens_received",
      "metrics.accumulated_token_usage.completion_tokens",
      "final_metrics.total_completion_tokens",
    ],
  ],
  model_calls: ["model_calls", "api_calls", "info.model_stats.api_calls"],
  duration_seconds: ["duration_seconds"],
};

const SECRET_FIELD = /(?:key|token|secret|password|authorization|cookie)$/i;
const SECRET_SETTING =
  /((?:key|token|secret|password)["']?[ \t]{0,8}[:=][ \t]{0,8})(?!null\b)(?:"[^"\n]+"|'[^'\n]+'|[^\s"',{]+)/gi;
const LARGEST_FIGURE = 1e12;

function redactedJson(value: unknown, indent?: number): string {
  const clean = (key: string, item: unknown): unknown =>
    typeof item !== "string" ? item : item !== "" && SECRET_FIELD.test(key) ? REDACTED : redact(item);
  return JSON.stringify(value, clean, indent);
}

/** A settings file in any format. A setting that is named as a secret goes, whatever its value looks like. */
export const redactConfiguration = (text: string): string =>
  redact(text).replace(SECRET_SETTING, (_whole, name: string) => name + REDACTED);

function figure(value: unknown): number | null {
  const number = typeof value === "string" && /^\s*\d+(?:\.\d+)?(?:e-?\d+)?\s*$/i.test(value) ? Number(value) : value;
  return typeof number === "number" && number >= 0 && number < LARGEST_FIGURE ? number : null;
}

function statedUsage(record: unknown, notes: string[]): Partial<Usage> {
  const entries = Object.entries(STATED).map(([field, paths]) => {
    const path = paths.find((each) => (valueAt(record, each) ?? "") !== "");
    const value = path ? figure(valueAt(record, path)) : null;
    if (path && value === null) notes.push(`Left out ${path}, which is not a plain number of 0 or more.`);
    return [field, value];
  });
  return Object.fromEntries(entries);
}

function secondsOf(message: unknown): number {
  const time = valueAt(message, "timestamp") ?? valueAt(message, "extra.timestamp");
  if (typeof time === "number") return time;
  // Date.parse keeps fractions of a second, but would also take a 30th of February.
  return "date" in readDate(time) ? Date.parse(String(time)) / 1000 : Number.NaN;
}

/** Added up from the model's replies. OpenHands repeats a reply on each event that came of it. */
function countedUsage(messages: readonly unknown[]): Partial<Usage> {
  const replies = new Map<unknown, unknown>();
  for (const message of messages) {
    const reply = valueAt(message, "extra.response") ?? valueAt(message, "tool_call_metadata.model_response");
    if (isObject(reply)) replies.set(JSON.stringify([reply.id, reply.created, reply.usage]), reply.usage);
  }
  const sum = (...names: string[]): number | null => {
    const parts = [...replies.values()].flatMap(
      (usage) => names.map((name) => figure(valueAt(usage, name))).find((part) => part !== null) ?? [],
    );
    return parts.length > 0 ? parts.reduce((total, part) => total + part) : null;
  };
  const times = messages.map(secondsOf).filter(Number.isFinite);
  return {
    cost_usd: sum("cost"),
    input_tokens: sum("prompt_tokens", "input_tokens"),
    output_tokens: sum("completion_tokens", "output_tokens"),
    model_calls: replies.size || null,
    duration_seconds: times.length > 1 ? figure((times.at(-1) ?? 0) - (times[0] ?? 0)) : null,
  };
}

/** Without what belongs to one instance or one run, so that repeated runs have the same configuration. */
function settingsOf(record: unknown, isOpenHands: boolean): unknown {
  const mini = valueAt(record, "info.config");
  const openHands = valueAt(record, "metadata");
  if (isObject(mini)) {
    const agent = isObject(mini.agent) ? { ...mini.agent, output_path: undefined } : mini.agent;
    return { ...mini, agent, environment: undefined };
  }
  if (isOpenHands && isObject(openHands)) return { ...openHands, start_time: undefined, eval_output_dir: undefined };
  return valueAt(record, "configuration");
}

function systemOf(record: unknown): System {
  const text = (...paths: string[]): string | null =>
    paths
      .map((path) => valueAt(record, path))
      .find((value): value is string => typeof value === "string" && value.trim() !== "")
      ?.trim() ?? null;
  const mini = text("info.mini_version");
  const openHands = text("metadata.agent_class") ?? (text("metadata.llm.model") && "");
  const settings = settingsOf(record, openHands !== null);
  return {
    agent:
      text("agent") ?? (mini ? `mini-swe-agent ${mini}` : openHands === null ? null : `OpenHands ${openHands}`.trim()),
    model: text(
      "metadata.llm.model",
      "metadata.llm_config.model",
      "info.config.model.model_name",
      "model",
      "model_name_or_path",
    ),
    configuration: isObject(settings) ? redactedJson(settings, 2) : null,
  };
}

/** Holds only the text. Parsed, a submission's trajectories could take twenty times the memory. */
function redactingLater(text: string, notes: string[]): StatedRun["trajectory"] {
  if (Buffer.byteLength(text) <= LIMITS.trajectoryBytes) return () => redactedJson(JSON.parse(text));
  notes.push(`Left out the trajectory, which is over ${megabytes(LIMITS.trajectoryBytes)}.`);
  return null;
}

/** `record` is a prediction's row or a trajectory file. `trajectory` is the part of it to keep as the trajectory. */
export function agentRunOf(record: unknown, trajectory: unknown): StatedRun {
  const notes: string[] = [];
  const messages = messagesOf(trajectory);
  const inner = record === trajectory ? undefined : trajectory;
  return {
    usage: mergeUsage(statedUsage(record, notes), statedUsage(inner, []), countedUsage(messages ?? [])),
    system: mergeSystems([systemOf(record), systemOf(inner)]),
    trajectory: messages?.length ? redactingLater(JSON.stringify(trajectory), notes) : null,
    notes,
  };
}

export function mergeSystems(systems: readonly Partial<System>[]): System {
  const first = (field: keyof System): string | null => systems.find((system) => system[field])?.[field] ?? null;
  return { agent: first("agent"), model: first("model"), configuration: first("configuration") };
}

/** How an agent's work on one instance ended. What could not run is no attempt, and has no ending. */
export const endingSchema = z.enum(["finished", "step_limit", "time_limit", "spending_limit", "crashed"]);

export type Ending = z.infer<typeof endingSchema>;
