import { setTimeout as sleep } from "node:timers/promises";
import { CouldNotRun, clip, firstLine, messageOf, Paused, steadyNow } from "../../engine/base";
import type { Task } from "../../engine/ports";
import type { CallOutcome, TokenUsage } from "../../engine/task";
import { type ConnectedModel, conversationIn, type Fault, stepsOf, wasCutDown, withoutQuery } from "../rules";
import { type Completion, decode, type WireRequest } from "./codec";
import { type Exchange, post, type StreamEvent, urlOf } from "./endpoint";
import { costOf } from "./prices";

export interface Verdict {
  outcome: CallOutcome;
  error: string | null;
}

export interface Called extends Verdict {
  id: number;
  exchange: Exchange;
  completion: Completion | null;
  /** With an estimate, where the server gave no usage. */
  counted: TokenUsage & { usd: number | null };
}

interface Calling {
  question_key: string;
  prompt_version: string;
  task: Pick<Task, "ledger" | "signal">;
  silenceSeconds: number;
  onEvent?(event: StreamEvent): void;
  /** Says whether a reply that could be read is of use. */
  judge?(completion: Completion): Verdict;
}

const OUTCOMES: Record<Fault["kind"], CallOutcome> = {
  account: "refused",
  request: "refused",
  too_long: "refused",
  limited: "unreachable",
  down: "unreachable",
  timed_out: "timed_out",
};

const CHARACTERS_A_TOKEN = 4;

function replyOf({ parts, text }: Completion): string {
  const calls = parts.flatMap((part) => (part.type === "tool-call" ? `${part.toolName}(${part.input})` : []));
  return [text, ...calls].filter(Boolean).join("\n\n");
}

async function read(
  model: ConnectedModel,
  request: WireRequest,
  exchange: Exchange,
  judge: Calling["judge"],
): Promise<Verdict & Pick<Called, "completion">> {
  if (exchange.fault)
    return { completion: null, outcome: OUTCOMES[exchange.fault.kind], error: exchange.fault.message };
  let completion: Completion;
  try {
    completion = await decode(model, request, exchange);
  } catch (error) {
    const why = clip(firstLine(messageOf(error)), 200).replace(/\.$/, "");
    return { completion: null, outcome: "malformed", error: `The endpoint's answer is not a model's reply: ${why}.` };
  }
  const tokens = completion.usage?.input ?? 0;
  // The providers themselves refuse a prompt that is too long.
  const prompt = model.provider === "compatible" ? stepsOf(conversationIn(request.body)) : [];
  if (wasCutDown(prompt.map(({ text }) => text).join(" "), tokens)) {
    const error = `The server read only ${tokens.toLocaleString("en")} tokens of a longer prompt. Give the model a larger context window, which in Ollama is OLLAMA_CONTEXT_LENGTH.`;
    return { completion, outcome: "prompt_cut", error };
  }
  return { completion, ...(judge?.(completion) ?? { outcome: "ok", error: null }) };
}

/** Makes one request within the caps, and stores it, whatever comes of it. */
export async function callModel(model: ConnectedModel, request: WireRequest, calling: Calling): Promise<Called> {
  const { question_key, prompt_version, task, judge } = calling;
  await task.ledger.requireBudget();
  const started = steadyNow();
  const exchange = await post(model, request, { ...calling, signal: task.signal });
  const { completion, outcome, error } = await read(model, request, exchange, judge);

  const sent = JSON.stringify(request.body);
  const reply = completion && replyOf(completion);
  const stated = completion?.usage;
  // A request that timed out or broke off may still be billed. One that was refused is not.
  const isBilled = !exchange.fault || exchange.fault.kind === "timed_out" || Boolean(exchange.fault.events);
  const estimate = (text: string | null): number =>
    Math.ceil((isBilled && text ? text.length : 0) / CHARACTERS_A_TOKEN);
  const usage = stated ?? { input: estimate(sent), output: exchange.fault?.events ?? estimate(reply) };
  const usd = costOf(model, usage);
  // A stream is a hundred times as long as what it says.
  const answered = exchange.fault?.body ?? (exchange.fault === null ? exchange.body : "");
  const isStream = exchange.fault === null && exchange.isStream;
  const id = await task.ledger.record({
    question_key,
    prompt_version,
    endpoint: withoutQuery(urlOf(model, request).href),
    model_asked: model.name,
    model: completion?.model ?? null,
    request: sent,
    response: (isStream && completion ? JSON.stringify(completion) : answered) || null,
    reply,
    outcome,
    error,
    input_tokens: stated?.input ?? null,
    output_tokens: stated?.output ?? null,
    cost_usd: stated ? usd : null,
    counted: { tokens: usage.input + usage.output, usd: usd ?? 0 },
    duration_ms: steadyNow() - started,
  });
  return { id, exchange, completion, outcome, error, counted: { ...usage, usd } };
}

export const TRIES_TO_REACH = 4;
const FIRST_BACK_OFF_MS = 500;
const LONGEST_WAIT_MS = 60_000;
const ACCOUNT_WAIT_MS = 5 * 60_000;

/** Waits before another try at a call that has failed so many times, or throws where no other is worth making. */
export async function outlast(fault: Fault, tries: number, signal: AbortSignal, most = TRIES_TO_REACH): Promise<void> {
  const { kind, status, message, waitMs } = fault;
  const isLast = tries >= Math.min(most, kind === "timed_out" ? 2 : most);
  if (kind === "request" || kind === "too_long") throw new CouldNotRun("bad_input", message);
  if (kind === "limited" && (tries >= TRIES_TO_REACH || (waitMs ?? 0) > LONGEST_WAIT_MS)) {
    throw new Paused("rate_limit", `${message} Work resumes by itself.`, Math.max(waitMs ?? 0, LONGEST_WAIT_MS));
  }
  // An error inside an answer of 200 comes from a proxy, which is up while the provider behind it is not.
  if (kind === "account" || (kind === "down" && isLast && status === 200)) {
    const advice = "Check the model's key, name, address and credit. It is tried again every five minutes.";
    throw new Paused("provider", `${message} ${advice}`, ACCOUNT_WAIT_MS);
  }
  if (kind !== "limited" && isLast) throw new CouldNotRun("model_down", message);
  const backOff = FIRST_BACK_OFF_MS * 2 ** (tries - 1) * (1 + Math.random() / 4);
  await sleep(Math.min(waitMs ?? backOff, LONGEST_WAIT_MS), undefined, { signal });
}
