import { closeSync, openSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { fileBlobStore } from "../../server/platform/blobs/files";
import { Random } from "../random";

export const OPENING = "the log begins";
export const FAILURE = "SyntaxError: Unexpected end of JSON input";

const WORDS = ["tool", "call", "agent", "stream", "message", "retry", "résumé", "→", "session", "token", "budget"];

/** Coloured lines of about 80 bytes, or all on one line, with the failure at the very end. */
export async function storeLog(
  data: string,
  bytes: number,
  separator = "\n",
): Promise<{ blob: string; lines: number }> {
  const random = new Random(bytes);
  const path = join(data, "generated.log");
  const file = openSync(path, "w");
  let [written, lines] = [writeSync(file, OPENING + separator), 2];
  for (; written < bytes; lines += 100) {
    const batch = Array.from({ length: 100 }, () => {
      const words = Array.from({ length: 3 + random.below(10) }, () => random.pick(WORDS));
      return `\x1b[32m✔\x1b[0m ${words.join(" ")} \x1b[38;5;${random.below(256)}m(${random.below(900)}ms)\x1b[0m${separator}`;
    });
    written += writeSync(file, batch.join(""));
  }
  writeSync(file, `${FAILURE}\n`);
  closeSync(file);
  const blob = await fileBlobStore(join(data, "blobs")).putFile(path);
  rmSync(path);
  return { blob, lines };
}

/**
 * A run's output is cut at 8 MB, so no run can make these logs. This copies the one verification, with the log as
 * its build's and as that of its runs before the fix, and gives the copy's id.
 */
export function verificationWith(data: string, blob: string): number {
  const db = new Sqlite(join(data, "bugsmith.db"));
  const { lastInsertRowid } = db
    .prepare(
      `insert into verifications (version, job_id, state, fingerprint, build, runs, finding, created_at)
       select version, job_id, state, fingerprint, json_set(build, '$.log_blob', @blob),
         json_set(runs, '$.before[0].log_blob', @blob), finding, created_at
       from verifications order by id limit 1`,
    )
    .run({ blob });
  db.close();
  return Number(lastInsertRowid);
}
