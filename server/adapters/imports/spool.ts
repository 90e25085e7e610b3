import { open } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../domain/errors";
import { LIMITS, megabytes } from "../../domain/limits";
import { withTemporaryFolder } from "../temporary-folder";

/** One file that holds all that an archive unpacks to, end to end. So no entry's name ever reaches the disk. */
export interface Spool {
  size(): number;
  append(bytes: Uint8Array): Promise<void>;
  read(start: number, size: number): Promise<Uint8Array>;
  close(): Promise<void>;
}

export function refuseOverUnpackedLimit(bytes: number): void {
  if (bytes > LIMITS.importUnpackedBytes) {
    throw new Refusal("bad_input", `it unpacks to over ${megabytes(LIMITS.importUnpackedBytes)}`);
  }
}

export async function openSpool(): Promise<Spool> {
  // The folder is removed at once. The open file lasts until it is closed, so even a crash leaves nothing behind.
  const file = await withTemporaryFolder((folder) => open(join(folder, "unpacked"), "ax+"));
  let written = 0;
  return {
    size: () => written,
    async append(bytes) {
      written += bytes.length;
      refuseOverUnpackedLimit(written);
      await file.appendFile(bytes);
    },
    async read(start, size) {
      const { buffer, bytesRead } = await file.read(new Uint8Array(size), 0, size, start);
      return buffer.subarray(0, bytesRead);
    },
    close: () => file.close(),
  };
}
