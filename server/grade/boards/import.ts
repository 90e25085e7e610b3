import { and, eq, sql } from "drizzle-orm";
import { z } from "zod";
import { hasRow } from "../../../db/rows";
import { releases, reportedBoards, reportedRuns } from "../../../db/schema";
import { releaseNameSchema } from "../../collect/rules";
import { orNotFound, parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../../platform";
import { findReportedBoard } from "../../release";
import type { SheetFile } from "../../review/rules";
import { layOut, type ReportedRun, type SourcedRun } from "../rules/board/reported";
import { readResults } from "../rules/results";
import { gatherResults } from "../rules/results/folders";
import { lacksTotal, totalKnownFrom } from "../rules/results/reports";
import type { ReportedImportView } from "../views/boards";

export const reportedImportSchema = z.object({
  board: releaseNameSchema,
  system: z.string().trim().min(1).max(100).optional().describe("For a file that names none. By default, its own name"),
  total: z.coerce
    .number<number>()
    .int()
    .positive()
    .optional()
    .describe("How many instances were run, for a report that doesn't say"),
});

export const reportedRemovalSchema = z.object({
  name: z.string(),
  system: z.string().optional().describe("By default, the whole board"),
});

type Row = Omit<typeof reportedRuns.$inferSelect, "board" | "created_at">;

const keyOf = ({ system, run }: Row): string => JSON.stringify([system, run]);
const rowsOf = ({ db }: Context, board: string) =>
  db.select().from(reportedRuns).where(eq(reportedRuns.board, board)).all();

const runIn = ({ blobs }: Context, { results_blob }: Pick<Row, "results_blob">): ReportedRun =>
  JSON.parse(blobs.readText(results_blob));

/** Gives the board's notes. */
function layOutAfresh(context: Context, name: string): string[] {
  const { db, blobs } = context;
  const runs = rowsOf(context, name).map(
    ({ results_blob, file, file_blob, created_at }): SourcedRun => ({
      ...runIn(context, { results_blob }),
      source: { file, blob: file_blob },
      created_at,
    }),
  );
  const isBoard = eq(reportedBoards.name, name);
  if (runs.length === 0) {
    db.delete(reportedBoards).where(isBoard).run();
    return [];
  }
  const layout = layOut(runs);
  const sizes = { systems: layout.systems.length, instances: layout.instances.length };
  db.update(reportedBoards)
    .set({ layout_blob: blobs.put(JSON.stringify(layout)), ...sizes })
    .where(isBoard)
    .run();
  return layout.notes;
}

/** A file is taken whole or not at all, since a part of one would give a wrong rate. */
function readFiles(
  context: Context,
  files: Iterable<SheetFile>,
  { board, system, total }: z.infer<typeof reportedImportSchema>,
  { rejected, warnings }: ReportedImportView,
): Row[] {
  const { blobs } = context;
  const partial = new Map<string, ReportedRun[]>();
  const rows = new Map<string, Row>();
  for (const file of gatherResults([...files])) {
    try {
      const runs = readResults({ ...file, total: file.total ?? total }, system, (reason) =>
        warnings.push({ where: file.name, reason }),
      );
      const source = { file: file.name, file_blob: blobs.put(file.bytes) };
      const read = runs.map((run) => {
        // Results with no number are the first run, so that a file which numbers them doesn't count them again.
        const key = { system: run.system.toLowerCase(), run: run.run === "1" ? "" : run.run.toLowerCase() };
        const row = { ...key, results_blob: blobs.put(JSON.stringify(run)), ...source };
        const other = rows.get(keyOf(row));
        if (!other || other.results_blob === row.results_blob) return row;
        throw new Refusal("bad_input", `${other.file} has other results for "${run.system}". Give each its own name.`);
      });
      for (const row of read) rows.set(keyOf(row), row);
      if (runs.some(lacksTotal)) partial.set(file.name, runs);
      warnings.push(...runs.flatMap((run) => run.discrepancies.map((reason) => ({ where: run.system, reason }))));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      rejected.push({ where: file.name, reason: error.message });
    }
  }
  const all = [...rows.values()];
  if (partial.size === 0) return all;

  const stored = rowsOf(context, findReportedBoard(context, board)?.name ?? board);
  const hasTotal = totalKnownFrom([...stored, ...all].map((row) => runIn(context, row)));
  const unknown = new Map([...partial].filter(([, runs]) => !runs.every(hasTotal)));
  const reason =
    "It names only some instances, and states no total. Say how many were run, with --total or in the form.";
  rejected.push(...[...unknown.keys()].map((where) => ({ where, reason })));
  const refused = new Set([...unknown.values()].flat().map((run) => run.system));
  warnings.splice(0, warnings.length, ...warnings.filter(({ where }) => !refused.has(where)));
  return all.filter(({ file }) => !unknown.has(file));
}

/** Adds results that were graded elsewhere to a board of their own. A system's new results take the place of its old. */
export function importReported(context: Context, input: unknown, files: Iterable<SheetFile>): ReportedImportView {
  authorise(context, "curator");
  const { db } = context;
  const request = parseInput(reportedImportSchema, input);
  const counts = { imported: 0, unchanged: 0, systems: 0, instances: 0 };
  const result: ReportedImportView = { ...counts, board: request.board, rejected: [], replaced: [], warnings: [] };
  const rows = readFiles(context, files, request, result);

  return atomically(context, () => {
    if (hasRow(db, releases, sql`lower(${releases.name}) = lower(${request.board})`)) {
      const why = "Reported results never mix with those that were graded here, so choose another name.";
      throw new Refusal("conflict", `${request.board} is a release. ${why}`);
    }
    const board = findReportedBoard(context, request.board)?.name ?? request.board;
    const before = new Map(rowsOf(context, board).map((row) => [keyOf(row), row.results_blob]));
    const changed = rows.filter((row) => before.get(keyOf(row)) !== row.results_blob);
    const systemsIn = (some: readonly Row[]): string[] => [...new Set(some.map((row) => row.system))];
    if (changed.length > 0) {
      db.insert(reportedBoards)
        .values({ name: board, layout_blob: "", systems: 0, instances: 0 })
        .onConflictDoNothing()
        .run();
      const target = [reportedRuns.board, reportedRuns.system, reportedRuns.run];
      for (const row of changed) {
        const set = { ...row, board, created_at: new Date().toISOString() };
        db.insert(reportedRuns).values(set).onConflictDoUpdate({ target, set }).run();
      }
      result.warnings.push(...layOutAfresh(context, board).map((reason) => ({ where: board, reason })));
      audit(context, "board.import", board, { files: [...new Set(changed.map((row) => row.file_blob))] });
    }
    const { systems = 0, instances = 0 } = findReportedBoard(context, board) ?? {};
    const imported = systemsIn(changed).length;
    const replaced = systemsIn(changed.filter((row) => before.has(keyOf(row))));
    return { ...result, board, systems, instances, imported, unchanged: systemsIn(rows).length - imported, replaced };
  });
}

/** The audit log keeps the hashes of the files that its results came from. */
export function removeReported(context: Context, input: unknown): { removed: number } {
  authorise(context, "curator");
  const { name, system } = parseInput(reportedRemovalSchema, input);
  return atomically(context, () => {
    const board = orNotFound(findReportedBoard(context, name)?.name, `board of reported results "${name}"`);
    const isChosen = system === undefined ? undefined : eq(reportedRuns.system, system.toLowerCase());
    const gone = context.db
      .delete(reportedRuns)
      .where(and(eq(reportedRuns.board, board), isChosen))
      .returning()
      .all();
    if (gone.length === 0) throw new Refusal("not_found", `${board} has no system "${system}".`);
    layOutAfresh(context, board);
    audit(context, "board.remove", board, { system, files: [...new Set(gone.map((row) => row.file_blob))] });
    return { removed: new Set(gone.map((row) => row.system)).size };
  });
}
