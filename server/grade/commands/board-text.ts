import { listSome, percent, plural } from "../../engine/base";
import { table } from "../../platform";
import { rankLabel } from "../../platform/rules";
import { MEASURES } from "../rules/board/board";
import type { Standing } from "../rules/board/standings";
import * as words from "../rules/board/words";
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

export function describeLeaderboard({ entries, detectable, total }: LeaderboardView): string {
  if (entries.length === 0) return "Nothing is ranked yet.";
  const filled = COLUMNS.filter(([, read]) => entries.some(read));
  const rows = entries.map((entry) => filled.map(([, read]) => read(entry) ?? ""));
  const titles = filled.map(([title]) => title);
  return `${table(titles, rows)}\n\n${words.RANKS_EXPLAINED}\n${words.describeDetectable(detectable, total)}`;
}

export function leaderboardRemarks(board: LeaderboardView): string[] {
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

export function describeComparison(comparison: ComparisonView): string {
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

export function describeReportedImport(result: ReportedImportView): string {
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
