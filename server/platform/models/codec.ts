import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
  LanguageModelV3StreamPart,
  LanguageModelV3Usage,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import { messageOf, Refusal } from "../../engine/base";
import type { TokenUsage } from "../../engine/task";
import { type ConnectedModel, valueAt, type Wire } from "../rules";

// The AI SDK's clients write each request and read each reply. They are given a `fetch` that sends nothing, because
// `endpoint.ts` sends all calls, an agent's own too, within one set of limits.

export type CallOptions = LanguageModelV3CallOptions;
export type Part = Extract<LanguageModelV3Content, { type: "text" | "reasoning" | "tool-call" }>;

export interface WireRequest {
  wire: Wire;
  body: Record<string, unknown>;
  /** The features of Anthropic's that it asks for. */
  beta?: string;
  /** What it was written from, which says how its reply is to be read. */
  options?: CallOptions;
}

export interface Completion {
  model: string | null;
  parts: Part[];
  text: string;
  finish: LanguageModelV3GenerateResult["finishReason"]["unified"];
  usage: TokenUsage | null;
}

type Fetch = typeof globalThis.fetch;

async function clientFor(wire: Wire, id: string, fetch: Fetch): Promise<LanguageModelV3> {
  // With these given, no client looks for its own variables.
  const settings = { fetch, apiKey: "unused", baseURL: "http://unused" };
  if (wire === "responses") return (await import("@ai-sdk/openai")).createOpenAI(settings).responses(id);
  if (wire === "messages") return (await import("@ai-sdk/anthropic")).createAnthropic(settings)(id);
  if (wire === "gemini") return (await import("@ai-sdk/google")).createGoogleGenerativeAI(settings)(id);
  const chat = { ...settings, name: "chat", includeUsage: true, supportsStructuredOutputs: true };
  return (await import("@ai-sdk/openai-compatible")).createOpenAICompatible(chat)(id);
}

const THINKING_TOKENS = { low: 2048, medium: 8192, high: 24_576 };
/** These take a number of tokens to think with, where later models take an effort. */
const THINKS_BY_BUDGET = /^(claude-(3|\w+-4(-[0-5])?(-\d{8})?$)|gemini-2\.5)/;

function optionsFor({ id, effort }: ConnectedModel): SharedV3ProviderOptions {
  // Without this, OpenAI keeps every prompt and reply.
  const openai = { store: false };
  if (!effort) return { openai };
  const budget = THINKS_BY_BUDGET.test(id) && THINKING_TOKENS[effort];
  return {
    chat: { reasoningEffort: effort },
    openai: { ...openai, reasoningEffort: effort, forceReasoning: true },
    anthropic: budget
      ? { thinking: { type: "enabled", budgetTokens: budget } }
      : { thinking: { type: "adaptive" }, effort },
    google: { thinkingConfig: budget ? { thinkingBudget: budget } : { thinkingLevel: effort } },
  };
}

/** Anthropic caches only up to a mark. The instructions get one, and so does a conversation that is likely to go on. */
function markedForCache({ prompt, tools }: CallOptions): CallOptions["prompt"] {
  const goesOn = Boolean(tools?.length) || prompt.some(({ role }) => role === "assistant");
  const mark = { providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } } };
  const isMarked = (place: number): boolean =>
    (place === 0 && prompt[0]?.role === "system") || (goesOn && place === prompt.length - 1);
  return prompt.map((message, place) => (isMarked(place) ? { ...message, ...mark } : message));
}

/** The request, in this wire format, for a streamed reply. */
export async function encode(model: ConnectedModel, wire: Wire, asked: CallOptions): Promise<WireRequest> {
  const options = { ...asked, prompt: markedForCache(asked), providerOptions: optionsFor(model) };
  let written: RequestInit | undefined;
  const client = await clientFor(wire, model.id, async (_url, init) => {
    written = init;
    throw new Error("It is only written.");
  });
  const error = await client.doStream(options).then(null, (thrown: unknown) => thrown);
  if (!written) throw new Refusal("bad_input", `It can't be put to ${model.name}: ${messageOf(error)}`);
  const beta = new Headers(written.headers).get("anthropic-beta") ?? undefined;
  return { wire, body: JSON.parse(String(written.body)), beta, options };
}

function usageOf({ inputTokens, outputTokens, raw }: LanguageModelV3Usage): TokenUsage | null {
  const { total: input, cacheRead = 0, cacheWrite = 0 } = inputTokens;
  if (!input || outputTokens.total === undefined) return null;
  // Some servers leave thinking out of the reply's tokens, and count it only in the total.
  const rest = Number(valueAt(raw, "total_tokens")) - input || 0;
  const cached = Math.min(cacheRead || Number(valueAt(raw, "prompt_cache_hit_tokens")) || 0, input);
  const forAnHour = Math.min(Number(valueAt(raw, "cache_creation.ephemeral_1h_input_tokens")), cacheWrite);
  const output = Math.max(outputTokens.total, rest, 0);
  return {
    input: Math.round(input),
    output: Math.round(output),
    cached,
    cacheWritten: cacheWrite,
    ...(forAnHour > 0 && { cacheWrittenForAnHour: forAnHour }),
  };
}

type Gathered = Pick<LanguageModelV3GenerateResult, "content" | "finishReason" | "usage" | "response">;

async function gather(stream: AsyncIterable<LanguageModelV3StreamPart>): Promise<Gathered> {
  const content: Part[] = [];
  const open = new Map<string, Exclude<Part, { type: "tool-call" }>>();
  let modelId: string | undefined;
  for await (const event of stream) {
    if (event.type === "response-metadata") modelId ??= event.modelId;
    if (event.type === "tool-call") content.push(event);
    if (event.type === "finish") return { ...event, content, response: { modelId } };
    const [, type, edge] = /^(text|reasoning)-(start|delta|end)$/.exec(event.type) ?? [];
    if (!(type === "text" || type === "reasoning") || !("id" in event)) continue;
    const key = `${type} ${event.id}`;
    const part: Exclude<Part, { type: "tool-call" }> = (edge !== "start" && open.get(key)) || { type, text: "" };
    if (part !== open.get(key)) content.push(part);
    open.set(key, part);
    if ("delta" in event) part.text += event.delta;
    if ("providerMetadata" in event) part.providerMetadata = event.providerMetadata ?? part.providerMetadata;
  }
  throw new Error("its stream has no end");
}

/** Reads a reply, whether or not it was streamed: many servers ignore that they were asked to. */
export async function decode(
  { id }: ConnectedModel,
  { wire, options = { prompt: [{ role: "user", content: [{ type: "text", text: "" }] }] } }: WireRequest,
  { body, isStream }: { body: string; isStream: boolean },
): Promise<Completion> {
  // Gemini's client asks again for a reply that says it goes on, and would be given the same one for ever.
  const replies = [new Response(body)];
  const client = await clientFor(wire, id, async () => replies.pop() ?? Promise.reject(new Error("it is only a part")));
  const { content, finishReason, usage, response } = isStream
    ? await gather((await client.doStream(options)).stream as ReadableStream & AsyncIterable<never>)
    : await client.doGenerate(options);
  const parts = content.filter((part): part is Part => ["text", "reasoning", "tool-call"].includes(part.type));
  const isDeclined = /"(blockReason"|type":\s*"(response\.)?refusal)/.test(body);
  return {
    model: response?.modelId?.slice(0, 200) || /"modelVersion":\s*"([^"]{1,200})"/.exec(body)?.[1] || null,
    parts,
    text: parts.map((part) => (part.type === "text" ? part.text : "")).join(""),
    finish: isDeclined ? "content-filter" : finishReason.unified,
    usage: usageOf(usage),
  };
}
