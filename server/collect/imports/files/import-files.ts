import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { LIMITS, megabytes } from "../../../engine/base";
import type { ImportFiles, ImportPath } from "../../ports/import-files";
import { type ReadItem, rejection, rejectionFor } from "../../rules/imports/read-item";
import { diskFile, refuseUnreadable, walk } from "./disk";
import { type Entry, foldersOf, NOT_A_FILE, TOO_MANY_ENTRIES, UPLOAD } from "./folder";
import { orNoRecords, readFile, readFolders } from "./read";

async function* readPath({ path, name }: ImportPath): AsyncGenerator<ReadItem> {
  try {
    const stats = await stat(path).catch(refuseUnreadable);
    if (stats.isFile()) yield* readFile(diskFile(path, name, stats.size), "disk");
    else if (!stats.isDirectory()) yield rejection(name, NOT_A_FILE);
    else yield* orNoRecords(name, readFolders(walk(resolve(path), name.replace(/\/$/, "")), "disk"));
  } catch (error) {
    yield rejectionFor(name, error);
  }
}

async function* readUploads(files: readonly File[]): AsyncGenerator<ReadItem> {
  const entries = files.map(
    (file): Entry => ({ path: file.name, size: file.size, read: async () => new Uint8Array(await file.arrayBuffer()) }),
  );
  if (files.length > LIMITS.importEntries) yield rejection(UPLOAD, TOO_MANY_ENTRIES);
  else if (files.reduce((sum, { size }) => sum + size, 0) > LIMITS.importUploadBytes) {
    yield rejection(UPLOAD, `it is over ${megabytes(LIMITS.importUploadBytes)}. Import it from the command line`);
  } else yield* orNoRecords(UPLOAD, readFolders(foldersOf("", entries), "upload"));
}

export function createImportFiles(): ImportFiles {
  return {
    async *read(paths) {
      for (const path of paths) yield* readPath(path);
    },
    readUploads,
  };
}
