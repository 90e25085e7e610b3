import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { CouldNotRun, describeIssues, jsonIfAny, LIMITS, MEGABYTE, megabytes, sha256 } from "../../engine/base";
import type { Caller, Reply, Request, Resource, Send } from "./connection";
import type { Repository } from "./schemas";

const entrySchema = z.object({ etag: z.string().regex(/^[ -~]+$/), next: z.string().nullable(), value: z.unknown() });
type Entry = z.infer<typeof entrySchema>;

/** Neither method fails: without the cache, a request only costs more. */
interface EtagCache {
  read(url: string): Promise<Entry | null>;
  write(url: string, entry: Entry): Promise<void>;
}

/** Entries hold only the fields that were read. Raise this when a schema gains one. */
const FORMAT = 1;
const OWN_FILE = /^[\da-f]{64}\./;
const DISK_BLOCK = 4096;

/** One file for each URL. Past `maxBytes`, those that were used longest ago go. */
export function createEtagCache(folder: string, maxBytes = 128 * MEGABYTE): EtagCache {
  const fileOf = (url: string): string => join(folder, `${sha256(`${FORMAT} ${url}`)}.json`);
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

export const PAGE_SIZE = 100;
const JSON_TYPE = "application/vnd.github+json";
const JSON_BYTES = 48 * MEGABYTE;
const GONE = [404, 410, 451];

export interface Page<Value> {
  value: Value;
  next: string | null;
  /** By the server's clock, in seconds. NaN where it doesn't say. */
  answeredAt: number;
}

interface Options {
  /** For what later runs ask again. */
  cached?: boolean;
  resource?: Resource;
  /** More statuses that mean there is no such thing. */
  absent?: number[];
}

const nextOf = ({ headers }: Reply): string | null =>
  /<([^<>]*)>; ?rel="next"/.exec(headers.get("link") ?? "")?.[1] ?? null;

function isFound({ status, message }: Reply, { absent = [], resource }: Options): boolean {
  if (status === 200) return true;
  if ([...GONE, ...absent].includes(status) || (status === 403 && /access blocked/i.test(message))) return false;
  if (status === 401)
    throw new CouldNotRun("refused", `GitHub wants a valid token (${message}). Make a new one, and set it.`);
  if (resource === "search" && (status === 422 || status === 400))
    throw new CouldNotRun("bad_input", `GitHub can't run this search (${message}). Change the query.`);
  const advice = "Check the API's address, and that the token may read this repository.";
  throw new CouldNotRun("refused", `GitHub refused the request (${message || `status ${status}`}). ${advice}`);
}

function readJson<Value>({ body }: Reply, schema: z.ZodType<Value>): Value {
  if (!body) throw new CouldNotRun("bad_reply", `GitHub's answer is over ${megabytes(JSON_BYTES)}.`);
  const parsed = schema.safeParse(jsonIfAny(body));
  if (parsed.success) return parsed.data;
  const problem = describeIssues(parsed.error.issues.slice(0, 1));
  throw new CouldNotRun(
    "bad_reply",
    `The answer is not as GitHub's API gives it (${problem}). Check the API's address.`,
  );
}

/** The API as one caller sees it. Null always means that there is no such thing. */
export class Client {
  constructor(
    private readonly connection: Send,
    private readonly cache: EtagCache,
    private readonly caller: Caller,
  ) {}

  log(line: string): void {
    this.caller.log(`${line}\n`);
  }

  /** A 410 is the answer both for a deleted thing and, at every address, for a version of the API that is retired. */
  private async send(address: string, request: Request): Promise<Reply> {
    const reply = await this.connection(address, request, this.caller);
    if (reply.status !== 410) return reply;
    const anyAddress = (): Promise<Reply> =>
      this.connection("/rate_limit", { accept: JSON_TYPE, resource: "free", maxBytes: JSON_BYTES }, this.caller);
    if (!/version/i.test(reply.message) && (await anyAddress()).status !== 410) return reply;
    throw new CouldNotRun(
      "refused",
      `GitHub has retired the version of its API that this Bugsmith uses (${reply.message}). Upgrade Bugsmith.`,
    );
  }

  async page<Value>(address: string, schema: z.ZodType<Value>, options: Options = {}): Promise<Page<Value> | null> {
    const entry = options.cached ? await this.cache.read(address) : null;
    const known = entry && schema.safeParse(entry.value);
    const request = { accept: JSON_TYPE, resource: options.resource ?? "core", maxBytes: JSON_BYTES };
    const reply = await this.send(address, { ...request, etag: known?.success ? entry?.etag : undefined });
    const answeredAt = Date.parse(reply.headers.get("date") ?? "") / 1000;
    if (reply.status === 304 && entry && known?.success) return { value: known.data, next: entry.next, answeredAt };
    if (!isFound(reply, options)) return null;

    const value = readJson(reply, schema);
    const next = nextOf(reply);
    const etag = reply.headers.get("etag");
    // A full last page can gain a next one and keep its ETag.
    const mayGrowUnseen = Array.isArray(value) && value.length >= PAGE_SIZE && next === null;
    if (options.cached && etag && !mayGrowUnseen) await this.cache.write(address, { etag, next, value });
    return { value, next, answeredAt };
  }

  /** False for a private repository that no admin has named, although the token opens it. */
  mayRead(repository: Repository): boolean {
    return !(repository.private && this.caller.withholdsCredentials?.(repository.html_url));
  }

  async get<Value>(address: string, schema: z.ZodType<Value>, options?: Options): Promise<Value | null> {
    return (await this.page(address, schema, options))?.value ?? null;
  }

  /** Follows the Link headers for at most `pages` pages. */
  async list<Item>(address: string, schema: z.ZodType<Item[]>, pages: number, options?: Options): Promise<Item[]> {
    const items: Item[] = [];
    let next: string | null = `${address}${address.includes("?") ? "&" : "?"}per_page=${PAGE_SIZE}`;
    for (let read = 0; next && read < pages; read++) {
      const found: Page<Item[]> | null = await this.page(next, schema, options);
      for (const item of found?.value ?? []) items.push(item);
      next = found?.next ?? null;
    }
    return items;
  }

  async bytes(address: string, accept: string, options: Options = {}): Promise<Buffer | "over_limit" | null> {
    const reply = await this.send(address, { accept, resource: "core", maxBytes: LIMITS.patchBytes });
    return isFound(reply, options) ? (reply.body ?? "over_limit") : null;
  }
}
