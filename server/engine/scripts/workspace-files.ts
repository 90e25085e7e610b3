import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { Parser } from "tar";

const LARGEST_FILE = 8 * 1024 * 1024;

/** Visits some files of a workspace's archive, one at a time. Files over 8 MB are left out. */
export async function eachWorkspaceFile(
  archive: Blob,
  wants: (path: string) => boolean,
  visit: (path: string, text: string) => void,
): Promise<void> {
  const pathOf = (name: string): string => name.replace(/^\.\//, "");
  const parser = new Parser({
    filter: (name, { size }) => size <= LARGEST_FILE && wants(pathOf(name)),
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      entry.on("data", (chunk: Buffer) => chunks.push(chunk));
      entry.on("end", () => entry.type === "File" && visit(pathOf(entry.path), Buffer.concat(chunks).toString()));
    },
  });
  // Unpacked here, as tar would do it on the thread that answers requests.
  await pipeline(Readable.from(archive.stream()), createGunzip({ chunkSize: 1024 * 1024 }), async (chunks) => {
    for await (const chunk of chunks) parser.write(chunk);
  });
  parser.end();
}

/** The text of each, by path. */
export async function readWorkspaceFiles(
  archive: Blob,
  wants: (path: string) => boolean,
): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  await eachWorkspaceFile(archive, wants, (path, text) => files.set(path, text));
  return files;
}
