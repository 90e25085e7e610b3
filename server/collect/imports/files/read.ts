import { decodeUtf8, LIMITS, megabytes } from "../../../engine/base";
import { agentIssueBench } from "../../rules/imports/agentissue-bench";
import { containerOf, hasArchiveName, hasDataName } from "../../rules/imports/container";
import { refuse } from "../../rules/imports/fields";
import type { FolderFile, FolderFormat } from "../../rules/imports/folder-files";
import { readItems } from "../../rules/imports/items";
import { jsonItems } from "../../rules/imports/json-items";
import { liveHarnessBench } from "../../rules/imports/live-harness-bench";
import { parquetItems } from "../../rules/imports/parquet-items";
import { type ReadItem, readItem, rejection, rejectionFor } from "../../rules/imports/read-item";
import { archiveFolders } from "./archive";
import type { Folder, Listing, SourceFile } from "./folder";

type Origin = "disk" | "archive" | "upload";

const FOLDER_FORMATS = [liveHarnessBench, agentIssueBench];

export async function* orNoRecords(where: string, outcomes: AsyncIterable<ReadItem>): AsyncGenerator<ReadItem> {
  let isEmpty = true;
  for await (const outcome of outcomes) {
    isEmpty = false;
    yield outcome;
  }
  if (isEmpty) yield rejection(where, "it holds no issues or instances");
}

async function outcomesIn({ name, where, size, read }: SourceFile, origin: Origin): Promise<AsyncIterable<ReadItem>> {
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
export async function* readFile(file: SourceFile, origin: Origin): AsyncGenerator<ReadItem> {
  try {
    yield* await outcomesIn(file, origin);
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

export async function* readFolders(listing: Listing, origin: Origin): AsyncGenerator<ReadItem> {
  for await (const listed of listing) {
    if ("reason" in listed) yield listed;
    else yield* readFolder(listed, origin);
  }
}
