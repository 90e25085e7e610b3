import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { LIMITS, Refusal } from "../../engine/base";
import { EXIT, readUserFile, type Session } from "../../platform";
import type { SheetFile } from "../../review/rules";
import { importReported } from "../boards/import";
import type { ReportedImportView } from "../views/boards";
import { describeReportedImport } from "./board-text";

const MAY_BE_RESULTS = /^(?!(.*\/)?\.).*\.(jsonl?|csv|tsv|xlsx?|ods)$/i;
/** A file of this name takes its system's name from its folder. */
const keepsFolder = (path: string): boolean => /result|report|summary/i.test(basename(path));

/** Each file's path, and the name that it goes by. */
async function filesAt(given: string): Promise<{ path: string; name: string }[]> {
  const path = resolve(given);
  if (!(await stat(path).catch(() => null))?.isDirectory()) {
    return [{ path, name: keepsFolder(path) ? `${basename(dirname(path))}/${basename(path)}` : basename(path) }];
  }
  const names = (await readdir(path, { recursive: true })).filter((name) => MAY_BE_RESULTS.test(name)).sort();
  if (names.length === 0) throw new Refusal("bad_input", "It holds no JSON or CSV file.");
  if (names.length > LIMITS.boardSystems) throw new Refusal("bad_input", `It holds over ${LIMITS.boardSystems} files.`);
  return names.map((name) => ({ path: join(path, name), name: `${basename(path)}/${name}` }));
}

export async function importBoard(
  session: Session,
  paths: readonly string[],
  request: { board: string; system?: string },
): Promise<void> {
  const files: SheetFile[] = [];
  const unread: ReportedImportView["rejected"] = [];
  const noting = (where: string) => (error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    unread.push({ where, reason: error.message });
  };
  for (const given of paths) {
    for (const { path, name } of (await filesAt(given).catch(noting(given))) ?? []) {
      const bytes = await readUserFile(path, LIMITS.resultsBytes).catch(noting(name));
      if (bytes) files.push({ name, bytes });
    }
  }
  const imported = importReported(session.context, request, files);
  const result = { ...imported, rejected: [...unread, ...imported.rejected] };
  if (result.imported + result.unchanged === 0) process.exitCode = EXIT.badInput;
  session.print(result, describeReportedImport);
}
