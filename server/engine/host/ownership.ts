import { randomBytes } from "node:crypto";
import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../base/errors";
import type { Swept } from "../ports/housekeeping";
import { type FileLock, tryLock, tryLockAlone } from "./file-lock";

const SUFFIX = ".claim";
const OWNERSHIP_FILE = /^(.+-[0-9a-f]{16})\.claim$/;

/**
 * A locked file that is made before the thing that it names, and removed after it. So whenever its process dies, the
 * thing has a file that nobody holds. Unlocking one without removing it leaves the thing to the next sweep.
 */
export interface Ownership extends FileLock {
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
