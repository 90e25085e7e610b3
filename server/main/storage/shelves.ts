import { renameSync, rmSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { hashOfFile, isMissing, tryLockAlone } from "../../engine/host";
import type { BlobStore } from "../../engine/ports";
import { blobPath, fileBlobStore, HASH } from "../../platform";
import { FILES, type StoredFile } from "../../platform/rules";

export interface Shelf {
  list(): AsyncIterable<StoredFile>;
  /** Removes a file, unless it has been used since `usedBy`. */
  remove(name: string, usedBy: number): boolean;
}

/** A folder of blobs, as those who look after it see it. */
export interface BlobShelf extends Shelf, BlobStore {
  /** Whether its bytes can be read, and have the hash that names them. */
  isWhole(hash: string): Promise<boolean>;
  createdAt(hash: string): number;
  /** What writers that were killed have left. */
  drafts: Shelf;
  /** Puts back what a collection had set aside when it was killed. */
  recover(): Promise<void>;
}

const DRAFT = /^[0-9a-f]{64}\.[0-9a-f-]{36}$/;
const SET_ASIDE = /^[0-9a-f]{64}\.taken$/;
const JOB_LOG = /^\d+\.log$/;

async function namesIn(folder: string, pattern: RegExp): Promise<string[]> {
  try {
    return (await readdir(folder)).filter((name) => pattern.test(name));
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}

async function* filesIn(folder: string, pattern: RegExp): AsyncGenerator<StoredFile> {
  for (const name of await namesIn(folder, pattern)) {
    const found = statSync(join(folder, name), { throwIfNoEntry: false });
    if (found?.isFile()) yield { name, bytes: found.size, usedAt: found.mtimeMs };
  }
}

function removeIfUnused(path: string, usedBy: number): boolean {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found || found.mtimeMs > usedBy) return false;
  rmSync(path, { force: true });
  return true;
}

/** Each is named by its job's id. */
export function jobLogsIn(dataDir: string): Shelf {
  const folder = join(dataDir, FILES.jobLogs);
  return {
    list: () => filesIn(folder, JOB_LOG),
    remove: (name, usedBy) => removeIfUnused(join(folder, name), usedBy),
  };
}

/** Those of a data folder, or of a backup. */
export function blobsIn(dataDir: string): BlobShelf {
  const folder = join(dataDir, FILES.blobs);
  const pathOf = (name: string): string => join(folder, name.slice(0, 2), name);
  async function* list(pattern: RegExp): AsyncGenerator<StoredFile> {
    for (const part of await namesIn(folder, /^[0-9a-f]{2}$/)) {
      for await (const file of filesIn(join(folder, part), pattern)) if (file.name.startsWith(part)) yield file;
    }
  }

  return {
    ...fileBlobStore(folder),
    list: () => list(HASH),
    // It is moved before its age is read. A put that came earlier shows in that age, and a later one writes it anew.
    remove(hash, usedBy) {
      const path = blobPath(folder, hash);
      if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) > usedBy) return false;
      renameSync(path, `${path}.taken`);
      if (removeIfUnused(`${path}.taken`, usedBy)) return true;
      renameSync(`${path}.taken`, path);
      return false;
    },
    async recover() {
      for await (const { name } of list(SET_ASIDE)) {
        const path = pathOf(name).replace(/\.taken$/, "");
        if (statSync(path, { throwIfNoEntry: false })) rmSync(pathOf(name));
        else renameSync(pathOf(name), path);
      }
    },
    isWhole: async (hash) => (await hashOfFile(blobPath(folder, hash)).catch(() => null)) === hash,
    createdAt: (hash) => statSync(blobPath(folder, hash), { throwIfNoEntry: false })?.birthtimeMs ?? 0,
    drafts: { list: () => list(DRAFT), remove: (name, usedBy) => removeIfUnused(pathOf(name), usedBy) },
  };
}

export async function namesOn(shelf: Shelf): Promise<string[]> {
  const names: string[] = [];
  for await (const { name } of shelf.list()) names.push(name);
  return names;
}

/** Keeps collections and backups apart. Null while another holds it. It ends with its process. */
export const tryLockFolder = (dataDir: string): ReturnType<typeof tryLockAlone> =>
  tryLockAlone(join(dataDir, FILES.lock));
