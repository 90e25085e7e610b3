import { randomUUID } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openAsBlob,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { copyFile, open } from "node:fs/promises";
import { dirname, join } from "node:path";
import { sha256 } from "../../engine/base";
import { flush, hashOfFile } from "../../engine/host";
import type { BlobStore } from "../../engine/ports";

export const HASH = /^[0-9a-f]{64}$/;

export function blobPath(folder: string, hash: string): string {
  if (!HASH.test(hash)) throw new Error(`"${hash}" is not the name of a blob.`);
  return join(folder, hash.slice(0, 2), hash);
}

export function fileBlobStore(folder: string): BlobStore {
  const pathOf = (hash: string): string => blobPath(folder, hash);
  // Written under another name first, so that a blob which exists is always whole.
  const draftOf = (hash: string): string => {
    if (mkdirSync(dirname(pathOf(hash)), { recursive: true })) flush(folder);
    return `${pathOf(hash)}.${randomUUID()}`;
  };
  // A row may refer to it at once, so it must be on the disk before that row is.
  const settle = (draft: string, hash: string): void => {
    flush(draft);
    renameSync(draft, pathOf(hash));
    flush(dirname(draft));
  };
  /** Starts a stored blob's grace again. It looks afterwards, since a collection may have taken it just before. */
  const renew = (hash: string, bytes: number): boolean => {
    try {
      utimesSync(pathOf(hash), new Date(), new Date());
      return statSync(pathOf(hash)).size === bytes;
    } catch {
      return false;
    }
  };

  return {
    has: (hash) => HASH.test(hash) && existsSync(pathOf(hash)),
    put(content) {
      const hash = sha256(content);
      if (renew(hash, Buffer.byteLength(content))) return hash;
      const draft = draftOf(hash);
      try {
        writeFileSync(draft, content);
        settle(draft, hash);
      } finally {
        rmSync(draft, { force: true });
      }
      return hash;
    },
    async putFile(path) {
      const hash = await hashOfFile(path);
      if (renew(hash, statSync(path).size)) return hash;
      const draft = draftOf(hash);
      try {
        await copyFile(path, draft);
        settle(draft, hash);
      } finally {
        rmSync(draft, { force: true });
      }
      return hash;
    },
    read: (hash) => readFileSync(pathOf(hash)),
    readText: (hash) => readFileSync(pathOf(hash), "utf8"),
    open: (hash) => openAsBlob(pathOf(hash)),
    sizeOf: (hash) => statSync(pathOf(hash)).size,
    async readRange(hash, start, end) {
      const file = await open(pathOf(hash));
      try {
        const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(end - start), 0, end - start, start);
        return buffer.subarray(0, bytesRead);
      } finally {
        await file.close();
      }
    },
    copyTo: (hash, path) => copyFile(pathOf(hash), path),
  };
}

/** The live log of each job: written by a worker, followed by any other process. */
export interface JobLogs {
  append(jobId: number, text: string): void;
  /** Whole lines from a byte offset, and the offset to ask for next. */
  read(jobId: number, offset: number): { text: string; next: number };
}

const PAGE_BYTES = 512 * 1024;
const NEWLINE = 0x0a;

export function fileJobLogs(folder: string): JobLogs {
  const pathOf = (jobId: number): string => join(folder, `${jobId}.log`);
  return {
    append(jobId, text) {
      mkdirSync(folder, { recursive: true });
      appendFileSync(pathOf(jobId), text);
    },
    read(jobId, offset) {
      if (!existsSync(pathOf(jobId))) return { text: "", next: offset };
      const page = Buffer.allocUnsafe(PAGE_BYTES);
      const file = openSync(pathOf(jobId), "r");
      try {
        const size = readSync(file, page, 0, PAGE_BYTES, offset);
        const wholeLines = page.subarray(0, size).lastIndexOf(NEWLINE) + 1;
        const length = wholeLines === 0 && size === PAGE_BYTES ? size : wholeLines;
        return { text: page.toString("utf8", 0, length), next: offset + length };
      } finally {
        closeSync(file);
      }
    },
  };
}
