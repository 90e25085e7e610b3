import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync, statSync } from "node:fs";
import { copyFile, open, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  asIfMigrated,
  copyDatabase,
  databaseIn,
  migrationsIn,
  openDatabase,
  readMigrations,
  refuseNewer,
  versionOf,
} from "../../../db/open";
import { everyRow, withSnapshot } from "../../../db/snapshot";
import { loadEnvironments, saveEnvironments } from "../../engine";
import { jsonIfAny, listSome, plural, Refusal } from "../../engine/base";
import { flush, hashOfFile, ownFolder, sweepFolders, tryLockAlone } from "../../engine/host";
import type { Problem } from "../../engine/task";
import { blobPath, type Config } from "../../platform";
import { BACKUP_FORMAT, backupVersionSchema, FILES, type Manifest, manifestSchema } from "../../platform/rules";
import { inspect, requireDatabase, type StorageCheck } from "./check";
import { irreplaceableEnvironments } from "./collect";
import { findUnmentioned } from "./references";
import { blobsIn, namesOn, tryLockFolder } from "./shelves";

/** Most of a copy's time is the wait for the disk to confirm it. */
const COPIES_AT_ONCE = 16;

async function copyDurably(from: string, to: string): Promise<void> {
  await copyFile(from, to);
  const file = await open(to);
  await file.sync().finally(() => file.close());
}

async function copyBlobs(from: string, to: string, hashes: readonly string[], signal: AbortSignal): Promise<void> {
  const source = join(from, FILES.blobs);
  const target = join(to, FILES.blobs);
  const folders = new Set([target, ...hashes.map((hash) => dirname(blobPath(target, hash)))]);
  for (const folder of folders) mkdirSync(folder, { recursive: true });
  for (let start = 0; start < hashes.length; start += COPIES_AT_ONCE) {
    signal.throwIfAborted();
    const some = hashes.slice(start, start + COPIES_AT_ONCE);
    const copies = some.map((hash) => copyDurably(blobPath(source, hash), blobPath(target, hash)));
    // All must have ended before a failure's leftovers are removed.
    await Promise.allSettled(copies);
    await Promise.all(copies);
  }
  for (const folder of folders) flush(folder);
}

/** Null where it can't be read. */
const hashIn = (folder: string, file: string): Promise<string | null> =>
  hashOfFile(join(folder, file)).catch(() => null);

/** An empty folder, as `mktemp -d` makes, gives way. */
function requireFree(path: string): void {
  try {
    if (existsSync(path)) rmdirSync(path);
  } catch {
    throw new Refusal("conflict", `${path} exists, and a backup overwrites nothing. Name a new folder.`);
  }
}

function readManifest(path: string): unknown {
  if (!existsSync(path)) throw new Refusal("not_found", `There is no backup at ${path}.`);
  const file = join(path, FILES.manifest);
  if (!existsSync(file)) {
    throw new Refusal("bad_input", `${path} is not a backup, or not a finished one: it has no ${FILES.manifest}.`);
  }
  return jsonIfAny(readFileSync(file));
}

const LOCK_POLL_MS = 250;

async function waitForLock(dataDir: string, signal: AbortSignal): Promise<{ unlock(): void }> {
  for (;;) {
    const lock = tryLockFolder(dataDir);
    if (lock) return lock;
    await sleep(LOCK_POLL_MS);
    signal.throwIfAborted();
  }
}

/** A blob is stored before any row refers to it, so all that the copy needs is there once the copy is made. */
async function fill(config: Config, draft: string, signal: AbortSignal, environments: boolean): Promise<Manifest> {
  const created_at = new Date().toISOString();
  const database = join(draft, FILES.backedUpDatabase);
  copyDatabase(databaseIn(config.dataDir), database);
  const source = blobsIn(config.dataDir);
  const stored = await namesOn(source);
  const { migrations, unmentioned } = await withSnapshot(database, async (snapshot) => ({
    migrations: versionOf(snapshot),
    unmentioned: await findUnmentioned(everyRow(snapshot), source, stored, signal),
  }));
  const needed = stored.filter((hash) => !unmentioned.has(hash));
  await copyBlobs(config.dataDir, draft, needed, signal);

  const { problems, releases } = await inspect(config, database, signal);
  const damaged = new Set(problems.map(({ blob }) => blob));
  const isReadable = problems.every(({ part }) => part !== "database" && part !== "schema");
  const names =
    environments && isReadable
      ? asIfMigrated(database, migrationsIn(config.packageRoot), (db) => irreplaceableEnvironments({ db }))
      : [];
  const { archives, problems: unsaved } = await saveEnvironments(config, names, draft, signal);
  problems.push(...unsaved);
  const database_sha256 = await hashIn(draft, FILES.backedUpDatabase);
  if (!database_sha256) throw new Error("The copy of the database can't be read back.");
  const blobs = needed.filter((hash) => !damaged.has(hash));
  return { format: BACKUP_FORMAT, migrations, created_at, database_sha256, releases, problems, blobs, archives };
}

/** Fills a draft beside `path`, which takes that name only once it is whole and on the disk. */
async function write(config: Config, path: string, signal: AbortSignal, environments: boolean): Promise<Manifest> {
  requireFree(path);
  mkdirSync(dirname(path), { recursive: true });
  await sweepFolders(dirname(path), /\.partial-\w+$/);
  const { path: draft, remove } = ownFolder(dirname(path), `${basename(path)}.partial`);
  try {
    // It is for its owner alone, like the data folder.
    mkdirSync(draft, { mode: 0o700 });
    const manifest = await fill(config, draft, signal, environments);
    await writeFile(join(draft, FILES.manifest), `${JSON.stringify(manifest, null, 2)}\n`, { flush: true });
    flush(draft);
    renameSync(draft, path);
    flush(dirname(path));
    return manifest;
  } finally {
    await remove();
  }
}

/** A backup that was made or restored. Its problems are those of the data that it was made from. */
interface BackupView extends StorageCheck {
  path: string;
  created_at: string;
}

function viewBackup(path: string, { created_at, blobs, releases, problems }: Manifest): BackupView {
  return { ok: problems.length === 0, path, created_at, blobs: blobs.length, releases, problems };
}

/**
 * Copies the data as it is at one moment, while others go on writing. Data with a fault is backed up too, and the
 * fault reported: one lost log must not leave an installation with no backups.
 */
export async function backUp(
  config: Config,
  path: string,
  signal: AbortSignal,
  { environments = true } = {},
): Promise<BackupView> {
  requireDatabase(config);
  const lock = await waitForLock(config.dataDir, signal);
  try {
    await blobsIn(config.dataDir).recover();
    return viewBackup(path, await write(config, path, signal, environments));
  } finally {
    lock.unlock();
  }
}

async function verify(config: Config, path: string, signal: AbortSignal): Promise<Manifest> {
  const damaged = (what: string): Refusal =>
    new Refusal("bad_input", `The backup ${path} is damaged: ${what}. Nothing was restored.`);
  const found = readManifest(path);
  const version = backupVersionSchema.safeParse(found).data;
  refuseNewer(version?.format ?? 0, BACKUP_FORMAT, path);
  refuseNewer(version?.migrations ?? 0, readMigrations(migrationsIn(config.packageRoot)).length, path);
  const manifest = manifestSchema.safeParse(found).data;
  if (!manifest) throw damaged(`its ${FILES.manifest} can't be read`);

  if ((await hashIn(path, FILES.backedUpDatabase)) !== manifest.database_sha256)
    throw damaged("its database is missing or changed");
  for (const { sandbox, sha256 } of manifest.archives) {
    if ((await hashIn(path, `${sandbox}.tar`)) !== sha256) throw damaged(`its ${sandbox}.tar is missing or changed`);
  }
  const blobs = blobsIn(path);
  const lost: string[] = [];
  for (const hash of manifest.blobs) {
    signal.throwIfAborted();
    if (!(await blobs.isWhole(hash))) lost.push(hash);
  }
  if (lost.length > 0)
    throw damaged(`${plural(lost.length, "blob is", "blobs are")} missing or changed (${listSome(lost)})`);
  return manifest;
}

/** Refuses a data folder that holds anything but what an unfinished restore left. */
function requireEmptyTarget(dataDir: string): void {
  if (!existsSync(dataDir) || (existsSync(join(dataDir, FILES.restoring)) && !existsSync(databaseIn(dataDir)))) return;
  if (!statSync(dataDir).isDirectory()) throw new Refusal("bad_input", `${dataDir} is not a folder.`);
  const held = readdirSync(dataDir).filter((name) => name !== "lost+found");
  if (held.length === 0) return;
  throw new Refusal(
    "conflict",
    `${dataDir} holds ${listSome(held)}, and a restore overwrites nothing. ` +
      "Stop Bugsmith and move that folder away, or name an empty one with --data.",
  );
}

/** Copies the database last, and until then nothing opens the folder. Gives the environments that failed. */
export async function install(
  config: Config,
  path: string,
  manifest: Manifest,
  signal: AbortSignal,
): Promise<Problem[]> {
  const { dataDir } = config;
  const marker = join(dataDir, FILES.restoring);
  const database = databaseIn(dataDir);
  requireEmptyTarget(dataDir);
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const lock = tryLockAlone(marker);
  if (!lock) throw new Refusal("conflict", `Another restore into ${dataDir} is under way.`);
  try {
    await copyDurably(join(path, FILES.backedUpDatabase), `${database}.draft`);
    await copyBlobs(path, dataDir, manifest.blobs, signal);
    const problems = await loadEnvironments(config, manifest.archives, path, signal);
    // A server may have started just before the marker was there.
    requireEmptyTarget(dataDir);
    renameSync(`${database}.draft`, database);
    flush(dataDir);
    rmSync(marker);
    return problems;
  } finally {
    lock.unlock();
  }
}

/** Makes a data folder of a backup. It needs an empty one, so it can neither overwrite data nor run under a server. */
export async function restore(config: Config, path: string, signal: AbortSignal): Promise<BackupView> {
  requireEmptyTarget(config.dataDir);
  const manifest = await verify(config, path, signal);
  manifest.problems.push(...(await install(config, path, manifest, signal)));
  openDatabase(config.dataDir, migrationsIn(config.packageRoot)).$client.close();
  return viewBackup(path, manifest);
}
