import { Gzip, Zip, ZipDeflate } from "fflate";
import { Header, Pax } from "tar";
import { Refusal } from "../../../engine/base";
import type { Archive } from "../downloads";
import { type FolderEntry, measure } from "./bytes";

// Both packers compress with fflate: zlib's bytes differ between builds of Node, and so would a checksum.

const BLOCK = 512;
const MOST_IN_A_ZIP = { files: 0xffff, bytes: 0xffffffff };
const NOTHING = new Uint8Array();

const modeOf = ({ executable }: FolderEntry): number => (executable ? 0o755 : 0o644);

async function* tar(top: string, entries: AsyncIterable<FolderEntry>): AsyncGenerator<Uint8Array> {
  const mtime = new Date("2000-01-01T00:00:00Z");
  for await (const entry of entries) {
    const path = `${top}/${entry.path}`;
    const { bytes: size } = await measure(entry.bytes());
    const block = Buffer.alloc(BLOCK);
    const needsPax = new Header({ path, size, mtime, mode: modeOf(entry), uid: 0, gid: 0, type: "File" }).encode(block);
    if (needsPax) yield new Pax({ path, mtime }).encode();
    yield block;
    yield* entry.bytes();
    yield Buffer.alloc((BLOCK - (size % BLOCK)) % BLOCK);
  }
  yield Buffer.alloc(2 * BLOCK);
}

async function* gzip(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const packer = new Gzip({ mtime: 0 }, (chunk) => ready.push(chunk));
  for await (const chunk of chunks) {
    packer.push(chunk);
    yield* ready.splice(0);
  }
  packer.push(NOTHING, true);
  yield* ready;
}

async function* zip(top: string, entries: AsyncIterable<FolderEntry>): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const total = { files: 0, bytes: 0 };
  const packer = new Zip((error, chunk) => {
    if (error) throw error;
    total.bytes += chunk.length;
    ready.push(chunk);
  });
  for await (const entry of entries) {
    const file = new ZipDeflate(`${top}/${entry.path}`);
    // A zip holds local time, so this date reads the same in every zone.
    Object.assign(file, { mtime: new Date(2000, 0, 1), os: 3, attrs: (0o100000 | modeOf(entry)) << 16 });
    packer.add(file);
    for await (const chunk of entry.bytes()) {
      file.push(chunk);
      yield* ready.splice(0);
    }
    file.push(NOTHING, true);
    if (++total.files > MOST_IN_A_ZIP.files || total.bytes > MOST_IN_A_ZIP.bytes) {
      throw new Refusal("bad_input", "This is too much for a zip archive. Ask for tar.gz.");
    }
  }
  packer.end();
  yield* ready;
}

/** An archive that unpacks to the one folder `top`. */
export function packed(archive: Archive, top: string, entries: AsyncIterable<FolderEntry>): AsyncIterable<Uint8Array> {
  if (archive === "zip") return zip(top, entries);
  return archive === "tar" ? tar(top, entries) : gzip(tar(top, entries));
}
