import { setTimeout as sleep } from "node:timers/promises";
import { type Completion, parseCompletion } from "../../../engine";
import { CouldNotRun, Paused, sha256, steadyNow } from "../../../engine/base";
import type { Task } from "../../../engine/ports";
import { type CallOutcome, costOf, estimateUsage, type ModelSettings } from "../../../engine/task";
import { completionsUrl, type Exchange, failureIn, postCompletion } from "../../../platform";
import { stepsOf, valueAt } from "../../../platform/rules";
import type { Meter } from "../../rules/agents/definition";

const TRIES = 4;
const FIRST_BACK_OFF_MS = 500;
const LONGEST_WAIT_MS = 60_000;
/** Such as a conversation that has grown too long, which is the agent's to deal with. */
const ABOUT_THE_REQUEST = [400, 413, 422];

type Reading = { outcome: CallOutcome; error: string | null; completion: Completion | null };

/** The message of a chat completion, with any calls of tools. */
export const messageIn = (body: string): unknown =>
  valueAt([valueAt(JSON.parse(body), "choices")].flat()[0], "message");

function read(body: string): Reading {
  try {
    return { outcome: "ok", error: null, completion: parseCompletion(body) };
  } catch {
    return { outcome: "malformed", error: "The endpoint's answer is not a chat completion.", completion: null };
  }
}

/** Sends an agent's requests to the configured endpoint. It records each, with who answered, and adds up what they cost. */
export class MeteredModel {
  readonly meter: Meter;

  constructor(
    private readonly settings: ModelSettings,
    private readonly task: Task,
  ) {
    this.meter = { steps: 0, input_tokens: 0, output_tokens: 0, cost_usd: settings.prices && 0 };
  }

  private async call(request: string, signal: AbortSignal): Promise<[Exchange, Reading]> {
    const { settings, task, meter } = this;
    await task.ledger.requireBudget();
    const started = steadyNow();
    const exchange = await postCompletion(settings, request, signal);
    const reading = failureIn(exchange) ?? read(exchange.body ?? "");
    const { outcome, error, completion } = reading;
    const response = exchange.body ?? null;
    const estimate = estimateUsage([{ role: "user", content: request }], response ?? "");
    const usage = completion ? (completion.usage ?? estimate) : { input: 0, output: 0 };
    const usd = costOf(usage, settings.prices);
    const { origin, pathname } = completionsUrl(settings.baseUrl);
    await task.ledger.record({
      request,
      response,
      outcome,
      error,
      question_key: sha256(request),
      prompt_version: "agent",
      endpoint: origin + pathname,
      model_asked: settings.name,
      model: completion?.model ?? null,
      reply: completion && (stepsOf([messageIn(response ?? "")])[0]?.text ?? ""),
      input_tokens: completion?.usage?.input ?? null,
      output_tokens: completion?.usage?.output ?? null,
      cost_usd: costOf(completion?.usage ?? null, settings.prices),
      counted: { tokens: usage.input + usage.output, usd: usd ?? 0 },
      duration_ms: steadyNow() - started,
    });
    meter.input_tokens += usage.input;
    meter.output_tokens += usage.output;
    if (meter.cost_usd !== null) meter.cost_usd += usd ?? 0;
    return [exchange, reading];
  }

  /** Throws `CouldNotRun` when the endpoint fails, so that its fault is never scored as the agent's. */
  async complete(fields: object, signal: AbortSignal): Promise<{ status: number; body: string }> {
    const request = JSON.stringify({ ...fields, model: this.settings.name });
    this.meter.steps++;
    for (let tries = 1; ; tries++) {
      const [exchange, { outcome, error }] = await this.call(request, signal);
      if (exchange.status !== null && (outcome === "ok" || ABOUT_THE_REQUEST.includes(exchange.status)))
        return exchange;
      if (outcome === "refused") throw new CouldNotRun("refused", error ?? "");
      const asked = exchange.retryAfterMs;
      if (tries >= TRIES && exchange.status === 429) {
        throw new Paused("rate_limit", `${error} It starts again by itself.`, asked ?? LONGEST_WAIT_MS);
      }
      if (tries >= TRIES) throw new CouldNotRun("model_down", error ?? "");
      await sleep(Math.min(asked ?? FIRST_BACK_OFF_MS * 2 ** (tries - 1), LONGEST_WAIT_MS), undefined, { signal });
    }
  }
}
