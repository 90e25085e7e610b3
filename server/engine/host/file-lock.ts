import { closeSync, openSync, rmSync, statSync } from "node:fs";
import Sqlite from "better-sqlite3";

export interface FileLock {
  unlock(): void;
  /** Deletes the file, and then unlocks it. */
  remove(): void;
}

// A connection that was collected as garbage would let go of its lock.
const held = new Set<Sqlite.Database>();

const codeOf = (error: unknown): unknown => (error as { code?: unknown }).code;
const inodeOf = (path: string): bigint | undefined => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;

/** Never opens one that exists, since closing any descriptor of a file ends all this process's locks on it. */
export function createEmptyFile(path: string): void {
  try {
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
}

/**
 * Locks an empty file, or gives null if it is gone or another holds it. The kernel ends a lock with its process, so
 * unlike a process id it tells the living from the dead across PID namespaces and restarts. Node can't lock; SQLite can.
 */
export function tryLock(path: string, mode: "shared" | "exclusive"): FileLock | null {
  const inode = inodeOf(path);
  let connection: Sqlite.Database | undefined;
  try {
    connection = new Sqlite(path, { fileMustExist: true, timeout: 0 });
    connection.exec(
      mode === "shared" ? "BEGIN; SELECT 1 FROM sqlite_master" : "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE",
    );
  } catch (error) {
    connection?.close();
    if (codeOf(error) === "SQLITE_BUSY" || inode === undefined || inodeOf(path) !== inode) return null;
    throw error;
  }

  const locked = connection;
  const unlock = (): void => void (held.delete(locked) && locked.close());
  held.add(locked);
  if (inodeOf(path) !== inode) {
    // Its last holder deleted it meanwhile.
    unlock();
    return null;
  }
  return {
    unlock,
    remove() {
      try {
        rmSync(path, { force: true });
      } finally {
        unlock();
      }
    },
  };
}

/** Takes a file for this process alone, and makes it if need be. It writes nothing, so it works on a full disk. */
export function tryLockAlone(path: string): FileLock | null {
  createEmptyFile(path);
  return tryLock(path, "exclusive");
}
