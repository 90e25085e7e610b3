import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { type BetterSQLite3Database, drizzle } from "drizzle-orm/better-sqlite3";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { Refusal } from "../server/engine/base";
import { FILES, isLocked } from "../server/platform/rules";

export const databaseIn = (folder: string): string => join(folder, FILES.database);

export const migrationsIn = (packageRoot: string): string => join(packageRoot, "db", "migrations");

/** How many migrations it has had. */
export const versionOf = (sqlite: Sqlite.Database): number => sqlite.pragma("user_version", { simple: true }) as number;

export function refuseNewer(version: number, known: number, place: string): void {
  if (version <= known) return;
  throw new Refusal("bad_input", `${place} was written by a newer Bugsmith. Upgrade Bugsmith to open it.`);
}

/** Copies a database as it is at one moment, and holds up no writer. */
export function copyDatabase(from: string, to: string): void {
  const source = new Sqlite(from, { readonly: true });
  try {
    source.prepare("VACUUM INTO ?").run(to);
  } finally {
    source.close();
  }
  const copy = openSync(to, "r+");
  try {
    fsyncSync(copy);
  } finally {
    closeSync(copy);
  }
}

/** Another process may be migrating, and copying a large database takes far longer than any other write. */
const WAIT_FOR_OTHERS_MS = 10 * 60_000;

export function readMigrations(migrationsFolder: string): string[] {
  return readMigrationFiles({ migrationsFolder }).map((migration) => migration.sql.join("\n"));
}

/** The copy gets its name only once it is whole. An upgrade that keeps failing leaves one copy, not one a try. */
function saveCopy(sqlite: Sqlite.Database, dataDir: string, version: number): void {
  const draft = join(dataDir, "migration-draft");
  const discard = (): void => {
    for (const file of [draft, `${draft}-journal`]) rmSync(file, { force: true });
  };
  discard();
  try {
    copyDatabase(sqlite.name, draft);
    renameSync(draft, join(dataDir, `before-migration-${version}.db`));
  } finally {
    discard();
  }
}

/**
 * Applies the migrations that the database lacks; `user_version` counts those it has. Drizzle's own migrator
 * is not used: it can't be started by two processes at once, and its table rebuilds can cascade deletes.
 */
export function migrate(sqlite: Sqlite.Database, migrationsFolder: string, dataDir: string): void {
  const migrations = readMigrations(migrationsFolder);
  const isCurrent = (): boolean => {
    refuseNewer(versionOf(sqlite), migrations.length, dataDir);
    return versionOf(sqlite) === migrations.length;
  };
  // All under the write lock, so the copy is exactly what is migrated, and only one process makes it.
  const upgrade = sqlite.transaction(() => {
    if (isCurrent()) return;
    const found = versionOf(sqlite);
    if (found > 0) saveCopy(sqlite, dataDir, found);
    for (const migration of migrations.slice(found)) sqlite.exec(migration);
    if ((sqlite.pragma("foreign_key_check") as unknown[]).length > 0) {
      throw new Error("A migration would break references between rows, so nothing was changed.");
    }
    sqlite.pragma(`user_version = ${migrations.length}`);
  });

  if (!isCurrent()) {
    const usualWait = sqlite.pragma("busy_timeout", { simple: true });
    sqlite.pragma(`busy_timeout = ${WAIT_FOR_OTHERS_MS}`);
    sqlite.pragma("foreign_keys = OFF");
    upgrade.immediate();
    sqlite.pragma(`busy_timeout = ${usualWait}`);
  }
  sqlite.pragma("foreign_keys = ON");
}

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
