import { appendFileSync, closeSync, existsSync, mkdirSync, openSync, readSync } from "node:fs";
import { join } from "node:path";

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
