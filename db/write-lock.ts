import { setTimeout as sleep } from "node:timers/promises";
import { isDiskFull } from "../server/engine/base";
import { isLocked } from "../server/platform/rules";
import type { Database } from "./open";

const TRY_AGAIN_MS = 25;

/** SQLite waits for the lock by blocking the whole process. Gives a function that restores the earlier limit. */
export function blockAtMost({ $client: sqlite }: Database, milliseconds: number): () => void {
  const earlier = sqlite.pragma("busy_timeout", { simple: true });
  sqlite.pragma(`busy_timeout = ${milliseconds}`);
  return () => void sqlite.pragma(`busy_timeout = ${earlier}`);
}

function withoutBlocking<Result>(db: Database, write: () => Result): Result {
  const restore = blockAtMost(db, 0);
  try {
    return write();
  } finally {
    restore();
  }
}

/** For a write that can be done without, and so must keep nobody from reading. */
export function writeIfAble(db: Database, write: () => unknown): void {
  // A full disk may roll back the whole transaction, and what follows must not be stored without it.
  const isPartOfMore = db.$client.inTransaction;
  try {
    withoutBlocking(db, write);
  } catch (error) {
    if (isPartOfMore || !(isLocked(error) || isDiskFull(error))) throw error;
  }
}

/** For one statement or transaction. It waits for the lock while the process goes on, and gives up at the signal. */
export async function writeWhenFree<Result>(db: Database, signal: AbortSignal, write: () => Result): Promise<Result> {
  for (;;) {
    try {
      return withoutBlocking(db, write);
    } catch (error) {
      if (!isLocked(error) || signal.aborted) throw error;
      await sleep(TRY_AGAIN_MS);
    }
  }
}
