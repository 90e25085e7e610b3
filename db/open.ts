import { mkdirSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { type BetterSQLite3Database, drizzle } from "drizzle-orm/better-sqlite3";
import { migrate } from "./migrate";

export type Database = BetterSQLite3Database & { $client: Sqlite.Database };

export function openDatabase(dataDir: string, migrationsFolder: string): Database {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const sqlite = new Sqlite(join(dataDir, "bugsmith.db"), { timeout: 15_000 });
  sqlite.pragma("journal_mode = WAL");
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
