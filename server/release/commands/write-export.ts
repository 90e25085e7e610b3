import { createHash, randomUUID } from "node:crypto";
import { createReadStream, createWriteStream, existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { and, eq, or, sql } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { auditLog, releases } from "../../../db/schema";
import { messageOf, Refusal, sha256 } from "../../engine/base";
import { atomicallyWhenFree, audit, type Context, remark, stopSignal } from "../../platform";
import { isLocked, LOCKED } from "../../platform/rules";
import { type FolderEntry, measure } from "../rules/exports/bytes";

const ACTION = "release.export";
const LOCK_WAIT_MS = 3000;

function recordExport(context: Context, name: string, detail: { format: string; sha256: string }): Promise<void> {
  return atomicallyWhenFree(context, AbortSignal.timeout(LOCK_WAIT_MS), () => audit(context, ACTION, name, detail));
}

/** Whether a file or folder with this checksum is one that this installation wrote, and so can write again. */
function isOwnExport({ db }: Context, sha256: string): boolean {
  const isFrozen = or(...[releases.all_blob, releases.train_blob, releases.test_blob].map((blob) => eq(blob, sha256)));
  const wasWritten = and(eq(auditLog.action, ACTION), sql`${auditLog.detail} ->> '$.sha256' = ${sha256}`);
  return hasRow(db, releases, isFrozen) || hasRow(db, auditLog, wasWritten);
}

interface Destination {
  path: string;
  /** Whether what has this checksum is an earlier export. Nothing else is ever replaced. */
  isOwn(sha256: string): boolean;
  signal: AbortSignal;
}

function refuse(path: string, cause: string): never {
  throw new Refusal("bad_input", `${path} can't be written: ${cause}.`);
}

async function write(
  path: string,
  chunks: AsyncIterable<Uint8Array>,
  signal: AbortSignal,
  mode = 0o666,
): Promise<string> {
  const hash = createHash("sha256");
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(hashed, createWriteStream(path, { mode }), { signal });
  return hash.digest("hex");
}

const checksumOf = async (path: string): Promise<string> => (await measure(createReadStream(path))).sha256;

/** It is written beside its place and then moved there, so a failure leaves what was there. Gives its checksum. */
async function writeFile({ path, isOwn, signal }: Destination, chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const present = statSync(path, { throwIfNoEntry: false });
  if (present?.isDirectory()) refuse(path, "it is a folder");
  // A pipe or a device, such as /dev/stdout.
  if (present && !present.isFile()) return write(path, chunks, signal);

  const target = present ? realpathSync(path) : path;
  const draft = join(dirname(target), `.bugsmith-${randomUUID()}`);
  await mkdir(dirname(target), { recursive: true });
  try {
    const written = await write(draft, chunks, signal);
    const before = present?.size ? await checksumOf(target) : written;
    if (before !== written && !isOwn(before))
      refuse(path, "a file that is not an export is there. Move it, or choose another name");
    await rename(draft, target);
    return written;
  } finally {
    await rm(draft, { force: true });
  }
}

/** The checksum of what `sha256sum` prints for a folder's files, in order of their paths. */
function folderChecksum(files: ReadonlyMap<string, string>): string {
  const paths = [...files.keys()].sort();
  return sha256(paths.map((path) => `${files.get(path)}  ./${path}\n`).join(""));
}

async function checksumsIn(folder: string, names: readonly string[], above = ""): Promise<[string, string][]> {
  const files: [string, string][] = [];
  for (const name of names) {
    const path = join(folder, above, name);
    const stats = lstatSync(path);
    const inside = stats.isDirectory() ? await readdir(path) : [];
    if (inside.length > 0) files.push(...(await checksumsIn(folder, inside, `${above}${name}/`)));
    else files.push([above + name, stats.isFile() ? await checksumOf(path) : "not a file"]);
  }
  return files;
}

async function writeFolder({ path, isOwn, signal }: Destination, entries: AsyncIterable<FolderEntry>): Promise<string> {
  const existed = existsSync(path);
  if (existed && !statSync(path).isDirectory()) refuse(path, "it is a file, and this format is a folder");
  const present = existed ? await readdir(path) : [];
  const refuseStranger = (): never =>
    refuse(path, "it holds files that are not an export's. Choose a new or empty folder");
  // No export has a hidden file, and this spares reading a whole home folder or repository to find that out.
  if (present.some((name) => name.startsWith("."))) refuseStranger();

  const draft = join(path, `.bugsmith-${randomUUID()}`);
  await mkdir(draft, { recursive: true });
  try {
    const files = new Map<string, string>();
    for await (const entry of entries) {
      const file = join(draft, entry.path);
      await mkdir(dirname(file), { recursive: true });
      files.set(entry.path, await write(file, entry.bytes(), signal, entry.executable ? 0o777 : 0o666));
    }
    const written = folderChecksum(files);
    const before = present.length > 0 ? folderChecksum(new Map(await checksumsIn(path, present))) : written;
    if (before !== written && !isOwn(before)) refuseStranger();
    for (const name of present) await rm(join(path, name), { recursive: true });
    for (const name of await readdir(draft)) await rename(join(draft, name), join(path, name));
    return written;
  } catch (error) {
    if (!existed) await rm(path, { recursive: true, force: true });
    throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** Writes a file or a folder of a board, notes it as one that may be replaced later, and gives its checksum. */
export async function writeExport(
  context: Context,
  { name, format, path }: { name: string; format: string; path: string },
  content: { file: AsyncIterable<Uint8Array> } | { folder: AsyncIterable<FolderEntry> },
): Promise<string> {
  const destination = { path, isOwn: (sha256: string) => isOwnExport(context, sha256), signal: stopSignal() };
  try {
    const sha256 = await ("file" in content
      ? writeFile(destination, content.file)
      : writeFolder(destination, content.folder));
    await recordExport(context, name, { format, sha256 }).catch((error: unknown) => {
      if (!isLocked(error)) throw error;
      remark(`${LOCKED} The export is whole, but is not in the audit log, and a later one may not replace it.`);
    });
    return sha256;
  } catch (error) {
    destination.signal.throwIfAborted();
    if (!(error instanceof Error && "syscall" in error)) throw error;
    return refuse(path, messageOf(error));
  }
}
