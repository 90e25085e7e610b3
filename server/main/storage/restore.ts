import { migrationsIn, refuseNewer } from "../../../db/files";
import { readMigrations } from "../../../db/migrate";
import { openDatabase } from "../../../db/open";
import { listSome, plural, Refusal } from "../../engine/base";
import type { Config } from "../../platform";
import { BACKUP_FORMAT, backupVersionSchema, FILES, type Manifest, manifestSchema } from "../../platform/rules";
import type { Storage } from "../ports/storage";
import type { BackupView } from "../views/storage";
import { viewBackup } from "./backup";

async function verify(config: Config, storage: Storage, path: string, signal: AbortSignal): Promise<Manifest> {
  const damaged = (what: string): Refusal =>
    new Refusal("bad_input", `The backup ${path} is damaged: ${what}. Nothing was restored.`);
  const backup = storage.backups.open(path);
  const version = backupVersionSchema.safeParse(backup.manifest).data;
  refuseNewer(version?.format ?? 0, BACKUP_FORMAT, path);
  refuseNewer(version?.migrations ?? 0, readMigrations(migrationsIn(config.packageRoot)).length, path);
  const manifest = manifestSchema.safeParse(backup.manifest).data;
  if (!manifest) throw damaged(`its ${FILES.manifest} can't be read`);

  if ((await backup.hashOf(FILES.backedUpDatabase)) !== manifest.database_sha256)
    throw damaged("its database is missing or changed");
  for (const { sandbox, sha256 } of manifest.archives) {
    if ((await backup.hashOf(`${sandbox}.tar`)) !== sha256) throw damaged(`its ${sandbox}.tar is missing or changed`);
  }
  const lost: string[] = [];
  for (const hash of manifest.blobs) {
    signal.throwIfAborted();
    if (!(await backup.blobs.isWhole(hash))) lost.push(hash);
  }
  if (lost.length > 0)
    throw damaged(`${plural(lost.length, "blob is", "blobs are")} missing or changed (${listSome(lost)})`);
  return manifest;
}

/** Makes a data folder of a backup. It needs an empty one, so it can neither overwrite data nor run under a server. */
export async function restore(
  config: Config,
  storage: Storage,
  path: string,
  signal: AbortSignal,
): Promise<BackupView> {
  storage.backups.requireEmptyTarget();
  const manifest = await verify(config, storage, path, signal);
  manifest.problems.push(...(await storage.backups.install(path, manifest, signal)));
  openDatabase(config.dataDir, migrationsIn(config.packageRoot)).$client.close();
  return viewBackup(path, manifest);
}
