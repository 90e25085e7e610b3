import type { Element } from "hast";
import { type Child, h } from "hastscript";
import { percent, plural, sha256, visible } from "../../../engine/base";
import { rankLabel, type Split } from "../../../platform/rules";
import { type Board, type BoardInstance, type Cell, cellsOf, type Entry, MEASURES, predates } from "../board/board";
import { comparePair, scoresOf } from "../board/scores";
import { describeSlice, placesIn } from "../board/slices";
import { type Standing, standingsOf } from "../board/standings";
import * as words from "../board/words";
import { figureCsv, figureSvg } from "../figure-files";
import { buildFigure } from "../figures/build";
import { type Figure, figureKindSchema } from "../figures/data";
import { drawFigure } from "../figures/draw";
import { THEMED } from "../figures/draw/pen";
import { tableOf } from "../figures/table";
import { link, notice, page, quiet, type Site, scrolling, section, table } from "./page";

interface BoardOnSite {
  board: Board;
  split?: Split;
  /** Errata and the like. */
  warnings: readonly string[];
  configurationOf(entry: Entry): string | null;
  /** The files that hold a prediction's patch and log, by what they are. */
  evidenceOf(predictionId: number): Record<string, string>;
}

export const boardFile = (split?: Split): string => `${split ?? "index"}.html`;

const systemFile = (name: string, split?: Split): string =>
  `system-${split ?? "all"}-${sha256(name).slice(0, 12)}.html`;

function standingsTable(entries: readonly Standing[], split?: Split): Element {
  const columns: [string, (entry: Standing) => Child][] = [
    ["Rank", rankLabel],
    ["System", ({ name }) => link(systemFile(name, split), name)],
    ["Rate", ({ rate }) => h("strong", percent(rate))],
    ["95% interval", words.intervalOf],
    ["Resolved", (entry) => `${words.tally(entry)}${entry.runs > 1 ? `, mean of ${entry.runs} runs` : ""}`],
    ["Confirmed correct", ({ correct }) => correct && words.describeCorrect(correct)],
    ["pass@k", ({ runs, pass_at }) => (runs > 1 ? `${percent(pass_at.at(-1) ?? 0)} at ${runs}` : null)],
    ["After its cutoff", ({ after_cutoff: later }) => later && `${percent(later.rate)} of ${later.total}`],
    ...MEASURES.map((measure): [string, (entry: Standing) => Child] => [
      words.MEASURE_LOOKS[measure].title,
      (entry) => entry[measure] && words.meanInWords(measure, entry[measure]),
    ]),
    ["Right files", ({ located }) => located.file && percent(located.file.rate)],
    ["Right functions", ({ located }) => located.function && percent(located.function.rate)],
  ];
  const filled = columns.filter(([, read]) => entries.some(read));
  const rowOf = (entry: Standing): Child[] => filled.map(([, read]) => read(entry));
  return table(
    filled.map(([title]) => title),
    entries.map(rowOf),
  );
}

function figureSection(figure: Figure, path: string, split?: Split): Element {
  const systemUrl = (name: string): string => systemFile(name, split);
  const drawnAt = (width: number, className: string): Element => {
    const { svg, key } = drawFigure(figure, { width, palette: THEMED, systemUrl, cellUrl: systemUrl });
    return h("div", { className }, [scrolling(svg), quiet(key)]);
  };
  // Each system's page is the matrix's table.
  const numbers = figure.kind === "matrix" ? null : tableOf(figure, "reader");
  return section(
    figure.title,
    drawnAt(1000, "wide"),
    drawnAt(320, "narrow"),
    numbers && h("details", [h("summary", "Table"), table(numbers.header, numbers.rows)]),
    h("p", [link(`${path}.csv`, "CSV"), " · ", link(`${path}.svg`, "Image")]),
  );
}

function systemPage(site: Site, on: BoardOnSite, places: readonly number[], standing: Standing): string {
  const { board, split } = on;
  const entry = board.entries.find(({ name }) => name === standing.name) as Entry;
  const own = scoresOf(entry, places);
  const comparisons = board.entries
    .filter((other) => other !== entry && !other.control && !entry.control)
    .map((other): Child[] => {
      const paired = comparePair(own, scoresOf(other, places));
      const { headline } = words.describePaired("This one", "The other", paired);
      const name = link(systemFile(other.name, split), other.name);
      return [name, paired.only_a, paired.only_b, words.pValue(paired.p_value), headline];
    });
  const describe = ({ state, verdict, near_copy, prediction_id }: Cell): Element => {
    const files = Object.entries(prediction_id ? on.evidenceOf(prediction_id) : {});
    const said = [words.stateInWords(state), verdict, near_copy && "near copy of the fix"].filter(Boolean).join(", ");
    return h("div", [said, ...files.flatMap(([what, path]) => [" · ", link(path, what)])]);
  };
  const results = places.map((place): Child[] => {
    const instance = board.instances[place] as BoardInstance;
    const early = predates(instance, entry.training_cutoff) ? " (before its cutoff)" : "";
    return [instance.instance_id + early, cellsOf(entry, instance, place).map(describe)];
  });
  const facts = Object.entries({
    Agent: entry.agent,
    Model: entry.model,
    "Training cutoff": entry.training_cutoff,
    "Withdrawn runs": entry.withdrawn_runs,
  }).flatMap(([label, value]) => (value ? `${label}: ${value}.` : []));
  const configuration = on.configurationOf(entry);
  const description = words.describeStanding(standing, describeSlice(board.name, { split }));
  return page(site, boardFile(split), entry.name, description, [
    ...standing.discrepancies.map(notice),
    section("Standing", standingsTable([standing], split), quiet(facts.join(" "))),
    configuration && section("Configuration", h("pre", visible(configuration))),
    comparisons.length > 0
      ? section(
          "Against each other system",
          table(["System", "Only this one", "Only the other", "Paired test", "Verdict"], comparisons),
          quiet(words.UNCORRECTED),
        )
      : null,
    section("Each instance", table(["Instance", "Outcome"], results)),
  ]);
}

/** One board's files: its page, its figures, and a page for each system. */
export function* boardFiles(site: Site, on: BoardOnSite): Generator<[path: string, text: string]> {
  const { board, split } = on;
  const places = placesIn(board.instances, { split });
  const { entries, detectable } = standingsOf(board, places);
  const sections: Element[] = [];
  for (const kind of figureKindSchema.options) {
    const figure = buildFigure(board, { split }, kind);
    const path = `figures/${split ?? "all"}-${kind}`;
    if (figure.obstacle) continue;
    yield [`${path}.csv`, figureCsv(figure)];
    yield [`${path}.svg`, figureSvg(figure)];
    sections.push(figureSection(figure, path, split));
  }
  for (const standing of entries) yield [systemFile(standing.name, split), systemPage(site, on, places, standing)];

  const doubts = entries.flatMap((entry) => [
    ...entry.discrepancies.map((text) => `${entry.name}: ${text}`),
    ...(entry.control && !words.controlHolds(entry)
      ? [`${words.FAILED_CONTROL}: ${entry.name} resolved ${words.tally(entry)}.`]
      : []),
  ]);
  const scope = `${describeSlice(board.name, { split })}, ${plural(places.length, "instance")}`;
  const ranking = section(
    "Resolve rates",
    standingsTable(entries, split),
    quiet(words.RANKS_EXPLAINED, " ", words.describeDetectable(detectable, places.length)),
  );
  const body = [...[...on.warnings, ...doubts].map(notice), ranking, ...sections];
  yield [boardFile(split), page(site, boardFile(split), "Leaderboard", words.describeBoard(entries, scope), body)];
}
