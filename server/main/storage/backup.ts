import { setTimeout as sleep } from "node:timers/promises";
import { copyDatabase, databaseIn, migrationsIn, versionOf } from "../../../db/files";
import { asIfMigrated } from "../../../db/open";
import { everyRow, withSnapshot } from "../../../db/snapshot";
import type { Config } from "../../platform";
import { BACKUP_FORMAT, FILES, type Manifest } from "../../platform/rules";
import type { BackupDraft } from "../ports/backups";
import type { Lock, Storage } from "../ports/storage";
import type { BackupView } from "../views/storage";
import { inspect, requireDatabase } from "./check";
import { irreplaceableEnvironments } from "./irreplaceable";
import { findUnmentioned } from "./mentions";

const LOCK_POLL_MS = 250;

async function waitForLock(storage: Storage, signal: AbortSignal): Promise<Lock> {
  for (;;) {
    const lock = storage.tryLock();
    if (lock) return lock;
    await sleep(LOCK_POLL_MS);
    signal.throwIfAborted();
  }
}

/** A blob is stored before any row refers to it, so all that the copy needs is there once the copy is made. */
async function fill(
  config: Config,
  storage: Storage,
  draft: BackupDraft,
  signal: AbortSignal,
  environments: boolean,
): Promise<Manifest> {
  const created_at = new Date().toISOString();
  copyDatabase(databaseIn(config.dataDir), draft.database);
  const stored: string[] = [];
  for await (const { name } of storage.blobs.list()) stored.push(name);
  const { migrations, unmentioned } = await withSnapshot(draft.database, async (snapshot) => ({
    migrations: versionOf(snapshot),
    unmentioned: await findUnmentioned(everyRow(snapshot), storage.blobs, stored, signal),
  }));
  const needed = stored.filter((hash) => !unmentioned.has(hash));
  await draft.copyBlobs(needed, signal);

  const { problems, releases } = await inspect(config, draft, signal);
  const damaged = new Set(problems.map(({ blob }) => blob));
  const isReadable = problems.every(({ part }) => part !== "database" && part !== "schema");
  const names =
    environments && isReadable
      ? asIfMigrated(draft.database, migrationsIn(config.packageRoot), (db) => irreplaceableEnvironments({ db }))
      : [];
  const { archives, problems: unsaved } = await draft.saveEnvironments(names, signal);
  problems.push(...unsaved);
  const database_sha256 = await draft.hashOf(FILES.backedUpDatabase);
  if (!database_sha256) throw new Error("The copy of the database can't be read back.");
  const blobs = needed.filter((hash) => !damaged.has(hash));
  return { format: BACKUP_FORMAT, migrations, created_at, database_sha256, releases, problems, blobs, archives };
}

export function viewBackup(path: string, { created_at, blobs, releases, problems }: Manifest): BackupView {
  return { ok: problems.length === 0, path, created_at, blobs: blobs.length, releases, problems };
}

/**
 * Copies the data as it is at one moment, while others go on writing. Data with a fault is backed up too, and the
 * fault reported: one lost log must not leave an installation with no backups.
 */
export async function backUp(
  config: Config,
  storage: Storage,
  path: string,
  signal: AbortSignal,
  { environments = true } = {},
): Promise<BackupView> {
  requireDatabase(config, storage);
  const lock = await waitForLock(storage, signal);
  try {
    await storage.blobs.recover();
    return viewBackup(
      path,
      await storage.backups.write(path, (draft) => fill(config, storage, draft, signal, environments)),
    );
  } finally {
    lock.unlock();
  }
}
