import { resolve } from "node:path";
import { Argument, Option } from "commander";
import { listSome, plural, Refusal } from "../../engine/base";
import { type Command, notEmpty, remark, splitOption, table } from "../../platform";
import { writeExport } from "../../release";
import { textEntry } from "../../release/rules";
import { compareSystems } from "../boards/compare";
import { getFigureFile } from "../boards/figures";
import { removeReported } from "../boards/import";
import { getLeaderboard } from "../boards/leaderboard";
import { listBoards } from "../boards/load";
import { exportSite } from "../boards/site";
import { describeSlice, FACET_NAMES, FACETS, isFiltered } from "../rules/board/slices";
import { figureKindSchema } from "../rules/figures/data";
import type { LeaderboardView } from "../views/boards";
import { describeComparison, describeLeaderboard, leaderboardRemarks } from "./board-text";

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
