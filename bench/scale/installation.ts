import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createORPCClient } from "@orpc/client";
import { RPCLink } from "@orpc/client/fetch";
import Sqlite from "better-sqlite3";
import { databaseIn } from "../../db/open";
import { LONGEST_WAIT_FOR_ROOM_MS } from "../../server/engine/base/errors";
import { steadyNow } from "../../server/engine/base/time";
import type { ApiClient } from "../../server/main/router";
import { runBundled } from "../measure";
import { newDataFolder } from "../support/data";
import type { Seeded, SizeName } from "./corpus";

export interface Installation {
  url: string;
  seeded: Seeded;
}

/** The newest submission must stay in the queue, and no job waits longer than for room. */
export function keepQueued(data: string): void {
  const sqlite = new Sqlite(databaseIn(data));
  const postpone = sqlite.prepare("update jobs set run_after = ? where state = 'queued' and run_after > 0");
  const renew = (): unknown => postpone.run(steadyNow() + LONGEST_WAIT_FOR_ROOM_MS);
  renew();
  setInterval(renew, LONGEST_WAIT_FOR_ROOM_MS / 2).unref();
}

/** With BENCH_SEEDS, a folder is seeded there once, and each run gets a copy. */
export function seededFolder(size: SizeName): { data: string; seeded: Seeded } {
  const data = newDataFolder();
  const kept = process.env.BENCH_SEEDS && join(process.env.BENCH_SEEDS, `scale-${size}`);
  if (!kept) return { data, seeded: runBundled("seed", data, size) };
  if (!existsSync(`${kept}.json`)) {
    rmSync(kept, { recursive: true, force: true });
    mkdirSync(kept, { recursive: true });
    writeFileSync(`${kept}.json`, JSON.stringify(runBundled("seed", kept, size)));
  }
  cpSync(kept, data, { recursive: true });
  return { data, seeded: JSON.parse(readFileSync(`${kept}.json`, "utf8")) };
}

export const headersOf = (url: string, session?: string): Record<string, string> => ({
  origin: url,
  ...(session && { cookie: `bugsmith_session=${session}` }),
});

/** The client that the pages use. With no session, it is a visitor's. */
export function clientOf({ url }: Installation, session?: string): ApiClient {
  return createORPCClient(new RPCLink({ url: `${url}/api/rpc`, headers: headersOf(url, session) }));
}
