import { randomBytes } from "node:crypto";
import { CouldNotRun, hashOf, isObject, messageOf, parseInput } from "../../../engine/base";
import type { Task } from "../../../engine/ports";
import {
  type Called,
  callModel,
  type Dialect,
  encodeIn,
  firstDialect,
  outlast,
  plainerDialect,
  pricesOf,
  type StreamEvent,
  type WireRequest,
  withLimitIn,
} from "../../../platform";
import { type ConnectedModel, type Fault, lacksRoute, PROVIDERS, valueAt, type Wire } from "../../../platform/rules";
import { type Ended, type Limits, limitReached, type Meter } from "../../rules";
import { callsIn, type Fields, type Format } from "../../rules/relay/format";
import { Transcript } from "../../rules/relay/transcript";

export interface AgentRequest {
  format: Format;
  fields: Fields;
  beta?: string;
  /** Takes the events of a reply that is streamed. */
  onEvent(event: StreamEvent): void;
}

/** What is left to send: a whole body, or nothing after a stream. A stream that broke off is cut. */
export type Relayed = { status: number; body: string } | "streamed" | "broken";

/** An agent makes these up anew for each session, so they would make every prompt look different. */
const SESSION_FIELDS = ["metadata", "client_metadata", "prompt_cache_key", "user", "safety_identifier"];
/** These would make a call dearer than the table says. */
const DEARER = { service_tier: undefined, speed: undefined };
const EFFORT_FIELDS = ["reasoning_effort", "reasoning", "thinking", "output_config"];

const faultOfOurs = (kind: Fault["kind"], message: string): Fault => ({
  kind,
  message,
  status: null,
  body: "",
  waitMs: null,
});

/** Sends an agent's requests to its model, in a format that the model speaks, and holds the agent to its limits. */
export class MeteredModel {
  readonly meter: Meter;
  readonly transcript = new Transcript();
  /** The limit that stopped the agent, if one did. */
  limit: Ended | null = null;
  private readonly dialects = new Map<Wire, Dialect>();
  private lastFault: Fault | null = null;
  private wasAnswered = false;
  private brokenInARow = 0;

  constructor(
    readonly model: ConnectedModel,
    private readonly limits: Limits,
    private readonly silenceSeconds: number,
    private readonly task: Task,
  ) {
    this.meter = { steps: 0, input_tokens: 0, output_tokens: 0, cost_usd: pricesOf(model) && 0 };
  }

  private dialectFor({ wire }: Format): Dialect {
    const { wires } = PROVIDERS[this.model.provider];
    return this.dialects.get(wire) ?? firstDialect(wires.find((each) => each === wire) ?? wires[0]);
  }

  /** The model's effort is part of what is being ranked, so it takes the place of the agent's. */
  private async withEffort(dialect: Dialect, body: Fields): Promise<Fields> {
    if (!this.model.effort) return body;
    const { body: ours } = await encodeIn(dialect, this.model, {
      prompt: [{ role: "user", content: [{ type: "text", text: "." }] }],
    });
    const changed = { ...body };
    for (const name of EFFORT_FIELDS.filter((each) => ours[each])) {
      const isMerged = name !== "thinking" && isObject(body[name]);
      changed[name] = isMerged ? { ...(body[name] as Fields), ...(ours[name] as Fields) } : ours[name];
    }
    const budget = Number(valueAt(ours, "thinking.budget_tokens"));
    return budget >= Number(body.max_tokens) ? { ...changed, max_tokens: budget + Number(body.max_tokens) } : changed;
  }

  private async requestIn(dialect: Dialect, { format, fields, beta }: AgentRequest): Promise<WireRequest> {
    const { wire } = dialect;
    if (wire !== format.wire) {
      const options = format.read(parseInput(format.schema, fields));
      return encodeIn(dialect, this.model, { ...options, prompt: this.transcript.withThinking(options.prompt) });
    }
    const counted = wire === "chat" && fields.stream && { stream_options: { include_usage: true } };
    const body = { ...withLimitIn(dialect, fields), ...DEARER, ...(counted || {}), model: this.model.id };
    return { wire, beta, body: await this.withEffort(dialect, body) };
  }

  private async call(request: WireRequest, onEvent?: AgentRequest["onEvent"]): Promise<Called> {
    const { model, task, silenceSeconds, meter } = this;
    const question_key = hashOf(
      Object.entries(request.body).filter(([name, value]) => value !== undefined && !SESSION_FIELDS.includes(name)),
    );
    const called = await callModel(model, request, {
      question_key,
      prompt_version: "agent",
      task,
      silenceSeconds,
      onEvent,
    });
    meter.input_tokens += called.counted.input;
    meter.output_tokens += called.counted.output;
    if (meter.cost_usd !== null) meter.cost_usd += called.counted.usd ?? 0;
    return called;
  }

  private takeStep(): void {
    const { meter, limits } = this;
    this.limit ??= limitReached(meter, limits);
    if (this.limit) throw new Error(this.limit.detail);
    this.task.step(`Step ${meter.steps + 1} of at most ${limits.steps}`, 0.2 + (0.8 * meter.steps) / limits.steps);
    meter.steps++;
  }

  /** Throws a `Refusal` for a request that is the agent's to mend. Any other error ends the attempt. */
  async relay(asked: AgentRequest): Promise<Relayed> {
    const { format, fields } = asked;
    this.takeStep();
    let dialect = this.dialectFor(format);
    const lacked = new Set<Wire>();
    for (let tries = 0; ; ) {
      const request = await this.requestIn(dialect, asked).catch((error: unknown) => {
        this.lastFault = faultOfOurs("request", `The request can't be put to ${this.model.name}: ${messageOf(error)}`);
        throw error;
      });
      const isPassedOn = request.wire === format.wire;
      let hasStreamed = false;
      const passOn = (event: StreamEvent): void => {
        hasStreamed = true;
        asked.onEvent(event);
      };
      const called = await this.call(request, isPassedOn && fields.stream ? passOn : undefined);
      const fault = this.faultIn(called, hasStreamed);
      this.lastFault = fault;
      this.transcript.note(fields, called.completion);
      if (!fault) {
        this.dialects.set(format.wire, dialect);
        this.wasAnswered = true;
        this.brokenInARow = 0;
        return hasStreamed ? "streamed" : this.deliver(called, asked, isPassedOn);
      }
      if (hasStreamed) {
        // Only the agent can ask again now, and that must not cost it a step.
        this.meter.steps--;
        await outlast(fault, ++this.brokenInARow, this.task.signal);
        return "broken";
      }
      // A server that is only said to be compatible may have the agent's own format in place of chat.
      const hasOwn =
        this.model.provider === "compatible" && !isPassedOn && lacksRoute(fault) && !lacked.has(format.wire);
      const plainer = hasOwn ? firstDialect(format.wire) : plainerDialect(dialect, fault, request);
      if (lacksRoute(fault)) lacked.add(dialect.wire);
      if (plainer && !lacked.has(plainer.wire)) dialect = plainer;
      else if (fault.kind === "request" || fault.kind === "too_long") return refusalOf(fault, isPassedOn);
      else await outlast(fault, ++tries, this.task.signal);
    }
  }

  private faultIn({ exchange: { fault }, outcome, error, completion }: Called, hasStreamed: boolean): Fault | null {
    if (outcome === "prompt_cut") throw new CouldNotRun("bad_input", error ?? "");
    // The model is there, so it is something in this request that was not found.
    if (fault) return fault.status === 404 && this.wasAnswered ? { ...fault, kind: "request" } : fault;
    if (!completion) return hasStreamed ? null : faultOfOurs("down", error ?? "");
    const gaveUp =
      ["error", "other"].includes(completion.finish) && !completion.text && callsIn(completion).length === 0;
    return gaveUp ? faultOfOurs("down", "The provider ended the reply before the model had said anything.") : null;
  }

  private deliver(
    { exchange, completion, counted }: Called,
    { format, fields, onEvent }: AgentRequest,
    isPassedOn: boolean,
  ): Relayed {
    if (isPassedOn && !fields.stream && !exchange.fault && !exchange.isStream)
      return { status: 200, body: exchange.body };
    if (!completion) return "broken";
    const reply = {
      ...completion,
      id: randomBytes(12).toString("hex"),
      model: completion.model ?? this.model.id,
      usage: counted,
    };
    const { whole, events } = format.write(reply, parseInput(format.schema, fields));
    if (!fields.stream) return { status: 200, body: JSON.stringify(whole) };
    for (const event of events) onEvent(event);
    return "streamed";
  }

  /**
   * Throws where the agent ended on a provider's error, which is never its score. A conversation that it let grow too
   * long is its own doing, and so is going on without an answer that it could do without.
   */
  requireFairChance(hasFinished: boolean): void {
    const isUnanswered = this.meter.steps > 0 && !this.wasAnswered;
    const fault =
      this.lastFault ?? (isUnanswered ? faultOfOurs("down", "The model had not answered when the agent ended.") : null);
    if (!fault || (fault.kind === "too_long" && this.wasAnswered)) return;
    const isRefusal = fault.kind === "request" || fault.kind === "too_long";
    if (isRefusal && hasFinished && this.wasAnswered) return;
    throw new CouldNotRun(isRefusal ? "refused" : "model_down", fault.message);
  }
}

/** Agents know a conversation that is too long by OpenAI's code or by Anthropic's words, and then shorten it. */
function refusalOf({ kind, status, body, message }: Fault, isPassedOn: boolean): Relayed {
  if (isPassedOn && status !== null && [400, 413, 422].includes(status)) return { status, body };
  const tooLong = { code: "context_length_exceeded", message: `prompt is too long for the context window. ${message}` };
  const error = { type: "invalid_request_error", message, ...(kind === "too_long" && tooLong) };
  return { status: 400, body: JSON.stringify({ type: "error", error }) };
}
