import { z } from "zod";
import { dollars, Paused, sha256 } from "../base";

export const messageSchema = z.object({ role: z.enum(["system", "user", "assistant"]), content: z.string() });
export type Message = z.infer<typeof messageSchema>;

export type ModelRole = "judge" | "writer" | "solver";

export const callOutcomeSchema = z.enum([
  "ok",
  "empty",
  "cut_off",
  "malformed",
  "declined",
  "prompt_cut",
  "refused",
  "unreachable",
  "timed_out",
]);
export type CallOutcome = z.infer<typeof callOutcomeSchema>;

export const spendingSchema = z.object({ tokens: z.number(), usd: z.number() });
export type Spending = z.infer<typeof spendingSchema>;

/** A call of a model with no price counts only its tokens. */
export const capSchema = spendingSchema;
export type Cap = z.infer<typeof capSchema>;

/** One request to the endpoint, whatever came of it. */
export const modelCallSchema = z.object({
  question_key: z.string().describe("The same for every call that tries to answer one question"),
  prompt_version: z.string(),
  endpoint: z.string(),
  model_asked: z.string(),
  model: z.string().nullable().describe("As the reply names it. Null where it doesn't"),
  request: z.string(),
  response: z.string().nullable(),
  reply: z.string().nullable().describe("The text of the model's message"),
  outcome: callOutcomeSchema,
  error: z.string().nullable(),
  input_tokens: z.number().nullable(),
  output_tokens: z.number().nullable(),
  cost_usd: z.number().nullable(),
  duration_ms: z.number(),
  counted: spendingSchema.describe("What the caps count: an estimate, where the server gave no usage"),
});
export type ModelCall = z.infer<typeof modelCallSchema>;

export interface TokenUsage {
  input: number;
  /** Thinking counts as output. */
  output: number;
  /** The parts of the input that were read from the provider's cache, and written to it. */
  cached?: number;
  cacheWritten?: number;
  /** A part of that, which costs more. */
  cacheWrittenForAnHour?: number;
}

/** Why no more may be spent, or null while some may. */
export function capReached(scope: "job" | "day", spent: Spending, cap: Cap): Paused | null {
  const inDollars = spent.usd >= cap.usd;
  if (!inDollars && spent.tokens < cap.tokens) return null;
  const amount = inDollars ? dollars(cap.usd) : `${cap.tokens.toLocaleString("en")} tokens`;
  const setting = `BUGSMITH_LLM_${scope.toUpperCase()}_CAP_${inDollars ? "USD" : "TOKENS"}`;
  return scope === "day"
    ? new Paused(
        "day_cap",
        `Today's cap of ${amount} is spent. Work resumes at 00:00 UTC, or once ${setting} is raised.`,
      )
    : new Paused("job_cap", `The cap of ${amount} for one job is spent. It resumes once ${setting} is raised.`);
}

export const NO_MODEL =
  "No model is configured. Connect one on the Settings page, or set BUGSMITH_LLM_BASE_URL and BUGSMITH_LLM_MODEL.";

export interface Prompt {
  /** Such as "issue-judge/v1". */
  version: string;
  /** The instructions, then a line "--- user ---", then the template that carries the data. */
  text: string;
}

/** Some servers read `<|im_start|>` in a message as the start of another turn. */
function withoutTurnMarkers(text: string): string {
  return text.replace(/<(?=[|｜]|(?:start|end)_of_turn>)|\[(?=\/?INST\])/g, "$& ");
}

/**
 * Untrusted text goes only into the user's message, between lines that hold `{{mark}}`. The mark is a hash of that
 * very text, so the text can't hold it and close its own section.
 */
export function renderPrompt({ text, version }: Prompt, data: Readonly<Record<string, string>>): Message[] {
  const [system = "", user = ""] = text.split(/^--- user ---$/m);
  const mark = sha256(JSON.stringify(data)).slice(0, 16);
  const fill = (template: string, values: Readonly<Record<string, string>>): string =>
    template.trim().replace(/\{\{(\w+)\}\}/g, (_placeholder, name: string) => {
      const value = name === "mark" ? mark : values[name];
      if (value === undefined) throw new Error(`The prompt ${version} has no value for {{${name}}}.`);
      return withoutTurnMarkers(value);
    });
  return [
    { role: "system", content: fill(system, {}) },
    { role: "user", content: fill(user, data) },
  ];
}

/** The start and the end of a long text, which is where a report states its problem and its error. */
export function abridge(text: string, length: number): string {
  if (text.length <= length) return text;
  const head = Math.floor(length * 0.75);
  const gap = `\n[… ${text.length - length} characters left out …]\n`;
  return (text.slice(0, head) + gap + text.slice(text.length - (length - head))).toWellFormed();
}
