import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync, statSync } from "node:fs";
import { copyFile, open, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { loadEnvironments, saveEnvironments } from "../../../engine";
import { listSome, Refusal } from "../../../engine/base";
import { flush, hashOfFile, ownFolder, sweepFolders, tryLockAlone } from "../../../engine/host";
import { blobPath, type Config } from "../../../platform";
import { FILES } from "../../../platform/rules";
import type { BackupFolder, Backups } from "../../ports/backups";
import { blobShelf } from "./shelves";

/** Most of a copy's time is the wait for the disk to confirm it. */
const COPIES_AT_ONCE = 16;

async function copyDurably(from: string, to: string): Promise<void> {
  await copyFile(from, to);
  const file = await open(to);
  await file.sync().finally(() => file.close());
}

async function copyBlobs(from: string, to: string, hashes: readonly string[], signal: AbortSignal): Promise<void> {
  const [source, target] = [join(from, FILES.blobs), join(to, FILES.blobs)];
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

function backupFolder(path: string): BackupFolder {
  const database = join(path, FILES.backedUpDatabase);
  const hashOf = (file: string): Promise<string | null> => hashOfFile(join(path, file)).catch(() => null);
  return { database, blobs: blobShelf(join(path, FILES.blobs)), hashOf };
}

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
  const text = readFileSync(file, "utf8");
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

export function createBackups(config: Config): Backups {
  const { dataDir } = config;
  const marker = join(dataDir, FILES.restoring);
  const database = join(dataDir, FILES.database);

  function requireEmptyTarget(): void {
    if (!existsSync(dataDir) || (existsSync(marker) && !existsSync(database))) return;
    if (!statSync(dataDir).isDirectory()) throw new Refusal("bad_input", `${dataDir} is not a folder.`);
    const held = readdirSync(dataDir).filter((name) => name !== "lost+found");
    if (held.length === 0) return;
    throw new Refusal(
      "conflict",
      `${dataDir} holds ${listSome(held)}, and a restore overwrites nothing. ` +
        "Stop Bugsmith and move that folder away, or name an empty one with --data.",
    );
  }

  return {
    async write(path, fill) {
      requireFree(path);
      mkdirSync(dirname(path), { recursive: true });
      await sweepFolders(dirname(path), /\.partial-\w+$/);
      const { path: draft, remove } = ownFolder(dirname(path), `${basename(path)}.partial`);
      try {
        // It is for its owner alone, like the data folder.
        mkdirSync(draft, { mode: 0o700 });
        const manifest = await fill({
          ...backupFolder(draft),
          copyBlobs: (hashes, signal) => copyBlobs(dataDir, draft, hashes, signal),
          saveEnvironments: (names, signal) => saveEnvironments(config, names, draft, signal),
        });
        await writeFile(join(draft, FILES.manifest), `${JSON.stringify(manifest, null, 2)}\n`, { flush: true });
        flush(draft);
        renameSync(draft, path);
        flush(dirname(path));
        return manifest;
      } finally {
        await remove();
      }
    },
    open: (path) => ({ manifest: readManifest(path), ...backupFolder(path) }),
    requireEmptyTarget,
    async install(path, { blobs, archives }, signal) {
      requireEmptyTarget();
      mkdirSync(dataDir, { recursive: true, mode: 0o700 });
      const lock = tryLockAlone(marker);
      if (!lock) throw new Refusal("conflict", `Another restore into ${dataDir} is under way.`);
      try {
        await copyDurably(join(path, FILES.backedUpDatabase), `${database}.draft`);
        await copyBlobs(path, dataDir, blobs, signal);
        const problems = await loadEnvironments(config, archives, path, signal);
        // A server may have started just before the marker was there.
        requireEmptyTarget();
        renameSync(`${database}.draft`, database);
        flush(dataDir);
        rmSync(marker);
        return problems;
      } finally {
        lock.unlock();
      }
    },
  };
}
