import { type FileHandle, open } from "node:fs/promises";
import { join } from "node:path";
import { createGunzip } from "node:zlib";
import { Parser, type ReadEntry } from "tar";
import yauzl, { type Entry as ZipEntry, type ZipFile } from "yauzl";
import { LIMITS, MEGABYTE, messageOf, Refusal } from "../../../engine/base";
import { withTemporaryFolder } from "../../../engine/host";
import { containerOf, type Rejection, refuse, refuseOverUnpackedLimit } from "../../rules";
import { type Entry, type Folder, foldersOf, LINK_NOT_FOLLOWED, NOT_A_FILE, TOO_MANY_ENTRIES } from "./folder";

/** One file that holds all that an archive unpacks to, end to end. So no entry's name ever reaches the disk. */
class Spool {
  size = 0;

  constructor(private readonly file: FileHandle) {}

  async append(bytes: Uint8Array): Promise<void> {
    this.size += bytes.length;
    refuseOverUnpackedLimit(this.size);
    await this.file.appendFile(bytes);
  }

  async read(start: number, size: number): Promise<Uint8Array> {
    const { buffer, bytesRead } = await this.file.read(new Uint8Array(size), 0, size, start);
    return buffer.subarray(0, bytesRead);
  }
}

const FILE_TYPES = ["File", "OldFile", "ContiguousFile"];

function* slicesOf(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += MEGABYTE) yield bytes.subarray(start, start + MEGABYTE);
}

async function unpackTar(bytes: Buffer, spool: Spool): Promise<Entry[]> {
  const entries: Entry[] = [];
  const unwritten: Buffer[] = [];
  let count = 0;
  let stated = 0;
  let hasEnded = false;
  let failure: unknown;

  const take = (entry: ReadEntry): void => {
    const { path, type, size } = entry;
    count++;
    if (FILE_TYPES.includes(type)) {
      const start = stated;
      stated += size;
      entries.push({ path, size, read: () => spool.read(start, size) });
      entry.on("data", (chunk) => unwritten.push(chunk));
    } else if (type !== "Directory")
      entries.push({ path, problem: type.endsWith("Link") ? LINK_NOT_FOLLOWED : NOT_A_FILE });
    entry.resume();
  };
  const parser = new Parser({ strict: true, onReadEntry: take });
  parser.on("ignoredEntry", take);
  parser.on("eof", () => (hasEnded = true));
  parser.on("error", (error) => (failure ??= error));

  // Unpacked here and not by the parser, so that headers and padding count too.
  const chunks = containerOf(bytes) === "gzip" ? createGunzip({ chunkSize: MEGABYTE }).end(bytes) : slicesOf(bytes);
  let unpacked = 0;
  for await (const chunk of chunks) {
    if (unpacked === 0 && containerOf(chunk) !== "tar") {
      refuse("it is compressed, but holds no tar archive. Unpack it, and import the file");
    }
    unpacked += chunk.length;
    // Past the archive's end, the parser would only hoard what it is given.
    if (!hasEnded) parser.write(chunk);
    if (failure) throw failure;
    if (count > LIMITS.importEntries) refuse(TOO_MANY_ENTRIES);
    refuseOverUnpackedLimit(Math.max(unpacked, stated));
    await spool.append(Buffer.concat(unwritten.splice(0)));
  }
  if (!hasEnded || spool.size !== stated) throw new Error("it was cut short");
  return entries;
}

const UTF8_NAME = 0x800;
const FILE_TYPE = 0o170000;
const LINK = 0o120000;

// Most tools write names in UTF-8, and not all of them say so.
const pathOf = (entry: ZipEntry): string =>
  yauzl.getFileNameLowLevel(UTF8_NAME, entry.fileNameRaw, entry.extraFields, false);

async function unpackEntry(zip: ZipFile, entry: ZipEntry, spool: Spool): Promise<Entry> {
  const path = pathOf(entry);
  if (((entry.externalFileAttributes >>> 16) & FILE_TYPE) === LINK) return { path, problem: LINK_NOT_FOLLOWED };
  if (entry.isEncrypted()) refuse("it needs a password. Unpack it, and import the folder");
  const start = spool.size;
  for await (const chunk of await zip.openReadStreamPromise(entry)) await spool.append(chunk);
  const size = spool.size - start;
  return { path, size, read: () => spool.read(start, size) };
}

async function unpackZip(bytes: Buffer, spool: Spool): Promise<Entry[]> {
  // Left to decode names, yauzl gives up on the whole archive at the first unsafe one.
  const zip = await yauzl.fromBufferPromise(bytes, { decodeStrings: false, validateEntrySizes: true });
  if (zip.entryCount > LIMITS.importEntries) refuse(TOO_MANY_ENTRIES);
  const files: ZipEntry[] = [];
  for await (const entry of zip.eachEntry()) if (!pathOf(entry).endsWith("/")) files.push(entry);
  // The stated sizes only make the refusal quick: the spool counts for itself. Entries may share their packed bytes.
  refuseOverUnpackedLimit(
    files.reduce((sum, entry) => sum + Math.max(entry.uncompressedSize, entry.compressedSize), 0),
  );

  const entries: Entry[] = [];
  for (const file of files) entries.push(await unpackEntry(zip, file, spool));
  return entries;
}

/** The folders of an archive. A damaged one is refused whole, since a folder of it could lack files unnoticed. */
export async function* archiveFolders(where: string, bytes: Uint8Array): AsyncGenerator<Folder | Rejection> {
  const unpack = containerOf(bytes) === "zip" ? unpackZip : unpackTar;
  // The folder is removed at once. The open file lasts until it is closed, so even a crash leaves nothing behind.
  const file = await withTemporaryFolder((folder) => open(join(folder, "unpacked"), "ax+"));
  const spool = new Spool(file);
  try {
    const entries = await unpack(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), spool).catch((error) => {
      throw error instanceof Refusal ? error : new Refusal("bad_input", `it can't be unpacked (${messageOf(error)})`);
    });
    yield* foldersOf(where, entries);
  } finally {
    await file.close();
  }
}
