import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { databaseIn, migrationsIn, readMigrations, refuseNewer, versionOf } from "../../../db/open";
import { everyRow, findBrokenKeys, findCorruption, findSchemaChanges, withSnapshot } from "../../../db/snapshot";
import { listSome } from "../../engine/base";
import type { BlobStore } from "../../engine/ports";
import type { Problem } from "../../engine/task";
import { type Config, hasDatabase } from "../../platform";
import { noDatabaseIn, type Split } from "../../platform/rules";
import { catalogueOf } from "../../release";
import { allReferences } from "./references";
import { type BlobShelf, blobsIn } from "./shelves";

type Release = Record<"name" | `${Split | "all"}_blob`, string>;

const PARTS = { all: "its file", train: "its train file", test: "its test file" } as const;

/** Holds each release to the checksum that was announced, and its files to the instances that it has here. */
async function checkReleases(
  snapshot: Sqlite.Database,
  blobs: BlobStore,
  isWhole: (hash: string) => boolean,
): Promise<{ count: number; faults: string[] }> {
  const releases = snapshot.prepare<[], Release>("select * from releases").all();
  const announced = snapshot
    .prepare<[], { subject: string; sha256: string }>(
      "select subject, detail ->> '$.sha256' as sha256 from audit_log where action in ('release.publish', 'release.import')",
    )
    .all();
  const membersOf = snapshot
    .prepare<[string, string], string>(
      "select instance_id from release_instances where release = ? and ? in (split, 'all')",
    )
    .pluck();

  const faults: string[] = [];
  for (const release of releases) {
    const fault = (what: string): unknown => faults.push(`Release ${release.name}: ${what}.`);
    if (!announced.some(({ subject, sha256 }) => subject === release.name && sha256 === release.all_blob)) {
      fault("its checksum is not the one that the audit log recorded");
    }
    for (const part of ["all", "train", "test"] as const) {
      const hash = release[`${part}_blob`];
      if (!isWhole(hash)) {
        fault(`${PARTS[part]} with the checksum ${hash} is lost`);
        continue;
      }
      const catalogue = await catalogueOf(blobs, hash).catch(() => null);
      const inFile = catalogue?.rows.map((row) => row.instance_id).sort();
      if (inFile?.join() !== membersOf.all(release.name, part).sort().join()) {
        fault(`${PARTS[part]} and the database list different instances`);
      }
    }
  }
  return { count: releases.length, faults };
}

export interface StorageCheck {
  ok: boolean;
  /** How many of each there are. */
  blobs: number;
  releases: number;
  problems: Problem[];
}

const problemsIn = (part: Problem["part"], messages: readonly string[]): Problem[] =>
  messages.map((message) => ({ part, message }));

/** Every stored blob is read, since a damaged one that nothing refers to yet would be reused by the next put. */
async function readAll(blobs: BlobShelf, signal: AbortSignal): Promise<{ whole: Set<string>; damaged: string[] }> {
  const found = { whole: new Set<string>(), damaged: [] as string[] };
  for await (const { name } of blobs.list()) {
    signal.throwIfAborted();
    if (await blobs.isWhole(name)) found.whole.add(name);
    else if (blobs.has(name)) found.damaged.push(name);
  }
  return found;
}

function blobProblems(snapshot: Sqlite.Database, blobs: BlobShelf, whole: Set<string>, damaged: string[]): Problem[] {
  const owners = new Map(damaged.map((hash) => [hash, new Set<string>()]));
  const readDocument = (hash: string): string | null => (whole.has(hash) ? blobs.readText(hash) : null);
  for (const { hash, owner } of allReferences(everyRow(snapshot), readDocument)) {
    if (!whole.has(hash)) owners.set(hash, (owners.get(hash) ?? new Set<string>()).add(owner));
  }
  return [...owners].map(([blob, names]) => {
    const fault = blobs.has(blob) ? "does not have the bytes that it is named for" : "is missing";
    const belonging = names.size > 0 ? `It belongs to ${listSome([...names])}.` : "Nothing needs it, so delete it.";
    return { part: "blob", blob, message: `Blob ${blob} ${fault}. ${belonging}` };
  });
}

/** Checks a data folder's database and blobs, or a backup's. It changes nothing, and others may write meanwhile. */
export async function inspect(config: Config, database: string, signal: AbortSignal): Promise<StorageCheck> {
  const blobs = blobsIn(dirname(database));
  const migrations = readMigrations(migrationsIn(config.packageRoot));
  const problems: Problem[] = [];
  const checked = { blobs: 0, releases: 0 };
  try {
    await withSnapshot(database, async (snapshot) => {
      refuseNewer(versionOf(snapshot), migrations.length, config.dataDir);
      problems.push(...problemsIn("database", findCorruption(snapshot)));
      if (problems.length > 0) return;
      problems.push(...problemsIn("schema", findSchemaChanges(snapshot, migrations)));
      problems.push(...problemsIn("foreign_key", findBrokenKeys(snapshot)));

      const { whole, damaged } = await readAll(blobs, signal);
      checked.blobs = whole.size + damaged.length;
      for (const problem of blobProblems(snapshot, blobs, whole, damaged)) problems.push(problem);
      if (versionOf(snapshot) === 0) {
        // A first start that is killed leaves such a database, but no blobs.
        if (checked.blobs > 0) problems.push({ part: "database", message: "It is empty, though there are blobs." });
        return;
      }
      const releases = await checkReleases(snapshot, blobs, (hash) => whole.has(hash));
      checked.releases = releases.count;
      problems.push(...problemsIn("release", releases.faults));
    });
  } catch (error) {
    const isDamage = error instanceof Sqlite.SqliteError && /CORRUPT|NOTADB|ERROR/.test(error.code);
    if (!isDamage && !(error instanceof SyntaxError)) throw error;
    problems.push({ part: "database", message: `It can't be read: ${error.message}` });
  }
  return { ok: problems.length === 0, ...checked, problems };
}

/** A mistyped folder must not pass for one that is whole. */
export function requireDatabase(config: Config): void {
  if (!hasDatabase(config)) throw noDatabaseIn(config.dataDir);
}

export async function checkData(config: Config, signal: AbortSignal): Promise<StorageCheck> {
  requireDatabase(config);
  return inspect(config, databaseIn(config.dataDir), signal);
}
