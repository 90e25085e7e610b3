import yauzl, { type Entry as ZipEntry, type ZipFile } from "yauzl";
import { Refusal } from "../../domain/errors";
import { LIMITS } from "../../domain/limits";
import { type Entry, TOO_MANY_ENTRIES } from "./entries";
import { LINK_NOT_FOLLOWED } from "./folder";
import { refuseOverUnpackedLimit, type Spool } from "./spool";

const UTF8_NAME = 0x800;
const FILE_TYPE = 0o170000;
const LINK = 0o120000;

// Most tools write names in UTF-8, and not all of them say so.
const pathOf = (entry: ZipEntry): string =>
  yauzl.getFileNameLowLevel(UTF8_NAME, entry.fileNameRaw, entry.extraFields, false);

async function unpackEntry(zip: ZipFile, entry: ZipEntry, spool: Spool): Promise<Entry> {
  const path = pathOf(entry);
  if (((entry.externalFileAttributes >>> 16) & FILE_TYPE) === LINK) return { path, problem: LINK_NOT_FOLLOWED };
  if (entry.isEncrypted()) throw new Refusal("bad_input", "it needs a password. Unpack it, and import the folder");
  const start = spool.size();
  for await (const chunk of await zip.openReadStreamPromise(entry)) await spool.append(chunk);
  const size = spool.size() - start;
  return { path, size, read: () => spool.read(start, size) };
}

export async function unpackZip(bytes: Buffer, spool: Spool): Promise<Entry[]> {
  // Left to decode names, yauzl gives up on the whole archive at the first unsafe one.
  const zip = await yauzl.fromBufferPromise(bytes, { decodeStrings: false, validateEntrySizes: true });
  if (zip.entryCount > LIMITS.importEntries) throw new Refusal("bad_input", TOO_MANY_ENTRIES);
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
