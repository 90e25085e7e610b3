import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { archiveFolders, LINK_NOT_FOLLOWED, type Listing, refuseUnreadable, walk } from "../../collect";
import { containerOf, refuse } from "../../collect/rules";
import { LIMITS, megabytes, Refusal } from "../../engine/base";
import { mayBeSubmitted, type SubmittedFile } from "../rules/submitted-files";

const naming =
  (name: string) =>
  (error: unknown): never => {
    if (error instanceof Refusal) refuse(`${name} can't be read: ${error.message}.`);
    throw error;
  };

/** Collects files, and refuses them before they are read once they pass the limit together. */
class Collection {
  readonly files: SubmittedFile[] = [];
  private bytes = 0;

  private count(size: number): void {
    this.bytes += size;
    if (this.bytes > LIMITS.submissionBytes) refuse(`the files are over ${megabytes(LIMITS.submissionBytes)} together`);
  }

  async addListing(listing: Listing): Promise<void> {
    const before = this.files.length;
    for await (const listed of listing) {
      if ("reason" in listed) {
        const isHarmless = listed.reason.includes(LINK_NOT_FOLLOWED) && !mayBeSubmitted(listed.where);
        if (!isHarmless) refuse(`${listed.where}: ${listed.reason.replace(/\.$/, "")}`);
        continue;
      }
      for (const { where, size, read } of listed.files.filter(({ name }) => mayBeSubmitted(name))) {
        this.count(size);
        this.files.push({ name: where, bytes: await read() });
      }
    }
    if (this.files.length === before) refuse("it holds no patch, JSON, JSONL or trajectory");
  }

  async addFile(name: string, bytes: Uint8Array): Promise<void> {
    const container = containerOf(bytes);
    if (container === "other_archive") refuse("only .zip, .tar and .tar.gz are unpacked");
    if (container === "parquet") refuse("predictions are JSON or JSONL, not Parquet");
    if (container !== "text") return this.addListing(archiveFolders(name, bytes));
    this.count(bytes.length);
    this.files.push({ name, bytes });
  }

  async addPath(path: string, name: string): Promise<void> {
    const stats = await stat(path).catch(refuseUnreadable);
    if (stats.isDirectory()) return this.addListing(walk(path, name));
    // A pipe has no size, so the read has its own limit.
    const limit = LIMITS.submissionBytes;
    const chunks =
      stats.size > limit ? null : await createReadStream(path, { end: limit }).toArray().catch(refuseUnreadable);
    const bytes = chunks && Buffer.concat(chunks);
    if (!bytes || bytes.length > limit) refuse(`it is over the limit of ${megabytes(limit)}`);
    return this.addFile(name, bytes);
  }
}

/** A file stands for itself, and a folder or archive for those in it that may be part of a submission. */
export async function readSubmittedPaths(paths: readonly string[]): Promise<SubmittedFile[]> {
  const collection = new Collection();
  for (const path of paths) await collection.addPath(path, basename(resolve(path))).catch(naming(path));
  return collection.files;
}

/** `places` has each file's place in a folder, where it has one. */
export async function readUploaded(
  given: File | File[] = [],
  places: string | string[] = [],
): Promise<SubmittedFile[]> {
  const files = [given].flat();
  const names = [places].flat();
  if (files.length > LIMITS.importEntries) refuse(`The upload has over ${LIMITS.importEntries} files.`);
  const collection = new Collection();
  for (const [index, file] of files.entries()) {
    const name = names[index] ?? file.name;
    await collection.addFile(name, new Uint8Array(await file.arrayBuffer())).catch(naming(name));
  }
  return collection.files;
}
