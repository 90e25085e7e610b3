import { LIMITS, megabytes } from "../../domain/limits";
import type { ModelSettings } from "../../domain/model";
import { retryAfterMs } from "../../domain/retry-after";
import { fetchWhole, reasonOf, TimedOut } from "../http";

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
export async function post(settings: ModelSettings, request: string, stop: AbortSignal): Promise<Exchange> {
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
