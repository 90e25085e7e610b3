import { readdirSync, statSync, utimesSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createEmptyFile, type FileLock, tryLock, tryLockAlone } from "../host/file-lock";
import type { EngineSettings } from "../ports/settings";
import { inBooks } from "./books";

// Each environment has a file, whose time is its last use. Its users share a lock on it, and the collector needs it alone.

const SUFFIX = ".used";
const RETRY_MS = 100;
/** A job holds no lock between its build and its runs, so one that was used this lately counts as in use. */
const RESTING_MS = 10 * 60_000;

const fileOf = (config: EngineSettings, environment: string): string => inBooks(config, environment + SUFFIX);

/** Keeps an environment from being collected until the function that it gives is called. */
export async function startUsing(config: EngineSettings, environment: string): Promise<() => void> {
  const path = fileOf(config, environment);
  const touch = (): void => utimesSync(path, new Date(), new Date());
  for (;;) {
    createEmptyFile(path);
    const lock = tryLock(path, "shared");
    if (lock) {
      touch();
      return () => {
        try {
          touch();
        } catch {
          // Someone deleted the folder, which leaves nothing to protect.
        }
        lock.unlock();
      };
    }
    await sleep(RETRY_MS);
  }
}

export async function whileUsing<Result>(
  config: EngineSettings,
  environment: string,
  use: () => Promise<Result>,
): Promise<Result> {
  const stopUsing = await startUsing(config, environment);
  return use().finally(stopUsing);
}

/** One job at a time makes an environment, since a second build would replace the one that the first is verifying. */
export async function whileMaking<Result>(
  config: EngineSettings,
  environment: string,
  signal: AbortSignal,
  make: () => Promise<Result>,
): Promise<Result> {
  for (;;) {
    const lock = tryLockAlone(inBooks(config, `${environment}.making`));
    if (lock) return make().finally(lock.remove);
    await sleep(RETRY_MS);
    signal.throwIfAborted();
  }
}

const lastUse = (config: EngineSettings, environment: string): number =>
  statSync(fileOf(config, environment), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();

/** The environments on record, least recently used first. `found` are put on record, as used now, if they aren't yet. */
export function byLastUse(config: EngineSettings, found: readonly string[]): string[] {
  for (const environment of found) createEmptyFile(fileOf(config, environment));
  return readdirSync(inBooks(config))
    .filter((file) => file.endsWith(SUFFIX))
    .map((file) => file.slice(0, -SUFFIX.length))
    .map((name) => ({ name, at: lastUse(config, name) }))
    .sort((a, b) => a.at - b.at)
    .map(({ name }) => name);
}

/** Null if it is in use. Otherwise nobody can start to use it until the lock ends. */
export function lockIfIdle(config: EngineSettings, environment: string): FileLock | null {
  const lock = tryLock(fileOf(config, environment), "exclusive");
  if (lock && Date.now() - lastUse(config, environment) >= RESTING_MS) return lock;
  lock?.unlock();
  return null;
}
