import { mkdirSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { type BetterSQLite3Database, drizzle } from "drizzle-orm/better-sqlite3";
import { migrate } from "./migrate";

export type Database = BetterSQLite3Database & { $client: Sqlite.Database };

const BUSY_TIMEOUT_MS = 15_000;
const BUSY_PAUSE_MS = 20;

/** SQLite ignores its busy timeout for this switch, so processes that create a database at once would collide. */
function switchToWal(sqlite: Sqlite.Database): void {
  const deadline = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      sqlite.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      const isBusy = error instanceof Sqlite.SqliteError && error.code.startsWith("SQLITE_BUSY");
      if (!isBusy || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, BUSY_PAUSE_MS);
    }
  }
}

export function openDatabase(dataDir: string, migrationsFolder: string): Database {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const sqlite = new Sqlite(join(dataDir, "bugsmith.db"), { timeout: BUSY_TIMEOUT_MS });
  switchToWal(sqlite);
  sqlite.pragma("synchronous = FULL");
  // Without this, REPLACE would get past the triggers that keep evidence append-only.
  sqlite.pragma("recursive_triggers = ON");
  migrate(sqlite, migrationsFolder, dataDir);
  return drizzle({ client: sqlite });
}

/** Takes the write lock at the start, so that what was read still holds when it is written. */
export function transact<Result>(db: Database, work: () => Result): Result {
  return db.$client.transaction(work).immediate();
}
