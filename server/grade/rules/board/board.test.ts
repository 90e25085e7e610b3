import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { goldOverlap } from "../../../engine/checks/near-copy";
import { buildFigure } from "../figures/build";
import { figureKindSchema } from "../figures/data";
import { drawFigure } from "../figures/draw";
import { PRINTED } from "../figures/draw/pen";
import { cutoffSchema, verdictOf } from "./board";
import { boardOfLayout, layOut } from "./reported";
import { comparePair, scoresOf } from "./scores";
import { countFacets, FACET_NAMES, placesIn } from "./slices";
import { standingsOf } from "./standings";

const run = (system, results, more = {}) => ({
  system,
  run: "",
  results,
  discrepancies: [],
  source: null,
  created_at: "",
  ...more,
});
const boardOf = (runs) => boardOfLayout("b", layOut(runs));
const standings = (board, slice = {}) => standingsOf(board, placesIn(board.instances, slice)).entries;
const resolving = (system, letters, more?, labels = (_at) => ({})) =>
  run(
    system,
    [...letters].map((letter, at) => ({
      instance_id: `i${at + 10}`,
      state: letter === "R" ? "resolved" : "unresolved",
      ...labels(at),
    })),
    more,
  );

const instance = fc.record({
  component: fc.constantFrom("tools", "memory", undefined),
  language: fc.constantFrom("go", "python"),
  fixed_on: fc.constantFrom("2024-01-31", "2024-02-01", "2025-07-04"),
});
const anyRuns = fc.array(instance, { minLength: 1, maxLength: 25 }).chain((instances) => {
  const result = fc.record({
    state: fc.constantFrom("resolved", "unresolved"),
    cost_usd: fc.constantFrom(0, 0.5, 64, undefined),
  });
  const results = fc.array(result, { minLength: instances.length, maxLength: instances.length });
  return fc.array(fc.tuple(fc.constantFrom("a", "b", "c", "d"), results), { minLength: 1, maxLength: 7 }).map((runs) =>
    runs.map(([system, own], number) =>
      run(
        system,
        own.map((each, at) => ({ instance_id: `o__r${at % 3}-${at}`, ...instances[at], ...each })),
        { run: String(number) },
      ),
    ),
  );
});
const QUICK = { seed: 7, numRuns: 60 };

describe("for any results", () => {
  it("leaving out a prediction never raises a rate", () => {
    fc.assert(
      fc.property(anyRuns, fc.nat(), fc.nat(), (runs, which, left) => {
        const { system, results } = runs[which % runs.length];
        const fewer = { ...runs[which % runs.length], results: results.toSpliced(left % results.length, 1) };
        const whole = run("whole", results);
        const rateIn = (all) => standings(boardOf([...all, whole])).find(({ name }) => name === system).rate;
        expect(rateIn(runs.with(which % runs.length, fewer))).toBeLessThanOrEqual(rateIn(runs));
      }),
      QUICK,
    );
  });

  it("the slices of each facet, and of a date, add up to the whole", () => {
    fc.assert(
      fc.property(anyRuns, (runs) => {
        const board = boardOf(runs);
        const facets = countFacets(board.instances, {});
        const partitions = [
          ...FACET_NAMES.map((facet) => facets[facet].map(({ value, instances }) => [{ [facet]: value }, instances])),
          [[{ until: "2024-01-31" }], [{ since: "2024-02-01" }]],
        ];
        for (const partition of partitions) {
          const parts = partition.flatMap(([slice, n]) => {
            if (n) expect(placesIn(board.instances, slice)).toHaveLength(n);
            return standings(board, slice);
          });
          for (const { name, resolved, total } of standings(board)) {
            const sumOf = (field) =>
              parts.filter((part) => part.name === name).reduce((sum, part) => sum + part[field], 0);
            expect([sumOf("resolved"), sumOf("total")]).toEqual([expect.closeTo(resolved, 9), total]);
          }
        }
      }),
      { ...QUICK, numRuns: 25 },
    );
  });

  it("every picture has only real coordinates, on a phone and on a desk", () => {
    fc.assert(
      fc.property(
        anyRuns,
        fc.constantFrom(...figureKindSchema.options),
        fc.constantFrom(300, 1100),
        (runs, kind, width) => {
          const figure = buildFigure(boardOf(runs), {}, kind);
          fc.pre(figure.obstacle === null);
          const drawn = JSON.stringify(drawFigure(figure, { width, palette: PRINTED }).svg);
          expect(drawn).toContain(runs[0].system);
          expect(drawn).not.toMatch(/NaN|Infinity|undefined|:null/);
        },
      ),
      { seed: 7 },
    );
  });
});

it("finds no difference between 11 and 10 of 20", () => {
  const board = boardOf([resolving("a", "R".repeat(11).padEnd(20)), resolving("b", "R".repeat(10).padStart(20))]);
  const [a, b] = board.entries.map((entry) => scoresOf(entry, [...board.instances.keys()]));
  expect(comparePair(a, b)).toMatchObject({ only_a: 10, only_b: 9, p_value: 1, verdict: "no_detectable_difference" });
  expect(standings(board)).toMatchObject(Array(2).fill({ rank_low: 1, rank_high: 2 }));
});

it("doesn't let a rare success lower the top of an interval", () => {
  const [lucky, never] = standings(
    boardOf(
      ["1", "2"].flatMap((number) => [
        resolving("lucky", (number === "1" ? "R" : "").padEnd(79), { run: number }),
        resolving("never", "".padEnd(79), { run: number }),
      ]),
    ),
  );
  expect(lucky.ci_high).toBeGreaterThan(never.ci_high);
});

it("doesn't let repeats narrow an interval to nothing", () => {
  const [once, thrice] = standings(
    boardOf([
      resolving("a", "UUUUUUUU"),
      ...["1", "2", "3"].map((number) => resolving("b", "UUUUUUUU", { run: number })),
    ]),
  );
  expect(thrice).toMatchObject({ runs: 3, total: 8, ci_high: once.ci_high });
});

it("gives the rate on the bugs that were fixed after a cutoff, whose own day is before it", () => {
  const dated = (at) => ({ fixed_on: ["2025-03-30", "2025-03-31", "2025-04-01", "2025-05-01"][at] });
  const training_cutoff = cutoffSchema.parse("2025-03");
  const board = boardOf([
    resolving("a", "RRRU", { training_cutoff }, dated),
    resolving("b", "RRUU", { training_cutoff: "2026-01-01" }),
  ]);
  expect(standings(board).map(({ after_cutoff }) => after_cutoff)).toMatchObject([{ resolved: 1, total: 2 }, null]);
});

it("puts on the Pareto front those that no other beats in both", () => {
  const priced = (system, letters, cost_usd) => resolving(system, letters, {}, () => ({ cost_usd }));
  const board = boardOf([
    priced("best", "RRR", 9),
    priced("dear", "RRU", 9),
    priced("fair", "RRU", 2),
    priced("free", "UUU", 0),
    resolving("unpriced", "RRR"),
  ]);
  const { rows, without_cost } = buildFigure(board, {}, "cost");
  expect([rows.flatMap(({ name, on_front }) => (on_front ? name : [])), without_cost]).toEqual([
    ["best", "fair", "free"],
    1,
  ]);
});

it.each([
  ["", "pending"],
  ["a+", "correct"],
  ["a+ b-", "pending"],
  ["a+ b- c-", "incorrect"],
  ["a+ a+ b-", "pending"],
  ["a- a+", "correct"],
  ["a+ a0", "pending"],
])("the votes %j make a patch %s", (votes, verdict) => {
  const decisions = { "+": "correct", "-": "incorrect", 0: null };
  expect(
    verdictOf((votes.match(/\S+/g) ?? []).map(([curator, sign]) => ({ curator, decision: decisions[sign] }))),
  ).toBe(verdict);
});

describe("whether a patch is a near copy", () => {
  const OLD = "const input = JSON.parse(call.arguments);";
  const patch = (added, path = "src/tools.js") =>
    `--- a/${path}\n+++ b/${path}\n@@ -1 +1,${added.length} @@\n-${OLD}\n${added.map((line) => `+${line}\n`).join("")}`;
  const gold = patch(['const input = JSON.parse(call.arguments || "{}");']);

  it.each([
    ["is the gold patch", gold, true],
    ["differs in spacing and quotation marks", patch(["const input=JSON.parse( call.arguments||'{}' );"]), true],
    [
      "adds more",
      patch(["// Some providers send nothing.", 'const input = JSON.parse(call.arguments || "{}");', "log(input);"]),
      true,
    ],
    [
      "fixes the same line another way",
      patch(["const input = call.arguments ? JSON.parse(call.arguments) : {};"]),
      false,
    ],
    [
      "has the words only in a test",
      patch(['const input = JSON.parse(call.arguments || "{}");'], "test/a.test.js"),
      false,
    ],
  ])("when it %s", (_how, text, isNear) => {
    expect(goldOverlap(gold, text) >= 0.8).toBe(isNear);
  });

  it("when the gold patch only deletes", () => {
    expect([goldOverlap(patch([]), patch([])), goldOverlap(patch([]), gold) < 0.8]).toEqual([1, true]);
  });
});
