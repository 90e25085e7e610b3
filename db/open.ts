import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { type BetterSQLite3Database, drizzle } from "drizzle-orm/better-sqlite3";
import { Refusal } from "../server/engine/base";
import { FILES, isLocked } from "../server/platform/rules";
import { databaseIn, migrate, readMigrations, versionOf } from "./migrate";

export type Database = BetterSQLite3Database & { $client: Sqlite.Database };

const BUSY_TIMEOUT_MS = 15_000;
const BUSY_PAUSE_MS = 20;

/** SQLite ignores its busy timeout for this switch, so processes that create a database at once would collide. */
function switchToWal(sqlite: Sqlite.Database): void {
  const deadline = performance.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      sqlite.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (!isLocked(error) || performance.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, BUSY_PAUSE_MS);
    }
  }
}

/** An empty database there would hide that the real one is absent. */
export function refuseToCreateIn(dataDir: string): void {
  if (existsSync(join(dataDir, FILES.restoring))) {
    throw new Refusal("conflict", `A restore into ${dataDir} has not finished. Wait for it, or run it again.`);
  }
  if (existsSync(join(dataDir, FILES.backedUpDatabase))) {
    throw new Refusal("bad_input", `${dataDir} is a backup. Make a data folder of it with \`bugsmith restore\`.`);
  }
}

export function openDatabase(dataDir: string, migrationsFolder: string): Database {
  if (!existsSync(databaseIn(dataDir))) refuseToCreateIn(dataDir);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const sqlite = new Sqlite(databaseIn(dataDir), { timeout: BUSY_TIMEOUT_MS });
  switchToWal(sqlite);
  sqlite.pragma("synchronous = FULL");
  // Without this, REPLACE would get past the triggers that keep evidence append-only.
  sqlite.pragma("recursive_triggers = ON");
  migrate(sqlite, migrationsFolder, dataDir);
  return drizzle({ client: sqlite });
}

/** Stands in for a database that has not been made. It is in memory, so it takes no writes. */
export function emptyDatabase(migrationsFolder: string): Database {
  const sqlite = new Sqlite(":memory:");
  migrate(sqlite, migrationsFolder, "");
  sqlite.pragma("query_only = ON");
  return drizzle({ client: sqlite });
}

/** Reads a copy of a database as this version would have it, and leaves it as it was. */
export function asIfMigrated<Result>(file: string, migrationsFolder: string, read: (db: Database) => Result): Result {
  const sqlite = new Sqlite(file);
  try {
    sqlite.exec("pragma foreign_keys = OFF; begin");
    for (const migration of readMigrations(migrationsFolder).slice(versionOf(sqlite))) sqlite.exec(migration);
    return read(drizzle({ client: sqlite }));
  } finally {
    // Closing rolls the migrations back.
    sqlite.close();
  }
}
