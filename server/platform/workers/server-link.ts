import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CouldNotRun, clip, DAY_MS, messageOf, Refusal } from "../../engine/base";
import { fetch, withTemporaryFolder } from "../../engine/host";
import type { BlobStore } from "../../engine/ports";
import { fileBlobStore } from "../blobs/files";
import { CALLS, type CallAnswer, type CallName, type CallRequest, WORKER_API } from "../rules/workers/protocol";

/** One job's blobs, on a machine that shares no disk with the server. */
interface BorrowedBlobs {
  /** What it can read without waiting is what was fetched or put. */
  store: BlobStore;
  fetch(hashes: readonly string[]): Promise<void>;
  /** Sends the server all that was put. */
  upload(): Promise<void>;
}

/** What a worker on another machine has in place of the database. A wrong token or version is a `Refusal`. */
export interface ServerLink {
  /** One try. */
  ask<Name extends CallName>(name: Name, request: CallRequest<Name>): Promise<CallAnswer<Name>>;
  /** Tries until the server answers or the signal stops it. So do a job's blobs. */
  insist<Name extends CallName>(name: Name, request: CallRequest<Name>, signal: AbortSignal): Promise<CallAnswer<Name>>;
  blobsFor(signal: AbortSignal): BorrowedBlobs;
}

const DAYS_KEPT = 2;

interface Transport {
  download(hash: string, save: (response: Response) => Promise<void>): Promise<void>;
  upload(hash: string, body: Blob): Promise<unknown>;
}

/** Each day has a cache of its own, so old blobs can go without a record of which job still uses which. */
function todaysCache(folder: string): BlobStore {
  const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const old = readdirSync(folder).filter((day) => day < dayOf(Date.now() - DAYS_KEPT * DAY_MS));
  for (const day of old) rmSync(join(folder, day), { recursive: true, force: true });
  return fileBlobStore(join(folder, dayOf(Date.now())));
}

function borrowBlobs(folder: string, { download, upload }: Transport): BorrowedBlobs {
  const cache = todaysCache(folder);
  const made = new Set<string>();
  const noting = (hash: string): string => {
    made.add(hash);
    return hash;
  };

  async function fetched(hash: string): Promise<string> {
    if (cache.has(hash)) return hash;
    await download(hash, (response) =>
      withTemporaryFolder(async (scratch) => {
        const path = join(scratch, "blob");
        await writeFile(path, (response.body ?? []) as AsyncIterable<Uint8Array>);
        if ((await cache.putFile(path)) !== hash) throw new CouldNotRun("network", `The blob ${hash} arrived damaged.`);
      }),
    );
    return hash;
  }

  return {
    store: {
      ...cache,
      put: (content) => noting(cache.put(content)),
      putFile: async (path) => noting(await cache.putFile(path)),
      open: async (hash) => cache.open(await fetched(hash)),
      readRange: async (hash, start, end) => cache.readRange(await fetched(hash), start, end),
      copyTo: async (hash, path) => cache.copyTo(await fetched(hash), path),
    },
    async fetch(hashes) {
      for (const hash of hashes) await fetched(hash);
    },
    async upload() {
      for (const hash of made) await upload(hash, await cache.open(hash));
    },
  };
}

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

export function createServerLink(url: string, token: string, dataDir: string): ServerLink {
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
      borrowBlobs(join(dataDir, "borrowed-blobs"), {
        download: (hash, save) => untilReached(() => exchange(`blobs/${hash}`, { signal }, save), signal),
        upload: (hash, body) =>
          untilReached(() => exchange(`blobs/${hash}`, { method: "PUT", body, signal }, (done) => done.text()), signal),
      }),
  };
}
