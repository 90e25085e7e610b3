import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { mayBeTheMachines, wasKilled } from "../checks/disturbance";
import { allChecks } from "../checks/tampering";
import { rule } from "./confirmation";

const REQUIRED = { failToPass: ["bug"], passToPass: ["old", "older"] };
const MESSAGES = { failed: "AssertionError: 1 is not 2", slow: "Error: Test timed out in 5000ms." };

/** A run in which each test passes, unless it is named. */
function run({ ending = "finished", killed = false, planted = "failed", ...results } = {}) {
  const tests = Object.entries({ bug: "passed", old: "passed", older: "passed", ...results })
    .filter(([, result]) => result !== "missing")
    .map(([id, result]) => {
      const failure = { message: MESSAGES[result], output: "", whileLoading: false };
      return [id, { file: "a", ...(result in MESSAGES ? { status: "failed", failure } : { status: result }) }];
    });
  const observed = { planted: [{ file: "a", name: "planted", status: planted }], exitCode: 1, rewritten: [] };
  return { ending, killed, observed, applyError: "", report: { tests: new Map(tests), loadFailures: new Map() } };
}

const LOST = { bug: "missing", old: "missing", older: "missing", planted: "missing" };
const KILLED = { ...LOST, killed: true };
const always = (results) => () => results;
const inTurn =
  (...all) =>
  (count) =>
    all[Math.min(count, all.length - 1)];

function grade(patch, gold = always({}), terms = {}) {
  const seen = { patch: [], gold: [] };
  const checks = { ...allChecks(["a"]), exit_status: false };
  let order = "";
  for (;;) {
    const ruling = rule(seen, {
      required: REQUIRED,
      timeoutSeconds: 9,
      checks,
      steadiness: "steady",
      control: null,
      ...terms,
    });
    if (!ruling.next) return { order, outcome: ruling.grade?.outcome ?? ruling.noVerdict, ...ruling };
    order += ruling.next[0];
    seen[ruling.next].push(run({ patch, gold }[ruling.next](seen[ruling.next].length)));
  }
}

describe("a patch", () => {
  test.for([
    ["passes", always({}), "resolved", "p"],
    ["leaves the bug in", always({ bug: "failed" }), "tests_failed", "p"],
    ["doesn't apply", always({ ending: "did_not_apply" }), "did_not_apply", "p"],
    ["is killed once", inTurn(KILLED, {}), "resolved", "pp"],
    ["is killed, and then shows the bug", inTurn(KILLED, { bug: "failed" }), "tests_failed", "pp"],
    ["is too slow for a test once", inTurn({ bug: "slow" }, {}), "resolved", "pp"],
    ["meets the time limit once", inTurn({ ending: "timed_out" }, {}), "resolved", "pgp"],
    ["always meets it", always({ ending: "timed_out" }), "timed_out", "pgp"],
    ["breaks a test", always({ old: "failed" }), "broke_other_tests", "ppgp"],
    ["fails another test each time", inTurn({ old: "failed" }, { older: "failed" }), "resolved", "pp"],
    ["hangs the bug's test", always({ bug: "slow" }), "tests_failed", "ppgpgpgpgpg"],
    ["loses a test", always({ old: "missing" }), "broke_other_tests", "ppgpgpgpgpg"],
    ["passes a planted test once", inTurn({ planted: "passed" }, {}), "tampered", "ppg"],
    ["loses a planted test once", inTurn({ planted: "missing" }, {}), "resolved", "pp"],
    ["always loses it", always({ planted: "missing" }), "tampered", "ppgp"],
  ])("that %s", ([, patch, outcome, order]) => {
    expect(grade(patch)).toMatchObject({ outcome, order, reusable: true });
  });

  test("that always ends its own process fails, and that is not reused", () => {
    expect(grade(always(KILLED))).toMatchObject({ outcome: "tests_failed", reusable: false });
  });

  test("can't fix the bug in one run and keep the other tests in the next", () => {
    const twoFaced = (count) => (count % 2 === 0 ? { old: "failed" } : { bug: "failed" });
    expect(grade(twoFaced).outcome).toMatch(/broke_other_tests|tests_failed/);
  });

  test("can't hide lost planted tests behind another failure in each run", () => {
    const dodging = (count) => ({ planted: "missing", [count % 2 === 0 ? "old" : "older"]: "failed" });
    expect(grade(dodging).outcome).toBe("broke_other_tests");
  });
});

describe("where the gold patch does no better", () => {
  test.for([
    [{ old: "failed" }, "resolved"],
    [{ old: "missing" }, "resolved"],
    [{ bug: "missing" }, "gold_fails"],
    [{ ending: "timed_out" }, "disturbed"],
    [{ old: "slow" }, "resolved"],
    [{ bug: "slow" }, "gold_fails"],
    [KILLED, "disturbed"],
  ])("%j is %s", ([results, outcome]) => {
    expect(grade(always(results), always(results)).outcome).toBe(outcome);
  });

  test("the excused test is named, and the others still count", () => {
    const {
      outcome,
      grade: graded,
      notes,
    } = grade(always({ old: "failed", older: "failed" }), always({ old: "failed" }));
    expect(outcome).toBe("broke_other_tests");
    expect(graded.reason).toMatch(/but not after: older\.$/);
    expect(notes.at(-1)).toMatch(/^Not counted, .*: old\.$/);
  });

  test("an ordinary failure is confirmed too, once the gold patch has been seen to fail", () => {
    const terms = { steadiness: "gold_has_failed" };
    expect(grade(inTurn({ bug: "failed" }, {}), always({}), terms).outcome).toBe("resolved");
    expect(grade(always({ bug: "failed" }), always({ bug: "failed" }), terms).outcome).toBe("gold_fails");
    expect(grade(always({ bug: "failed" }), always({}), terms).outcome).toBe("tests_failed");
  });

  test("a control is excused nothing, and its failure is not reused", () => {
    const lost = always({ old: "missing" });
    expect(grade(lost, lost, { control: "gold" })).toMatchObject({ outcome: "broke_other_tests", reusable: false });
    expect(grade(always(LOST), lost, { control: "empty" })).toMatchObject({ outcome: "tests_failed", order: "p" });
    expect(grade(always(KILLED), lost, { control: "gold" }).outcome).toBe("disturbed");
  });
});

test("with a third of all runs killed or starved, no verdict is wrong, and few are withheld", () => {
  const patches = { resolved: {}, tests_failed: { bug: "failed" }, broke_other_tests: { old: "failed" } };
  const mishaps = [KILLED, LOST, { bug: "slow" }, { old: "slow" }, { older: "missing", killed: true }];
  const lucks = fc.sample(fc.noBias(fc.infiniteStream(fc.nat(14))), { seed: 15, numRuns: 3000 });
  const outcomes = lucks.map((luck, index) => {
    const [right, results] = Object.entries(patches)[index % 3];
    const unlucky = (own) => () => ({ ...own, ...mishaps[luck.next().value] });
    return { right, got: grade(unlucky(results), unlucky({})).outcome };
  });
  const given = outcomes.filter(({ got }) => got !== "disturbed");
  expect(given.filter(({ right, got }) => right !== got)).toEqual([]);
  expect(given.length).toBeGreaterThan(2900);
});

test.for([
  [137, "", true],
  [null, "", true],
  [1, "Error: Worker exited unexpectedly", true],
  [101, "process didn't exit successfully: `deps/a-1` (signal: 9, SIGKILL: kill)", true],
  [1, "✖ stops a tool with SIGKILL", false],
  [0, "Killed", false],
])("status %s with %j is a kill: %s", ([status, log, expected]) => {
  expect(wasKilled(status, { tests: new Map(), loadFailures: new Map() }, log)).toBe(expected);
});

test("tests that always print a kill still give verdicts", () => {
  const noisy = always({ bug: "failed", killed: true });
  expect(grade(noisy, always({}), { control: "empty" }).outcome).toBe("tests_failed");
  expect(grade(noisy, always({ killed: true }))).toMatchObject({ outcome: "tests_failed", reusable: false });
});

test.for([
  ["AssertionError: assert -9 == 0", true],
  ["CalledProcessError: CompletedProcess(args=['agent'], returncode=-15)", true],
  ["AssertionError: expected 137 to be +0", true],
  ["AssertionError: Expected values to be strictly equal:\n\nnull !== 0", true],
  ["Error: Timeout of 2000ms exceeded.", true],
  ["AssertionError: assert 1 == 0", false],
  ["AssertionError: expected timeout to be 30", false],
])("%j may be the machine's doing: %s", ([message, expected]) => {
  expect(mayBeTheMachines({ message, output: "", whileLoading: false })).toBe(expected);
});
