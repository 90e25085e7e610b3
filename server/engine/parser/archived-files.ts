import { pipeline, Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import { createGunzip } from "node:zlib";
import { Parser } from "tar";

const CHUNK_BYTES = 256 * 1024;

/** The text of each of these files that a workspace's archive holds, or null for one that would pass a limit. */
export async function archivedFiles(
  archive: Blob,
  paths: ReadonlySet<string>,
  most: { each: number; inAll: number },
): Promise<Map<string, string | null>> {
  let room = most.inAll;
  const texts = new Map<string, string | null>();
  if (paths.size === 0) return texts;
  const inWorkspace = (path: string): string => path.replace(/^\.\//, "");
  const parser = new Parser({
    filter: (path) => paths.has(inWorkspace(path)),
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      const fits = entry.size <= Math.min(most.each, room);
      if (fits) room -= entry.size;
      entry.on("end", () => texts.set(inWorkspace(entry.path), fits ? Buffer.concat(chunks).toString("utf8") : null));
      entry.on("data", (chunk) => fits && chunks.push(chunk));
    },
  });
  const packed = Readable.fromWeb(archive.stream() as ReadableStream);
  // Any error reaches the loop, and leaving the loop early is not one.
  for await (const chunk of pipeline(packed, createGunzip({ chunkSize: CHUNK_BYTES }), () => {})) {
    parser.write(chunk);
    if (texts.size === paths.size) break;
  }
  return texts;
}
