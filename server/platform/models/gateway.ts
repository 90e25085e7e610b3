import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { CouldNotRun, hashOf, Paused, steadyNow } from "../../engine/base";
import type { Answer, Model, Question, Task } from "../../engine/ports";
import { costOf, estimateUsage, type Message, type ModelSettings, NO_MODEL, type Spending } from "../../engine/task";
import {
  completionsUrl,
  type Exchange,
  FIRST_DIALECT,
  failureIn,
  plainerDialect,
  postCompletion,
  type Reading,
  read,
  requestIn,
  valueIn,
} from "./endpoint";

const TRIES_TO_REACH = 4;
const TRIES_FOR_A_GOOD_REPLY = 2;
const FIRST_BACK_OFF_MS = 500;
const LONGEST_WAIT_MS = 60_000;
/** After this many questions in a row that reached nobody, each gets one try, so that a long queue fails quickly. */
const SILENCES_UNTIL_DOWN = 3;

/** A request that timed out may still be billed. One that was refused is not. */
function countedFor(
  { outcome, completion }: Reading<unknown>,
  messages: readonly Message[],
  { prices }: ModelSettings,
): Spending {
  if (outcome === "refused" || outcome === "unreachable") return { tokens: 0, usd: 0 };
  const usage = completion?.usage ?? estimateUsage(messages, completion?.text ?? "");
  return { tokens: usage.input + usage.output, usd: costOf(usage, prices) ?? 0 };
}

/** The schema is also stated in words, for servers that ignore or refuse `response_format`. */
function withSchema(messages: readonly Message[], schema: object): Message[] {
  const demand = `\n\nReply with one JSON object and nothing else. Its JSON Schema:\n${JSON.stringify(schema)}`;
  return messages.map((message, index) => (index === 0 ? { ...message, content: message.content + demand } : message));
}

function withCorrection(messages: readonly Message[], { completion, outcome, error }: Reading<unknown>): Message[] {
  if (outcome !== "malformed" || !completion) return [...messages];
  return [
    ...messages,
    { role: "assistant", content: completion.text },
    { role: "user", content: `${error} Reply again, with the JSON object alone.` },
  ];
}

function backOffMs(exchange: Exchange, reading: Reading<unknown>, tries: number): number {
  const asked = exchange.retryAfterMs;
  const isLimited = exchange.status === 429;
  if (isLimited && (tries >= TRIES_TO_REACH || (asked ?? 0) > LONGEST_WAIT_MS)) {
    throw new Paused("rate_limit", `${reading.error} Work resumes by itself.`, Math.max(asked ?? 0, LONGEST_WAIT_MS));
  }
  return Math.min(asked ?? FIRST_BACK_OFF_MS * 2 ** (tries - 1) * (1 + Math.random() / 4), LONGEST_WAIT_MS);
}

/** Such as one that is too long. Other prompts may still be answered. */
const isAboutPrompt = ({ status }: Exchange): boolean => status === 400 || status === 413 || status === 422;

/** Any OpenAI-compatible chat-completions endpoint. */
export class Gateway implements Model {
  private dialect = FIRST_DIALECT;
  private silences = 0;

  constructor(private readonly settings: ModelSettings | null) {}

  async ask<Shape, Value>(question: Question<Shape, Value>, task: Omit<Task, "step">): Promise<Answer<Value>> {
    const { settings } = this;
    if (!settings) throw new Paused("no_model", NO_MODEL);
    const { $schema: _draft, ...schema } = z.toJSONSchema(question.schema);
    let messages = withSchema(question.messages, schema);
    const { origin, pathname } = completionsUrl(settings.baseUrl);
    const endpoint = origin + pathname;
    const question_key = hashOf([endpoint, settings.name, messages, question.repeat ?? 0]);
    const earlier = await task.ledger.recall(question_key);
    if (earlier) return { value: valueIn(earlier.reply, question), call_id: earlier.id, model: earlier.model };

    let { dialect } = this;
    const failures = { toReach: 0, badReplies: 0 };
    for (;;) {
      await task.ledger.requireBudget();
      const request = requestIn(dialect, settings, messages, schema);
      const started = steadyNow();
      const exchange = await postCompletion(settings, request, task.signal);
      const reading = failureIn(exchange) ?? read(exchange.body ?? "", question);
      const { completion, outcome, error } = reading;
      const usage = completion?.usage ?? null;
      const call_id = await task.ledger.record({
        question_key,
        prompt_version: question.promptVersion,
        endpoint,
        model_asked: settings.name,
        model: completion?.model ?? null,
        request,
        response: exchange.body ?? null,
        reply: completion?.text ?? null,
        outcome,
        error,
        input_tokens: usage?.input ?? null,
        output_tokens: usage?.output ?? null,
        cost_usd: costOf(usage, settings.prices),
        counted: countedFor(reading, messages, settings),
        duration_ms: steadyNow() - started,
      });
      task.log(`Model call ${call_id}: ${error ?? "answered."}\n`);
      task.signal.throwIfAborted();

      if (completion) {
        // Kept only now, so that a refusal for another reason, such as a long prompt, teaches nothing.
        this.dialect = dialect;
        this.silences = 0;
      }
      if (reading.outcome === "ok") return { value: reading.value, call_id, model: completion?.model ?? settings.name };

      const plainer =
        exchange.status && exchange.status >= 400 && plainerDialect(dialect, exchange.status, exchange.body);
      if (plainer) dialect = plainer;
      else if (outcome === "refused")
        throw new CouldNotRun(isAboutPrompt(exchange) ? "bad_input" : "refused", reading.error);
      else if (outcome === "unreachable" || outcome === "timed_out") {
        const wait = backOffMs(exchange, reading, ++failures.toReach);
        const isDown = this.silences >= SILENCES_UNTIL_DOWN && exchange.status !== 429;
        if (isDown || failures.toReach >= (outcome === "timed_out" ? 2 : TRIES_TO_REACH)) {
          this.silences++;
          throw new CouldNotRun("model_down", reading.error);
        }
        await sleep(wait, undefined, { signal: task.signal });
      } else if (++failures.badReplies < TRIES_FOR_A_GOOD_REPLY) messages = withCorrection(messages, reading);
      else throw new CouldNotRun("bad_reply", reading.error);
    }
  }
}
