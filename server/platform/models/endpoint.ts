import { createParser, type EventSourceMessage } from "eventsource-parser";
import { HOUR_MS, LIMITS, megabytes } from "../../engine/base";
import { fetch, reasonOf } from "../../engine/host";
import { type ConnectedModel, errorInText, type Fault, faultOf, keyHeaders, retryAfterMs, routeOf } from "../rules";
import type { WireRequest } from "./codec";

export type StreamEvent = Pick<EventSourceMessage, "event" | "data">;

export type Exchange = { fault: Fault } | { fault: null; body: string; isStream: boolean };

/** How each wire format says that its stream is whole. */
const LAST_EVENT = /^\[DONE\]$|"(message_stop|response\.(completed|incomplete)|blockReason)"|"finish_?[rR]eason":\s*"/;

export function urlOf(model: ConnectedModel, { wire }: Pick<WireRequest, "wire">): URL {
  if (wire !== "gemini") return routeOf(model, wire === "chat" ? "chat/completions" : wire);
  return routeOf(model, `models/${encodeURIComponent(model.id)}:streamGenerateContent`, { alt: "sse" });
}

/** Some servers repeat the key in their errors. Local ones are given words such as "none", which a reply may hold too. */
export const withoutKey = (text: string, key: string | null, isError: boolean): string =>
  key && (key.length >= 12 || isError) ? text.replaceAll(key, "[redacted]") : text;

const unanswered = (kind: Fault["kind"], message: string): Exchange => ({
  fault: { kind, status: null, body: "", message, waitMs: null },
});

async function readReply(response: Response, key: string | null, listener: Listener): Promise<Exchange> {
  const { ok, status, headers } = response;
  const failed = (body: string): Exchange => {
    const waitMs = retryAfterMs((name) => headers.get(name));
    return { fault: faultOf(status, withoutKey(body, key, true), waitMs) };
  };
  const isStream = ok && Boolean(headers.get("content-type")?.includes("text/event-stream"));
  const seen = { error: "", isWhole: false };
  const parser = createParser({
    onEvent({ event, data }) {
      if (data.includes('"error"') && errorInText(data)) seen.error ||= data;
      if (seen.error) return;
      seen.isWhole ||= LAST_EVENT.test(data);
      listener.onEvent?.({ event, data: withoutKey(data, key, false) });
    },
  });

  const decoder = new TextDecoder();
  let body = "";
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    listener.onData();
    const text = decoder.decode(chunk, { stream: true });
    body += text;
    if (body.length > LIMITS.modelReplyBytes) {
      return unanswered("request", `The reply is over ${megabytes(LIMITS.modelReplyBytes)}.`);
    }
    if (isStream) parser.feed(text);
    if (seen.error) return failed(seen.error);
  }
  if (isStream) parser.feed("\n\n");
  if (seen.error || !ok || (!isStream && errorInText(body))) return failed(seen.error || body);
  if (isStream && !seen.isWhole) return unanswered("down", "The reply broke off before its end.");
  return { fault: null, isStream, body: withoutKey(isStream ? `${body}\n\n` : body, key, false) };
}

interface Listener {
  onData(): void;
  onEvent?(event: StreamEvent): void;
}

interface Posting extends Pick<Listener, "onEvent"> {
  signal: AbortSignal;
  /** How long the server may say nothing. */
  silenceSeconds: number;
}

/** One request. A reply may take up to an hour, for as long as it keeps coming. */
export async function post(
  model: ConnectedModel,
  request: WireRequest,
  { signal, silenceSeconds, onEvent }: Posting,
): Promise<Exchange> {
  const { wire, body, beta } = request;
  const headers = {
    "content-type": "application/json",
    ...keyHeaders(wire, model.key),
    ...(beta && { "anthropic-beta": beta }),
  };
  let events = 0;
  const count = (event: StreamEvent): void => {
    events++;
    onEvent?.(event);
  };
  const counted = (exchange: Exchange): Exchange =>
    exchange.fault ? { fault: { ...exchange.fault, events } } : exchange;
  const stop = new AbortController();
  const cancel = (): void => stop.abort("It was stopped before the reply came.");
  const silence = setTimeout(() => stop.abort(`No reply came in ${silenceSeconds} s.`), silenceSeconds * 1000);
  const deadline = setTimeout(() => stop.abort("The reply took over an hour."), HOUR_MS);
  signal.addEventListener("abort", cancel);
  if (signal.aborted) cancel();
  try {
    // Prompts go where the settings say, and nowhere else.
    const init = { method: "POST", headers, body: JSON.stringify(body), redirect: "manual" } as const;
    const response = await fetch(urlOf(model, request), { ...init, signal: stop.signal });
    return counted(await readReply(response, model.key, { onEvent: count, onData: () => silence.refresh() }));
  } catch (error) {
    if (stop.signal.aborted) return counted(unanswered("timed_out", stop.signal.reason));
    return counted(unanswered("down", `The endpoint can't be reached: ${reasonOf(error)}.`));
  } finally {
    clearTimeout(silence);
    clearTimeout(deadline);
    signal.removeEventListener("abort", cancel);
    stop.abort();
  }
}
