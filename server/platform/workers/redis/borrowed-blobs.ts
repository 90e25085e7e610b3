import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CouldNotRun, DAY_MS } from "../../../engine/base";
import { withTemporaryFolder } from "../../../engine/host";
import type { BlobStore } from "../../../engine/ports";
import { fileBlobStore } from "../../blobs/file-blob-store";
import type { BorrowedBlobs } from "../../ports/server-link";

const DAYS_KEPT = 2;

interface Transport {
  download(hash: string, save: (response: Response) => Promise<void>): Promise<void>;
  upload(hash: string, body: Blob): Promise<unknown>;
}

/** Each day has a cache of its own, so old blobs can go without a record of which job still uses which. */
function todaysCache(folder: string): BlobStore {
  const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const old = readdirSync(folder).filter((day) => day < dayOf(Date.now() - DAYS_KEPT * DAY_MS));
  for (const day of old) rmSync(join(folder, day), { recursive: true, force: true });
  return fileBlobStore(join(folder, dayOf(Date.now())));
}

export function borrowBlobs(folder: string, { download, upload }: Transport): BorrowedBlobs {
  const cache = todaysCache(folder);
  const made = new Set<string>();
  const noting = (hash: string): string => {
    made.add(hash);
    return hash;
  };

  async function fetched(hash: string): Promise<string> {
    if (cache.has(hash)) return hash;
    await download(hash, (response) =>
      withTemporaryFolder(async (scratch) => {
        const path = join(scratch, "blob");
        await writeFile(path, (response.body ?? []) as AsyncIterable<Uint8Array>);
        if ((await cache.putFile(path)) !== hash) throw new CouldNotRun("network", `The blob ${hash} arrived damaged.`);
      }),
    );
    return hash;
  }

  return {
    store: {
      ...cache,
      put: (content) => noting(cache.put(content)),
      putFile: async (path) => noting(await cache.putFile(path)),
      open: async (hash) => cache.open(await fetched(hash)),
      readRange: async (hash, start, end) => cache.readRange(await fetched(hash), start, end),
      copyTo: async (hash, path) => cache.copyTo(await fetched(hash), path),
    },
    async fetch(hashes) {
      for (const hash of hashes) await fetched(hash);
    },
    async upload() {
      for (const hash of made) await upload(hash, await cache.open(hash));
    },
  };
}
