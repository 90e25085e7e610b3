import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { decodeUtf8, LIMITS, megabytes } from "../../../engine/base";
import { agentIssueBench } from "../../rules/imports/agentissue-bench";
import { jsonItems, parquetItems } from "../../rules/imports/data-files";
import { refuse } from "../../rules/imports/fields";
import {
  containerOf,
  type FolderFile,
  type FolderFormat,
  hasArchiveName,
  hasDataName,
} from "../../rules/imports/files";
import { readItems } from "../../rules/imports/items";
import { liveHarnessBench } from "../../rules/imports/live-harness-bench";
import { type ReadItem, readItem, rejection, rejectionFor } from "../../rules/imports/records";
import { archiveFolders } from "./archive";
import {
  diskFile,
  type Entry,
  type Folder,
  foldersOf,
  type Listing,
  NOT_A_FILE,
  refuseUnreadable,
  type SourceFile,
  TOO_MANY_ENTRIES,
  UPLOAD,
  walk,
} from "./folder";

type Origin = "disk" | "archive" | "upload";

const FOLDER_FORMATS = [liveHarnessBench, agentIssueBench];

async function* orNoRecords(where: string, items: AsyncIterable<ReadItem>): AsyncGenerator<ReadItem> {
  let isEmpty = true;
  for await (const item of items) {
    isEmpty = false;
    yield item;
  }
  if (isEmpty) yield rejection(where, "it holds no issues or instances");
}

async function recordsIn({ name, where, size, read }: SourceFile, origin: Origin): Promise<AsyncIterable<ReadItem>> {
  if (size > LIMITS.importFileBytes) refuse(`it is over ${megabytes(LIMITS.importFileBytes)}. Split it`);
  const bytes = await read();
  if (bytes.length === 0) refuse("it is empty");
  const container = containerOf(bytes);
  if (container === "parquet") return readItems(where, parquetItems(where, bytes));
  if (container === "text") {
    const text =
      hasArchiveName(name) || /\.parquet$/i.test(name) ? new TextDecoder().decode(bytes.subarray(0, 100)) : null;
    if (text?.startsWith("version https://git-lfs")) refuse("it is only a Git LFS pointer. Run git lfs pull");
    if (text !== null && !/^\s*[[{]/.test(text)) refuse("it is damaged, or is not what its name says");
    return readItems(where, jsonItems(where, decodeUtf8(bytes, "it")));
  }
  if (origin === "archive") refuse("an archive inside an archive isn't unpacked. Import it by itself");
  if (container === "other_archive")
    refuse("only .zip, .tar and .tar.gz are unpacked. Unpack it, and import the folder");
  return orNoRecords(where, readFolders(archiveFolders(where, bytes), "archive"));
}

/** The records of a data file or an archive, told by its content. */
async function* readFile(file: SourceFile, origin: Origin): AsyncGenerator<ReadItem> {
  try {
    yield* await recordsIn(file, origin);
  } catch (error) {
    yield rejectionFor(file.where, error);
  }
}

async function readInstance(format: FolderFormat, folder: Folder): Promise<ReadItem> {
  const files: FolderFile[] = [];
  let total = 0;
  for (const { name, where, size, read } of folder.files.filter((file) => format.takes(file.name))) {
    total += size;
    if (total > LIMITS.importInstanceBytes) {
      return rejection(folder.where, `with ${name}, its files are over ${megabytes(LIMITS.importInstanceBytes)}`);
    }
    try {
      files.push({ name, bytes: await read() });
    } catch (error) {
      return rejectionFor(where, error);
    }
  }
  return readItem(folder.where, () => format.read(folder.name, files));
}

async function* readFolder(folder: Folder, origin: Origin): AsyncGenerator<ReadItem> {
  const names = folder.files.map(({ name }) => name);
  const format = FOLDER_FORMATS.find(({ matches }) => matches(folder.name, names));
  if (format) yield await readInstance(format, folder);
  const wereChosenByHand = origin === "upload" && folder.name === "" && !format;
  for (const file of folder.files) {
    if (format?.takes(file.name)) continue;
    if (wereChosenByHand || hasDataName(file.name) || hasArchiveName(file.name)) yield* readFile(file, origin);
  }
}

async function* readFolders(listing: Listing, origin: Origin): AsyncGenerator<ReadItem> {
  for await (const listed of listing) {
    if ("reason" in listed) yield listed;
    else yield* readFolder(listed, origin);
  }
}

/** Every record in these files, folders and archives. `name` is what messages call each. */
export async function* readPaths(paths: readonly { path: string; name: string }[]): AsyncGenerator<ReadItem> {
  for (const { path, name } of paths) {
    try {
      const stats = await stat(path).catch(refuseUnreadable);
      if (stats.isFile()) yield* readFile(diskFile(path, name, stats.size), "disk");
      else if (!stats.isDirectory()) yield rejection(name, NOT_A_FILE);
      else yield* orNoRecords(name, readFolders(walk(resolve(path), name.replace(/\/$/, "")), "disk"));
    } catch (error) {
      yield rejectionFor(name, error);
    }
  }
}

/** The same for uploads. A file's name may hold its place in a dropped folder, such as `run/issue_7/f2p.txt`. */
export async function* readUploads(files: readonly File[]): AsyncGenerator<ReadItem> {
  const entries = files.map(
    (file): Entry => ({ path: file.name, size: file.size, read: async () => new Uint8Array(await file.arrayBuffer()) }),
  );
  if (files.length > LIMITS.importEntries) yield rejection(UPLOAD, TOO_MANY_ENTRIES);
  else if (files.reduce((sum, { size }) => sum + size, 0) > LIMITS.importUploadBytes) {
    yield rejection(UPLOAD, `it is over ${megabytes(LIMITS.importUploadBytes)}. Import it from the command line`);
  } else yield* orNoRecords(UPLOAD, readFolders(foldersOf("", entries), "upload"));
}
