import { setTimeout as sleep } from "node:timers/promises";
import { CouldNotRun, clip, messageOf, Refusal } from "../../../engine/base";
import { fetch } from "../../../engine/host";
import type { ServerLink } from "../../ports/server-link";
import { CALLS, type CallAnswer, type CallName, type CallRequest, WORKER_API } from "../../rules/workers/protocol";
import { borrowBlobs } from "./borrowed-blobs";

const ANSWER_MS = 10_000;
const TRY_AGAIN_MS = 1000;
/** From a proxy whose server is away, or from a server that is stopping or has no room. */
const AWAY = [429, 502, 503, 504, 507];

class Unreachable extends CouldNotRun {
  constructor(url: string, reason: string) {
    super("network", `The server at ${url} can't be reached: ${reason}`);
  }
}

async function untilReached<Result>(attempt: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      await sleep(TRY_AGAIN_MS, undefined, { signal });
    }
  }
}

export function createServerLink(url: string, token: string, cacheFolder: string): ServerLink {
  async function exchange<Result>(
    path: string,
    init: RequestInit,
    read: (response: Response) => Promise<Result>,
  ): Promise<Result> {
    try {
      const headers = { authorization: `Bearer ${token}` };
      const response = await fetch(url + WORKER_API + path, { ...init, headers, redirect: "error" });
      if (response.ok) return await read(response);
      const reason = clip((await response.text()).trim(), 300);
      if (AWAY.includes(response.status)) throw new Unreachable(url, `it answered ${response.status}.`);
      if ([401, 403, 409].includes(response.status))
        throw new Refusal("forbidden", `${url} refuses this worker: ${reason}`);
      throw new CouldNotRun("unexpected", `${url} answered ${response.status}: ${reason}`);
    } catch (error) {
      // These are how fetch reports a connection that failed or broke off.
      const isLost = error instanceof TypeError || (error instanceof DOMException && error.name === "TimeoutError");
      throw isLost ? new Unreachable(url, messageOf((error as Error).cause ?? error)) : error;
    }
  }

  function ask<Name extends CallName>(name: Name, request: CallRequest<Name>): Promise<CallAnswer<Name>> {
    const init = { method: "POST", body: JSON.stringify(request), signal: AbortSignal.timeout(ANSWER_MS) };
    return exchange(
      name,
      init,
      async (response) => CALLS[name].answer.parse(await response.json()) as CallAnswer<Name>,
    );
  }

  return {
    ask,
    insist: (name, request, signal) => untilReached(() => ask(name, request), signal),
    blobsFor: (signal) =>
      borrowBlobs(cacheFolder, {
        download: (hash, save) => untilReached(() => exchange(`blobs/${hash}`, { signal }, save), signal),
        upload: (hash, body) =>
          untilReached(() => exchange(`blobs/${hash}`, { method: "PUT", body, signal }, (done) => done.text()), signal),
      }),
  };
}
