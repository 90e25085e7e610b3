import { type Completion, complaintOf, objectIn, parseCompletion } from "../../engine";
import { clip, parseInput, Refusal } from "../../engine/base";
import type { Question } from "../../engine/ports";
import type { CallOutcome } from "../../engine/task";
import type { Exchange } from "./endpoint";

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
