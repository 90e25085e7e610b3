import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { SUITE_SECONDS } from "../../task/suite";
import type { RunEnding, TestReport } from "../../task/test-results";
import { durationOf, type RunFiles, searchSuite } from "./suite-search";

const LIMIT_SECONDS = 120;
const TROUBLES = [
  "hangs",
  "hangs_before",
  "stops_the_start",
  "ends_the_run",
  "fails_all",
  "fails",
  "empty",
  "unloadable",
] as const;
type Kind = "sound" | (typeof TROUBLES)[number];

/** A runner with one process for all files, which each take so many seconds. */
function runnerOf(kinds: Record<string, Kind>, seconds = 1): RunFiles {
  return async (files, side) => {
    const has = (kind: Kind) => files.some((file) => kinds[file] === kind);
    const hangs = has("hangs") || (side === "before" && has("hangs_before"));
    const duration_ms = 1000 * Math.min(LIMIT_SECONDS, hangs ? LIMIT_SECONDS : files.length * seconds);
    const ending: RunEnding = duration_ms === LIMIT_SECONDS * 1000 ? "timed_out" : "finished";
    const report: TestReport = { tests: new Map(), loadFailures: new Map() };
    const failure = { message: "", output: "", whileLoading: true };
    if (has("stops_the_start")) report.loadFailures.set("", failure);
    for (const file of has("stops_the_start") ? [] : files) {
      if (kinds[file] === "ends_the_run") break;
      const status = has("fails_all") || kinds[file] === "fails" ? "failed" : "passed";
      if (kinds[file] === "unloadable") report.loadFailures.set(file, failure);
      else if (kinds[file] !== "empty") report.tests.set(`${file} > test`, { file, status });
    }
    return { report, record: { sandbox: "local", ending, exit_code: 0, log_blob: "", report_blob: null, duration_ms } };
  };
}

const named = (kinds: readonly Kind[]) => Object.fromEntries(kinds.map((kind, at) => [`test/${at}.js`, kind]));

it("a file that hangs, crashes or fails the others costs only itself", () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 150 }),
      fc.array(fc.tuple(fc.nat(), fc.constantFrom(...TROUBLES)), { maxLength: 6 }),
      async (size, troubles) => {
        const list = Array<Kind>(size).fill("sound");
        for (const [at, kind] of troubles) list[at % size] = kind;
        const kinds = named(list);
        const files = Object.keys(kinds);
        const found = await searchSuite(files, runnerOf(kinds), LIMIT_SECONDS);
        const sound = files.filter((file) => kinds[file] === "sound");
        expect(found.groups.flatMap((group) => group.files).sort()).toEqual(sound.toSorted());
        expect(found.unusable_files).toHaveLength(size - sound.length);
        expect(found.files_left_out_for_time).toBe(0);
        for (const { runs } of found.groups) expect(runs).toHaveLength(6);
      },
    ),
    { seed: 15 },
  ));

it("runs a sound suite three times a side, and no more", async () => {
  const kinds = named(Array(30).fill("sound"));
  const run = vi.fn(runnerOf(kinds));
  await searchSuite(Object.keys(kinds), run, LIMIT_SECONDS);
  expect(run.mock.calls.map(([, side]) => side)).toEqual(["after", "after", "after", "before", "before", "before"]);
});

it("keeps the nearest files of a suite that takes over ten minutes, and counts the rest", async () => {
  const kinds = named(Array(200).fill("sound"));
  const files = Object.keys(kinds);
  const { groups, files_left_out_for_time } = await searchSuite(files, runnerOf(kinds, 7), LIMIT_SECONDS);
  expect(groups.flatMap((group) => group.files)).toEqual(files.slice(0, 85));
  expect(files_left_out_for_time).toBe(115);
  expect(groups.reduce((sum, group) => sum + durationOf(group), 0)).toBeLessThanOrEqual(SUITE_SECONDS * 1000);
});
