import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmod, lstat, mkdir, readdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../base/errors";
import type { Swept } from "../ports/sandbox";
import { type FileLock, tryLock, tryLockAlone } from "./file-lock";

const SUFFIX = ".claim";
const OWNERSHIP_FILE = /^(.+-[0-9a-f]{16})\.claim$/;

/**
 * A locked file that is made before the thing that it names, and removed after it. So whenever its process dies, the
 * thing has a file that nobody holds. Unlocking one without removing it leaves the thing to the next sweep.
 */
interface Ownership extends FileLock {
  name: string;
}

export function ownName(folder: string, prefix: string): Ownership {
  for (;;) {
    const name = `${prefix}-${randomBytes(8).toString("hex")}`;
    // A sweep can take it before it is locked.
    const lock = tryLockAlone(join(folder, name + SUFFIX));
    if (lock) return { name, ...lock };
  }
}

/** Removes what this user's dead processes owned in a folder. What can't be removed yet keeps its file. */
export async function sweepAbandoned(
  folder: string,
  prefix: RegExp,
  remove: (name: string) => Promise<void>,
): Promise<Swept> {
  const swept: Swept = { removed: [], failed: [] };
  for (const file of await readdir(folder).catch(() => [])) {
    const name = OWNERSHIP_FILE.exec(file)?.[1];
    if (!name || !prefix.test(name)) continue;
    const stats = await lstat(join(folder, file)).catch(() => null);
    if (!stats?.isFile() || stats.uid !== process.getuid?.()) continue;
    let lock: FileLock | null = null;
    try {
      lock = tryLock(join(folder, file), "exclusive");
      if (!lock) continue;
      await remove(name);
      lock.remove();
      swept.removed.push(name);
    } catch (error) {
      lock?.unlock();
      swept.failed.push({ name, reason: messageOf(error) });
    }
  }
  return swept;
}

async function unlock(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await unlock(join(folder, entry.name)).catch(() => {});
  }
}

/** Node's own `rm` starts on every file at once, and a patch may bring a hundred thousand. */
const remove = (folder: string): Promise<unknown> => promisify(execFile)("rm", ["-rf", "--", folder]);

export async function removeFolder(folder: string): Promise<void> {
  try {
    await remove(folder);
  } catch {
    // A test of permissions may leave a folder that even its owner can't write to.
    await unlock(folder).catch(() => {});
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A path for a folder that must not outlive this process. If the process dies, a sweep of the parent removes it. */
export function ownFolder(
  parent: string,
  prefix: "bugsmith" | "disposable" | `${string}.partial`,
): { name: string; path: string; remove(): Promise<void> } {
  const owned = ownName(parent, prefix);
  const path = join(parent, owned.name);
  return { name: owned.name, path, remove: () => removeFolder(path).then(owned.remove).finally(owned.unlock) };
}

export function sweepFolders(parent: string, names = /^(bugsmith|disposable)-\w+$/): Promise<Swept> {
  return sweepAbandoned(parent, names, async (name) => {
    const stats = await lstat(join(parent, name)).catch(() => null);
    // In a shared folder, another user could have taken the name.
    if (stats?.isDirectory() && stats.uid === process.getuid?.()) await removeFolder(join(parent, name));
  });
}

export async function withTemporaryFolder<Result>(
  use: (folder: string) => Promise<Result>,
  parent = tmpdir(),
): Promise<Result> {
  const { path, remove } = ownFolder(await realpath(parent), "bugsmith");
  try {
    await mkdir(path, { mode: 0o700 });
    return await use(path);
  } finally {
    await remove();
  }
}
