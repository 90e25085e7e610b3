import fc from "fast-check";
import { expect, it } from "vitest";
import { gradeRun } from "./grading";

function grade(statuses, { ending = "finished", required = { failToPass: ["bug"], passToPass: ["old"] } } = {}) {
  const tests = new Map(Object.entries(statuses).map(([id, status]) => [id, { file: "a.py", status }]));
  return gradeRun(
    { ending, report: { tests, loadFailures: new Map() }, applyError: "a.py: no such file" },
    required,
    60,
  );
}

it.each([
  [{ bug: "passed", old: "passed", other: "failed" }, "resolved", "2 required tests ran, and all passed."],
  [{ bug: "skipped", old: "failed" }, "tests_failed", "Still not passing: bug."],
  [{ bug: "passed" }, "broke_other_tests", "Passed before the patch, but not after: old."],
])("grades %j as %s", (statuses, outcome, reason) => {
  expect(grade(statuses)).toMatchObject({ outcome, reason });
});

it.each([
  ["did_not_apply", "did_not_apply", "The patch did not apply: a.py: no such file"],
  ["timed_out", "timed_out", "The tests were still running at the limit of 60 s and were stopped."],
  ["out_of_memory", "out_of_memory", "The tests ran out of memory."],
  ["out_of_disk", "tests_failed", "The tests wrote more to disk than the limit and were stopped."],
  ["too_much_output", "tests_failed", "The tests printed more than the limit and were stopped."],
])("doesn't trust the report of a run that ended as %s", (ending, outcome, reason) => {
  expect(grade({ bug: "passed", old: "passed" }, { ending })).toEqual({ outcome, reason, tests: [] });
});

it("resolves exactly when every required test passed", () => {
  const ids = ["a", "b", "c"];
  const statuses = fc.dictionary(fc.constantFrom(...ids), fc.constantFrom("passed", "passed", "failed", "skipped"));
  fc.assert(
    fc.property(
      statuses,
      fc.record({ failToPass: fc.subarray(ids), passToPass: fc.subarray(ids) }),
      (results, required) => {
        const allPassed = [...required.failToPass, ...required.passToPass].every((id) => results[id] === "passed");
        expect(grade(results, { required }).outcome === "resolved").toBe(allPassed);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});
