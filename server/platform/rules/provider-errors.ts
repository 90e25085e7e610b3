import { clip, orElse, squeezeSpaces } from "../../engine/base";
import { valueAt } from "./trajectory";

/**
 * Whose trouble a failed call is. With `account`, no request would be answered until a person acts. With `request` and
 * `too_long`, others still may be. The rest pass by themselves.
 */
export type FaultKind = "account" | "request" | "too_long" | "limited" | "down" | "timed_out";

export interface Fault {
  kind: FaultKind;
  /** Null where no answer came. */
  status: number | null;
  /** The provider's own words. */
  body: string;
  message: string;
  waitMs: number | null;
  /** How many events of a stream had come, each of about one token. */
  events?: number;
}

const ABOUT_THE_ACCOUNT = new RegExp(
  [
    "insufficient[_ ](quota|credits?|balance|funds)|credit balance|billing_(hard_limit|not_active|error)|enable billing",
    "usage limits?|spend(ing)? (limit|cap)|api[_ -]?key.{0,20}(invalid|not valid|expired)|(invalid|incorrect).{0,5}api[_ -]?key",
    "authentication_error|permission_error|account_deactivated|organization (has been|must be)|location is not supported",
    "model_not_found|not a valid model",
  ].join("|"),
  "i",
);
const TOO_LONG =
  /context[_ ](length|window|size)|prompt is too long|input token count|maximum context|too many tokens|request_too_large/i;
/** One request takes more than the account may use in a minute, so waiting would never help. */
const OVER_ANY_MINUTE = /request too large/i;
const FLAGGED = /moderation|flagged/i;

/** The statuses of the errors that providers name inside an answer of 200. */
const NAMED_STATUSES: readonly [RegExp, number][] = [
  [/rate_limit|RESOURCE_EXHAUSTED/, 429],
  [/overloaded_error|api_error|server_error/, 500],
  [/invalid_request_error|invalid_prompt|context_length/, 400],
];

/** The error in a body, or in one event of a stream. */
export function errorIn(value: unknown): unknown {
  const [record] = [value].flat();
  const [choice] = [valueAt(record, "choices")].flat();
  const isError = valueAt(record, "type") === "error" || valueAt(record, "object") === "error";
  const found = valueAt(record, "error") || valueAt(record, "response.error") || valueAt(choice, "error");
  return found || (isError ? record : undefined);
}

export const errorInText = (body: string): unknown => orElse(() => errorIn(JSON.parse(body)), undefined);

function kindOf(status: number | null, body: string): FaultKind {
  if (ABOUT_THE_ACCOUNT.test(body) || status === null) return "account";
  if (status === 429) return OVER_ANY_MINUTE.test(body) ? "request" : "limited";
  if (status >= 500 || status === 408 || status === 409) return "down";
  if (status === 413 || TOO_LONG.test(body)) return "too_long";
  return status === 400 || status === 422 || (status === 403 && FLAGGED.test(body)) ? "request" : "account";
}

/** Some servers repeat the request in their error, and a prompt may well speak of keys and limits. */
function ownWords(error: unknown, body: string): string {
  const fields = ["code", "type", "status", "message"].map((name) => valueAt(error, name));
  return (error ? [error, ...fields] : [body.replace(/"input":.*/s, "")])
    .map((each) => (typeof each === "string" ? each.slice(0, 300) : ""))
    .join(" ");
}

/** Reads an answer with an error's status, or an error that came in an answer of 200. */
export function faultOf(status: number, body: string, waitMs: number | null): Fault {
  const error = errorInText(body);
  const said = [error, valueAt(error, "message")].find((each) => typeof each === "string") ?? body;
  const code = Number(valueAt(error, "code"));
  const named = code >= 400 && code < 600 ? code : (NAMED_STATUSES.find(([name]) => name.test(body))?.[1] ?? null);
  const complaint = clip(squeezeSpaces(said.slice(0, 2000)), 400).replace(/\.$/, "") || "no reason given";
  // Gemini says how long to wait in the body.
  const delay = /"retryDelay":\s*"([\d.]{1,8})s"/.exec(body)?.[1];
  return {
    kind: kindOf(status < 300 ? named : status, ownWords(error, body)),
    status,
    body,
    message: `The endpoint answered ${status}: ${complaint}.`,
    waitMs: waitMs ?? (delay ? Number(delay) * 1000 : null),
  };
}

/** Whether the provider says that this model, or its tools, are only to be had through Responses. */
export const wantsResponses = ({ body }: Fault): boolean => /v1\/responses|responses api|not a chat model/i.test(body);

export const lacksRoute = ({ status, body }: Fault): boolean =>
  (status === 404 || status === 405) && !/\bmodel/i.test(body);

const SMALLEST_WINDOW = 2048;
/** No tokeniser gets more of English or code into a token. */
const MOST_CHARACTERS_A_TOKEN = 5.5;

/**
 * Some servers cut a prompt down to their window and say nothing. They then count a window's worth of tokens, which is
 * about a power of two, for a text that can't have been so short.
 */
export function wasCutDown(prompt: string, tokens: number): boolean {
  const window = 2 ** Math.round(Math.log2(tokens));
  const least = window > SMALLEST_WINDOW ? window * 0.97 : window - 8;
  const fillsIt = window >= SMALLEST_WINDOW && tokens >= least && tokens <= window + 8;
  return fillsIt && prompt.replace(/([^\p{L}\p{N}])\1+/gu, "$1").length > tokens * MOST_CHARACTERS_A_TOKEN;
}
