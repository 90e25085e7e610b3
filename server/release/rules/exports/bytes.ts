import { createHash } from "node:crypto";

/** Bytes that can be read any number of times, and are the same each time. */
export type Bytes = () => AsyncIterable<Uint8Array>;

export interface FolderEntry {
  path: string;
  executable: boolean;
  bytes: Bytes;
}

export interface Checksum {
  sha256: string;
  bytes: number;
}

export function textEntry(path: string, text: string | Uint8Array, executable = false): FolderEntry {
  return {
    path,
    executable,
    async *bytes() {
      yield Buffer.from(text);
    },
  };
}

export async function measure(chunks: AsyncIterable<Uint8Array>): Promise<Checksum> {
  const hash = createHash("sha256");
  let bytes = 0;
  for await (const chunk of chunks) {
    hash.update(chunk);
    bytes += chunk.length;
  }
  return { sha256: hash.digest("hex"), bytes };
}

/** A file of an export that is a folder. */
export interface TaskFile {
  path: string;
  text: string;
  executable: boolean;
}

export const plainFile = (path: string, text: string): TaskFile => ({ path, text, executable: false });
export const scriptFile = (path: string, text: string): TaskFile => ({ path, text, executable: true });
