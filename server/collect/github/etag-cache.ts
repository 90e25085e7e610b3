import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { MEGABYTE } from "../../engine/base";

const entrySchema = z.object({ etag: z.string().regex(/^[ -~]+$/), next: z.string().nullable(), value: z.unknown() });
type Entry = z.infer<typeof entrySchema>;

/** Neither method fails: without the cache, a request only costs more. */
export interface EtagCache {
  read(url: string): Promise<Entry | null>;
  write(url: string, entry: Entry): Promise<void>;
}

/** Entries hold only the fields that were read. Raise this when a schema gains one. */
const FORMAT = 1;
const OWN_FILE = /^[\da-f]{64}\./;
const DISK_BLOCK = 4096;

/** One file for each URL. Past `maxBytes`, those that were used longest ago go. */
export function createEtagCache(folder: string, maxBytes = 128 * MEGABYTE): EtagCache {
  const fileOf = (url: string): string =>
    join(folder, `${createHash("sha256").update(`${FORMAT} ${url}`).digest("hex")}.json`);
  let writtenSincePruning = Infinity;

  async function prune(): Promise<void> {
    const files: { path: string; size: number; usedAt: number }[] = [];
    for (const name of (await readdir(folder)).filter((name) => OWN_FILE.test(name))) {
      const path = join(folder, name);
      const found = await stat(path).catch(() => null);
      if (found) files.push({ path, size: Math.max(found.size, DISK_BLOCK), usedAt: found.mtimeMs });
    }
    let total = 0;
    for (const { path, size } of files.sort((a, b) => b.usedAt - a.usedAt)) {
      total += size;
      if (total > maxBytes * 0.9) await rm(path, { force: true });
    }
  }

  async function read(url: string): Promise<Entry> {
    const entry = entrySchema.parse(JSON.parse(await readFile(fileOf(url), "utf8")));
    await utimes(fileOf(url), new Date(), new Date());
    return entry;
  }

  async function write(url: string, entry: Entry): Promise<void> {
    const text = JSON.stringify(entry);
    const unfinished = `${fileOf(url)}.${randomUUID()}`;
    await mkdir(folder, { recursive: true });
    await writeFile(unfinished, text, { mode: 0o600 });
    await rename(unfinished, fileOf(url));
    writtenSincePruning += Math.max(Buffer.byteLength(text), DISK_BLOCK);
    if (writtenSincePruning < maxBytes * 0.1) return;
    writtenSincePruning = 0;
    await prune();
  }

  return { read: (url) => read(url).catch(() => null), write: (url, entry) => write(url, entry).catch(() => {}) };
}
