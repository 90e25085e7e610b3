import { setTimeout } from "node:timers/promises";
import { CouldNotRun, jsonIfAny, Paused, steadyNow, untilAborted } from "../../engine/base";
import { fetchWhole, reasonOf, type WholeAnswer } from "../../engine/host";
import type { Task } from "../../engine/ports";
import { type LimitAnswer, limitOf } from "../rules/github/limit-wait";
import { errorSchema } from "./schemas";

export type Caller = Pick<Task, "signal" | "log" | "withholdsCredentials">;

async function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  await setTimeout(milliseconds, undefined, { signal }).catch(() => signal.throwIfAborted());
}

/** Runs work one piece at a time. A caller who aborts leaves the line at once. */
function createLine(): <Result>(signal: AbortSignal, work: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return async (signal, work) => {
    signal.throwIfAborted();
    const turn = last.then(() => signal.throwIfAborted()).then(work);
    last = turn.catch(() => {});
    return untilAborted(turn, signal);
  };
}

/** Each has a primary limit of its own. Asking what is left counts against none. */
export type Resource = "core" | "search" | "free";

const LONGEST_WAIT_MS = 90_000;
const MOST_WAITS = 3;
const UNBLOCKED = { core: 0, search: 0, free: 0, secondary: 0 };

export class RateLimits {
  private blockedUntil = { ...UNBLOCKED };
  private strikes = 0;

  constructor(private readonly hasToken: boolean) {}

  endOf(resource: Resource): number {
    return Math.max(this.blockedUntil[resource], this.blockedUntil.secondary);
  }

  forget(): void {
    this.blockedUntil = { ...UNBLOCKED };
  }

  /** Remembers any limit, and says whether the request was turned down for it. */
  note(resource: Resource, answer: LimitAnswer): boolean {
    const limit = limitOf(answer, Date.now(), this.strikes);
    const isRefused = limit !== null && (answer.status === 403 || answer.status === 429);
    this.strikes = isRefused ? this.strikes + 1 : 0;
    if (limit?.kind === "secondary") this.blockedUntil.secondary = steadyNow() + limit.waitMs;
    else if (limit && (isRefused || resource !== "free")) this.blockedUntil[resource] = steadyNow() + limit.waitMs;
    return isRefused;
  }

  /** Waits for a block to end, or throws `Paused`. `refusals` is how often this request has been turned down. */
  async waitOut(resource: Resource, refusals: number, caller: Caller): Promise<void> {
    const until = this.endOf(resource);
    const wait = until - steadyNow();
    if (wait <= 0) return;
    const kind = until === this.blockedUntil.secondary ? "secondary " : resource === "search" ? "search " : "";
    const reached = `GitHub's ${kind}rate limit is reached.`;
    if (wait > LONGEST_WAIT_MS || refusals > MOST_WAITS) {
      const advice = this.hasToken ? "" : " With a GitHub token the limit is much higher.";
      throw new Paused("rate_limit", `${reached}${advice}`, wait);
    }
    caller.log(`${reached} Waiting ${Math.ceil(wait / 1000)} s.\n`);
    while (steadyNow() < until) await sleep(until - steadyNow(), caller.signal);
  }
}

export interface Request {
  accept: string;
  resource: Resource;
  maxBytes: number;
  etag?: string;
}

export interface Reply extends WholeAnswer {
  /** Why GitHub turned it down, fit to show. */
  message: string;
}

/** Gets an answer through rate limits, redirects and passing faults. `address` is a path of the API, or a whole URL. */
export type Send = (address: string, request: Request, caller: Caller) => Promise<Reply>;

/** Later versions no longer give a pull request's `merge_commit_sha`. */
const API_VERSION = "2022-11-28";
/** GitHub itself gives up on a request after ten seconds. The rest is for a large answer on a slow line. */
const TIMEOUT_SECONDS = 60;
const RETRY_DELAYS_MS = [100, 400, 1500];
const REDIRECTS = [301, 302, 307, 308];
const MOST_REDIRECTS = 5;

export function connect(apiUrl: string, token: string | null, limits: RateLimits): Send {
  const base = apiUrl.replace(/\/+$/, "");
  const inTurn = createLine();
  const shown = (text: string): string =>
    (token ? text.replaceAll(token, "[token]") : text).replace(/[\p{Cc}\s]+/gu, " ").slice(0, 300);

  function ownUrl(address: string, from: string | URL): URL {
    const url = URL.canParse(address, from.toString()) ? new URL(address, from) : null;
    if (url?.origin === new URL(base).origin) return url;
    const where = shown(url?.origin ?? "an address that can't be read");
    throw new CouldNotRun("refused", `GitHub pointed to ${where}, which is another server. Check the API's address.`);
  }

  function explain({ status, body }: WholeAnswer): string {
    if (status < 400) return "";
    const error = errorSchema.safeParse(jsonIfAny(body)).data;
    const details = (error?.errors ?? []).flatMap(({ message }) => message ?? []);
    return shown([error?.message ?? `status ${status}`, ...details].join(": "));
  }

  /** Null where a limit is in the way, and an Error where the connection failed. */
  async function attempt(url: URL, request: Request, signal: AbortSignal): Promise<Reply | Error | null> {
    if (limits.endOf(request.resource) > steadyNow()) return null;
    const headers = {
      accept: request.accept,
      "user-agent": "bugsmith",
      "x-github-api-version": API_VERSION,
      ...(token && { authorization: `Bearer ${token}` }),
      ...(request.etag && { "if-none-match": request.etag }),
    };
    try {
      const bounds = { seconds: TIMEOUT_SECONDS, maxBytes: request.maxBytes, signal };
      // The headers may hold the token, so each redirect is checked before it is followed.
      const answer = await fetchWhole(url, { headers, redirect: "manual" }, bounds);
      const reply = { ...answer, message: explain(answer) };
      return limits.note(request.resource, { ...reply, header: (name) => reply.headers.get(name) }) ? null : reply;
    } catch (error) {
      signal.throwIfAborted();
      return new Error(shown(reasonOf(error)));
    }
  }

  async function persist(url: URL, request: Request, caller: Caller): Promise<Reply> {
    const delays = [...RETRY_DELAYS_MS];
    let refusals = 0;
    for (;;) {
      await limits.waitOut(request.resource, refusals, caller);
      const reply = await inTurn(caller.signal, () => attempt(url, request, caller.signal));
      if (reply === null) {
        refusals += 1;
        continue;
      }
      if (!(reply instanceof Error) && reply.status < 500) return reply;
      const delay = delays.shift();
      if (delay === undefined)
        throw new CouldNotRun("network", `Could not get an answer from ${url.host}: ${reply.message}`);
      await sleep(delay, caller.signal);
    }
  }

  return async (address, request, caller) => {
    if (token && !/^[!-~]+$/.test(token))
      throw new CouldNotRun("refused", "The GitHub token has a space or another odd character in it. Copy it again.");
    let url = ownUrl(address.startsWith("/") ? base + address : address, base);
    for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const reply = await persist(url, request, caller);
      const location = reply.headers.get("location");
      if (!REDIRECTS.includes(reply.status) || !location) return reply;
      url = ownUrl(location, url);
    }
    throw new CouldNotRun("refused", "GitHub redirected too many times. Check the API's address.");
  };
}
