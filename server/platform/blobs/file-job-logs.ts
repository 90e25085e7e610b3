import { appendFileSync, closeSync, existsSync, mkdirSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import type { JobLogs } from "../ports/job-logs";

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
