import { createGunzip } from "node:zlib";
import { Parser, type ReadEntry } from "tar";
import { Refusal } from "../../domain/errors";
import { LIMITS, MEGABYTE } from "../../domain/limits";
import { containerOf } from "../../formats/imports/container";
import { type Entry, TOO_MANY_ENTRIES } from "./entries";
import { LINK_NOT_FOLLOWED, NOT_A_FILE } from "./folder";
import { refuseOverUnpackedLimit, type Spool } from "./spool";

const FILE_TYPES = ["File", "OldFile", "ContiguousFile"];

function* slicesOf(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += MEGABYTE) yield bytes.subarray(start, start + MEGABYTE);
}

export async function unpackTar(bytes: Buffer, spool: Spool): Promise<Entry[]> {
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
      throw new Refusal("bad_input", "it is compressed, but holds no tar archive. Unpack it, and import the file");
    }
    unpacked += chunk.length;
    // Past the archive's end, the parser would only hoard what it is given.
    if (!hasEnded) parser.write(chunk);
    if (failure) throw failure;
    if (count > LIMITS.importEntries) throw new Refusal("bad_input", TOO_MANY_ENTRIES);
    refuseOverUnpackedLimit(Math.max(unpacked, stated));
    await spool.append(Buffer.concat(unwritten.splice(0)));
  }
  if (!hasEnded || spool.size() !== stated) throw new Error("it was cut short");
  return entries;
}
