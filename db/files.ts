import { closeSync, fsyncSync, openSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { Refusal } from "../server/engine/base";
import { FILES } from "../server/platform/rules";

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
