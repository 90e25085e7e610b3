import { type ConnectedModel, type Fault, type Wire, wantsResponses } from "../rules";
import { type CallOptions, encode, type WireRequest } from "./codec";

/** What one model accepts, learnt from its refusals. */
export interface Dialect {
  wire: Wire;
  structured: boolean;
  /** Whether the limit on a reply goes by its newer name, `max_completion_tokens`. */
  newLimit: boolean;
  /** The most that a reply may be allowed, once more was refused. */
  replyTokens: number | null;
  streamed: boolean;
}

/** Most models allow a reply of the first length, and all of the second. */
const MODEST_REPLIES = [16_384, 4096];

export const firstDialect = (wire: Wire): Dialect => ({
  wire,
  structured: true,
  newLimit: false,
  replyTokens: null,
  streamed: true,
});

export async function encodeIn(dialect: Dialect, model: ConnectedModel, asked: CallOptions): Promise<WireRequest> {
  const request = await encode(model, dialect.wire, {
    ...asked,
    maxOutputTokens: asked.maxOutputTokens && Math.min(asked.maxOutputTokens, dialect.replyTokens ?? Infinity),
    responseFormat: dialect.structured ? asked.responseFormat : undefined,
  });
  const unstreamed = dialect.streamed ? {} : { stream: undefined, stream_options: undefined };
  return { ...request, body: { ...withLimitIn(dialect, request.body), ...unstreamed } };
}

export function withLimitIn({ newLimit }: Dialect, body: WireRequest["body"]): WireRequest["body"] {
  return newLimit && body.max_tokens
    ? { ...body, max_completion_tokens: body.max_tokens, max_tokens: undefined }
    : body;
}

/** Another way to ask after a refusal, or null. Servers don't agree on how to say that they lack structured output. */
export function plainerDialect(dialect: Dialect, fault: Fault, { options }: WireRequest): Dialect | null {
  const { kind, status, body } = fault;
  const isChat = dialect.wire === "chat";
  if (isChat && wantsResponses(fault)) return firstDialect("responses");
  const isAboutRequest =
    (status === 400 || status === 422 || status === 501) && (kind === "request" || kind === "down");
  if (
    isAboutRequest &&
    isChat &&
    !dialect.newLimit &&
    body.includes("max_completion_tokens") &&
    !/too large/.test(body)
  ) {
    return { ...dialect, newLimit: true };
  }
  const namesLimit = /max_?(completion_|output_?|new_)?tokens|in the completion|output tokens|request too large/i.test(
    body,
  );
  const replyTokens = MODEST_REPLIES.find(
    (tokens) => tokens < Math.min(options?.maxOutputTokens ?? 0, dialect.replyTokens ?? Infinity),
  );
  if (namesLimit && (kind === "request" || kind === "too_long") && replyTokens) return { ...dialect, replyTokens };
  const refusesStream = (status === 400 || status === 422) && /\bstream/i.test(body);
  if (options && refusesStream && dialect.streamed && dialect.wire !== "gemini") return { ...dialect, streamed: false };
  const mayLackIt = isAboutRequest || (kind === "down" && /response_format|json_schema/.test(body));
  return options?.responseFormat && mayLackIt ? { ...dialect, structured: false } : null;
}
