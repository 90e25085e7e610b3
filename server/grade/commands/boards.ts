import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { Argument, Option } from "commander";
import { LIMITS, listSome, percent, plural, Refusal } from "../../engine/base";
import { type Command, EXIT, notEmpty, readUserFile, remark, type Session, splitOption, table } from "../../platform";
import { rankLabel } from "../../platform/rules";
import { writeExport } from "../../release";
import { textEntry } from "../../release/rules";
import type { SheetFile } from "../../review/rules";
import { importReported, removeReported } from "../boards/import";
import { compareSystems, getFigureFile, getLeaderboard, listBoards } from "../boards/leaderboard";
import { exportSite } from "../boards/site";
import { describeSlice, FACET_NAMES, FACETS, figureKindSchema, isFiltered, MEASURES, type Standing } from "../rules";
import * as words from "../rules/board/words";
import { withoutRepeats } from "../rules/results/folders";
import type { ComparisonView, LeaderboardView, ReportedImportView } from "../views/boards";

type Column = [title: string, read: (entry: Standing) => string | null];

const COLUMNS: Column[] = [
  ["RANK", rankLabel],
  ["SYSTEM", (entry) => entry.name + (entry.private ? " (private)" : "")],
  ["RESOLVED", (entry) => words.tally(entry).replace(" of ", "/")],
  ["RATE", ({ rate }) => percent(rate)],
  ["95% INTERVAL", words.intervalOf],
  ["CORRECT", ({ correct }) => correct && words.describeCorrect(correct)],
  ["REPEATS", ({ runs, pass_at }) => (runs > 1 ? `pass@${runs} ${percent(pass_at.at(-1) ?? 0)}` : null)],
  ["AFTER CUTOFF", ({ after_cutoff: later }) => later && `${percent(later.rate)} of ${later.total}`],
  ...MEASURES.map(
    (measure): Column => [
      words.MEASURE_LOOKS[measure].title.toUpperCase(),
      (entry) => entry[measure] && words.meanInWords(measure, entry[measure]),
    ],
  ),
];

function describeLeaderboard({ entries, detectable, total }: LeaderboardView): string {
  if (entries.length === 0) return "Nothing is ranked yet.";
  const filled = COLUMNS.filter(([, read]) => entries.some(read));
  const rows = entries.map((entry) => filled.map(([, read]) => read(entry) ?? ""));
  const titles = filled.map(([title]) => title);
  return `${table(titles, rows)}\n\n${words.RANKS_EXPLAINED}\n${words.describeDetectable(detectable, total)}`;
}

function leaderboardRemarks(board: LeaderboardView): string[] {
  const hidden = board.private_entries.filter((name) => !board.entries.some((entry) => entry.name === name));
  return [
    ...(board.kind === "reported" ? [words.NOT_GRADED_HERE] : []),
    ...board.notes,
    ...board.entries.flatMap(({ name, discrepancies }) => discrepancies.map((text) => `${name}: ${text}`)),
    ...board.unranked.map(
      ({ name, state }) => `Not ranked: ${name} ${state === "grading" ? "is being graded" : "could not run"}.`,
    ),
    ...board.one_split_only.map(({ name, split }) => `${name} was submitted for one split: see --split ${split}.`),
    ...(hidden.length > 0 ? [`Private, and ranked only with --private: ${listSome(hidden)}.`] : []),
  ];
}

function describeComparison(comparison: ComparisonView): string {
  const { a, b, won_by_a, won_by_b, configuration_diff } = comparison;
  const { headline, reasoning } = words.describePaired(a.name, b.name, comparison);
  const rows = [a, b].map((side) => [side.name, words.tally(side), percent(side.rate), words.intervalOf(side)]);
  const only = (name: string, won: ComparisonView["won_by_a"]): string | false =>
    won.length > 0 &&
    `Ahead, ${name}: ${listSome(
      won.map(({ instance_id }) => instance_id),
      10,
    )}.`;
  return [
    table(["SYSTEM", "RESOLVED", "RATE", "95% INTERVAL"], rows),
    `${headline}. ${reasoning}\n${words.UNCORRECTED}`,
    only(a.name, won_by_a),
    only(b.name, won_by_b),
    configuration_diff,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function describeReportedImport(result: ReportedImportView): string {
  const { board, imported, unchanged, rejected, replaced, warnings, systems, instances } = result;
  return [
    ...rejected.map(({ where, reason }) => `Rejected ${where}: ${reason}`),
    ...warnings.map(({ where, reason }) => `Check ${where}: ${reason}`),
    replaced.length > 0 && `Replaced the earlier results of ${listSome(replaced)}.`,
    `${imported} imported, ${unchanged} unchanged, ${rejected.length} rejected.`,
    systems > 0 && `${board} has ${plural(systems, "system")} on ${plural(instances, "instance")}, none graded here.`,
  ]
    .filter(Boolean)
    .join("\n");
}

type Options = Record<string, string | undefined>;

const FACET_OPTIONS = FACET_NAMES.map((facet) => {
  const { title, labels } = FACETS[facet];
  const values = labels.size > 0 ? `: ${[...labels.keys()].join(", ")}` : "";
  return { facet, flag: `--${facet.replace("_", "-")} <values>`, help: `only this ${title.toLowerCase()}${values}` };
});

function onBoard(command: Command): Command {
  command.argument("<name>", "a release, or a board of reported results").addOption(splitOption());
  for (const { flag, help } of FACET_OPTIONS) command.option(flag, help);
  return command
    .option("--since <day>", "only bugs that were fixed on or after it")
    .option("--until <day>", "only bugs that were fixed on or before it")
    .option("--private", "also rank the private entries");
}

function requestOf(name: string, options: Options): Options {
  const facets = FACET_OPTIONS.map(({ facet, flag }) => [facet, options[new Option(flag).attributeName()]]);
  return { ...options, ...Object.fromEntries(facets), name };
}

/** An empty split is an answer, but filters that leave nothing are a mistake. */
function requireInstances({ total, release, facets }: LeaderboardView, request: Options): void {
  if (total > 0 || !isFiltered(request)) return;
  const hints = FACET_NAMES.filter((facet) => request[facet] && facets[facet].length > 0).map((facet) => {
    const values = facets[facet].map(({ value }) => value);
    return ` --${facet.replace("_", "-")} can be ${listSome(values, 8)}.`;
  });
  throw new Refusal("bad_input", `No instance is in ${describeSlice(release, request)}.${hints.join("")}`);
}

function addBoardList(program: Command): void {
  const boards = program.command("boards").description("the releases, and the boards of reported results");
  boards
    .command("list", { isDefault: true })
    .description("list them")
    .run(({ context, print }) => {
      const all = listBoards(context);
      const rows = all.map(({ name, kind, instances }) => [name, kind, String(instances)]);
      print(all, () => table(["BOARD", "KIND", "INSTANCES"], rows));
    });
  boards
    .command("remove")
    .description("remove a board of reported results, or one system from it")
    .argument("<name>")
    .option("--system <name>", "only this one", notEmpty)
    .run(({ context, print }, name: string, { system }: Options) => {
      const result = removeReported(context, { name, system });
      print(result, () => `Removed ${plural(result.removed, "system")} from ${name}.`);
    });
}

export function addBoardCommands(program: Command): void {
  onBoard(program.command("leaderboard"))
    .description("show resolve rates with their intervals and rank ranges")
    .run(({ context, print }, name: string, options: Options) => {
      const request = requestOf(name, options);
      const board = getLeaderboard(context, request);
      requireInstances(board, request);
      for (const text of leaderboardRemarks(board)) remark(text);
      print(board.entries, () => describeLeaderboard(board));
    });

  onBoard(program.command("compare"))
    .description("compare two systems by a paired test, two-sided and uncorrected")
    .argument("<a>", "a system")
    .argument("<b>", "another")
    .run(({ context, print }, name: string, a: string, b: string, options: Options) =>
      print(compareSystems(context, { ...requestOf(name, options), a, b }), describeComparison),
    );

  onBoard(program.command("figure"))
    .description("write a picture of a leaderboard, or its table")
    .addArgument(new Argument("<figure>").choices(figureKindSchema.options))
    .requiredOption("--out <file>", "a .svg or .csv file", notEmpty)
    .option("--highlight <system>", "a system that is to stand out")
    .action(async (name: string, figure: string, options: Options & { out: string }, command: Command) => {
      const format = /\.(svg|csv)$/.exec(options.out.toLowerCase())?.[1];
      if (!format) throw new Refusal("bad_input", `${options.out} must end in .svg or .csv.`);
      const session = command.open();
      const { text } = getFigureFile(session.context, { ...requestOf(name, options), figure, format });
      const path = resolve(options.out);
      const sha256 = await writeExport(
        session.context,
        { name, format, path },
        { file: textEntry(path, text).bytes() },
      );
      session.print({ path, sha256 }, () => `Wrote ${path}`);
    });

  program
    .command("site")
    .description("write a leaderboard and its downloads as a static site, with nothing sealed or private")
    .argument("<name>", "a release, or a board of reported results")
    .requiredOption("--out <folder>", "a new or empty folder, or an earlier site", notEmpty)
    .option("--no-evidence", "leave out each prediction's patch and log")
    .run(async ({ context, print }, name: string, { out, evidence }: { out: string; evidence: boolean }) => {
      const path = resolve(out);
      const folder = exportSite(context, { name, evidence });
      const sha256 = await writeExport(context, { name, format: "site", path }, { folder });
      print({ path, sha256 }, () => `Wrote the site to ${path}. Open index.html, or serve the folder.`);
    });

  addBoardList(program);
}

const MAY_BE_RESULTS = /^(?!(.*\/)?\.).*\.(jsonl?|csv|tsv|xlsx?|ods)$/i;
/** A file of this name takes its system's name from its folder. */
const keepsFolder = (path: string): boolean =>
  /result|report|summary|resolved_by_repo|per_instance/i.test(basename(path));

/** Each file's path, and the name that it goes by. */
async function filesAt(given: string): Promise<{ path: string; name: string }[]> {
  const path = resolve(given);
  if (!(await stat(path).catch(() => null))?.isDirectory()) {
    return [{ path, name: keepsFolder(path) ? `${basename(dirname(path))}/${basename(path)}` : basename(path) }];
  }
  const names = (await readdir(path, { recursive: true })).filter((name) => MAY_BE_RESULTS.test(name)).sort();
  if (names.length === 0) throw new Refusal("bad_input", "It holds no JSON or CSV file.");
  const files = withoutRepeats(names.map((name) => ({ path: join(path, name), name: `${basename(path)}/${name}` })));
  // SWE-bench's harness writes a small report for each instance.
  const reports = files.filter(({ name }) => name.endsWith("/report.json")).length;
  if (files.length - reports > 2 * LIMITS.boardSystems || reports > LIMITS.importEntries) {
    throw new Refusal("bad_input", `It holds the results of over ${LIMITS.boardSystems} systems.`);
  }
  return files;
}

export async function importBoard(
  session: Session,
  paths: readonly string[],
  request: { board: string; system?: string; total?: number },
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
