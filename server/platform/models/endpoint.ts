import { type Completion, complaintOf, objectIn, parseCompletion } from "../../engine";
import { clip, LIMITS, megabytes, parseInput, Refusal } from "../../engine/base";
import { fetchWhole, reasonOf, TimedOut } from "../../engine/host";
import type { Question } from "../../engine/ports";
import type { CallOutcome, Message, ModelSettings } from "../../engine/task";
import { retryAfterMs } from "../rules/retry-after";

/** What one endpoint accepts, learnt from its refusals. */
export interface Dialect {
  structured: boolean;
  limitField: "max_tokens" | "max_completion_tokens";
}

export const FIRST_DIALECT: Dialect = { structured: true, limitField: "max_tokens" };

export function requestIn(
  { structured, limitField }: Dialect,
  settings: ModelSettings,
  messages: readonly Message[],
  schema: object,
): string {
  const format = { type: "json_schema", json_schema: { name: "reply", strict: true, schema } };
  return JSON.stringify({
    model: settings.name,
    messages,
    [limitField]: settings.replyTokens,
    ...(structured && { response_format: format }),
  });
}

/** Another way to ask after a refusal, or null. Servers don't agree on how to say that they lack structured output. */
export function plainerDialect(dialect: Dialect, status: number, body: string): Dialect | null {
  const isAboutRequest = status === 400 || status === 422 || status === 501;
  if (isAboutRequest && dialect.limitField === "max_tokens" && body.includes("max_completion_tokens")) {
    return { ...dialect, limitField: "max_completion_tokens" };
  }
  const mayLackIt = isAboutRequest || /response_format|json_schema/.test(body);
  return dialect.structured && mayLackIt ? { ...dialect, structured: false } : null;
}

export type Exchange =
  | { status: number; body: string; retryAfterMs: number | null }
  | {
      status: null;
      body?: undefined;
      retryAfterMs?: undefined;
      trouble: "unreachable" | "timed_out" | "malformed";
      error: string;
    };

export function completionsUrl(baseUrl: string): URL {
  const url = new URL(baseUrl);
  url.pathname = `${url.pathname.replace(/(\/chat\/completions)?\/*$/, "")}/chat/completions`;
  return url;
}

/** One request. The key is taken out of whatever comes back, since some servers repeat it in their errors. */
export async function postCompletion(settings: ModelSettings, request: string, stop: AbortSignal): Promise<Exchange> {
  const { apiKey, timeoutSeconds } = settings;
  const headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  try {
    const response = await fetchWhole(
      completionsUrl(settings.baseUrl),
      // Prompts go where the settings say, and nowhere else.
      { method: "POST", headers, body: request, redirect: "manual" },
      { seconds: timeoutSeconds, maxBytes: LIMITS.modelReplyBytes, signal: stop },
    );
    const body = response.body?.toString("utf8");
    if (body === undefined) {
      return { status: null, trouble: "malformed", error: `The reply is over ${megabytes(LIMITS.modelReplyBytes)}.` };
    }
    return {
      status: response.status,
      // Local servers are given words such as "none" for a key, which a reply may hold too.
      body: apiKey && (apiKey.length >= 12 || !response.ok) ? body.replaceAll(apiKey, "[redacted]") : body,
      retryAfterMs: retryAfterMs((name) => response.headers.get(name)),
    };
  } catch (error) {
    if (stop.aborted) return { status: null, trouble: "timed_out", error: "It was stopped before the reply came." };
    if (error instanceof TimedOut)
      return { status: null, trouble: "timed_out", error: `No reply came in ${timeoutSeconds} s.` };
    return { status: null, trouble: "unreachable", error: `The endpoint can't be reached: ${reasonOf(error)}.` };
  }
}

export type Reading<Value> = { completion: Completion | null } & (
  | { outcome: "ok"; value: Value; error: null }
  | { outcome: Exclude<CallOutcome, "ok">; error: string }
);

const ADVICE: Readonly<Record<number, string>> = {
  401: " Check BUGSMITH_LLM_API_KEY.",
  403: " Check BUGSMITH_LLM_API_KEY.",
  404: " Check BUGSMITH_LLM_MODEL, and BUGSMITH_LLM_BASE_URL, which often ends in /v1.",
};

export function valueIn<Shape, Value>(reply: string, question: Question<Shape, Value>): Value {
  return question.accept(parseInput(question.schema, objectIn(reply)));
}

/** What an exchange with no answer, or with an error's status, comes to. Null for any other. */
export function failureIn(exchange: Exchange): Reading<never> | null {
  if (exchange.status === null) return { completion: null, outcome: exchange.trouble, error: exchange.error };
  const { status, body } = exchange;
  if (status < 300) return null;
  const mayPass = status >= 500 || status === 408 || (status === 429 && !body.includes("insufficient_quota"));
  const error = `The endpoint answered ${status}: ${complaintOf(body).replace(/\.$/, "") || "no reason given"}.`;
  return { completion: null, outcome: mayPass ? "unreachable" : "refused", error: error + (ADVICE[status] ?? "") };
}

/** Only a whole reply that fits the schema and passes the question's check is "ok". */
export function read<Shape, Value>(body: string, question: Question<Shape, Value>): Reading<Value> {
  let completion: Completion | null = null;
  try {
    completion = body.trim() === "" ? null : parseCompletion(body);
    if (completion?.isCutOff) {
      const error = "The reply was cut off. If the model needs more room, raise BUGSMITH_LLM_REPLY_TOKENS.";
      return { completion, outcome: "cut_off", error };
    }
    if (!completion?.text.trim()) return { completion, outcome: "empty", error: "The reply was empty." };
    return { completion, outcome: "ok", value: valueIn(completion.text, question), error: null };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const what = completion ? "The reply can't be used" : "The endpoint's answer is not a chat completion";
    return { completion, outcome: "malformed", error: `${what}: ${clip(error.message, 500).replace(/\.$/, "")}.` };
  }
}
