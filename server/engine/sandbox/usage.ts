import { mkdirSync, readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hashOf } from "../base/hash";
import { createEmptyFile, type FileLock, tryLock, tryLockAlone } from "../host/file-lock";
import type { EngineSettings } from "../ports/settings";

type DataFolder = Pick<EngineSettings, "dataDir">;

export const environmentsFolder = (config: DataFolder): string => join(config.dataDir, "environments");

/** Where a data folder notes what it has in the container engine, and when each environment was last used. */
export const booksFolder = (config: DataFolder): string => join(config.dataDir, "housekeeping");

/** A file's path there. */
export function inBooks(config: DataFolder, name = ""): string {
  mkdirSync(booksFolder(config), { recursive: true });
  return join(booksFolder(config), name);
}

/** Tells this data folder from others on the same engine. A copy of the folder gets another, so it owns nothing. */
export function folderId(config: DataFolder): string {
  const path = inBooks(config, "identity");
  createEmptyFile(path);
  const { ino, mtimeNs } = statSync(path, { bigint: true });
  return hashOf(`${ino} ${mtimeNs}`).slice(0, 10);
}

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
