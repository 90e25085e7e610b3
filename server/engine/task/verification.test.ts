import fc from "fast-check";
import { expect, it } from "vitest";
import { deriveFinding, drawsByChance, testsIn } from "./verification";

const REPORTED = { issue: "It raises KeyError", expectedFailure: null };
const RESULTS = {
  p: { status: "passed" },
  s: { status: "skipped" },
  f: { status: "failed", failure: { message: "KeyError: 'id'", output: "", whileLoading: false } },
  t: { status: "failed", failure: { message: "TypeError: bad operand", output: "", whileLoading: false } },
  i: { status: "failed", failure: { message: "ImportError: No module named 'x'", output: "", whileLoading: false } },
};

/** A letter a run: passed, skipped, failed as reported, with a TypeError, on an import, or "-" for missing. */
function find(tests, { loadFailure, reported = REPORTED } = {}) {
  const run = (at) => ({
    tests: new Map(
      Object.entries(tests).flatMap(([id, runs]) =>
        runs[at] === "-" ? [] : [[id, { file: "tests/a.py", ...RESULTS[runs[at]] }]],
      ),
    ),
    loadFailures: new Map(
      loadFailure && at < 3 ? [["tests", { message: loadFailure, output: "", whileLoading: true }]] : [],
    ),
  });
  return deriveFinding([0, 1, 2].map(run), [4, 5, 6].map(run), reported);
}

it("verifies a bug and sorts its tests into groups", () => {
  const finding = find({
    a: "fff ppp",
    b: "ppp ppp",
    c: "fff pfp",
    d: "ppp fff",
    e: "fff fff",
    f: "sss ppp",
    g: "iii ppp",
  });
  expect(finding.state).toBe("verified");
  expect(finding.reason).toContain("1 test failed before the fix and passed after it, in 3 runs of each.");
  expect(finding.tests.map((test) => test.group)).toEqual([
    "fail_to_pass",
    "pass_to_pass",
    "flaky",
    "pass_to_fail",
    "fail_to_fail",
    "skipped",
    "set_aside",
  ]);
});

it.each([
  ["ppp ppp", "passes_without_fix"],
  ["fff fff", "fails_with_fix"],
  ["fff ---", "fails_with_fix"],
  ["fpf ppp", "flaky"],
  ["fff pp-", "flaky"],
  ["ttt ppp", "wrong_failure"],
  ["iii ppp", "wrong_failure"],
  ["ffi ppp", "wrong_failure"],
  ["--- ppp", "wrong_failure"],
  ["sss sss", "no_tests"],
  ["--- ---", "no_tests"],
])("doesn't reproduce a bug whose test goes %s: %s", (runs, cause) => {
  expect(find({ a: runs })).toMatchObject({ state: "not_reproduced", cause });
});

it("counts a failure to load only if the issue describes it", () => {
  const loadFailure = "ImportError: cannot import name 'retry' from 'agent'";
  expect(find({ a: "--- ppp" }, { loadFailure }).cause).toBe("wrong_failure");
  expect(find({ a: "--- ppp" }, { loadFailure, reported: { issue: loadFailure, expectedFailure: null } }).state).toBe(
    "verified",
  );
});

it("verifies exactly when some test fails as reported and then passes, in every run", () => {
  const side = fc.oneof(fc.constantFrom("fff", "ppp"), fc.stringMatching(/^[pfsi-]{3}$/));
  const runs = fc.tuple(side, side).map((sides) => sides.join(" "));
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom("a", "b", "c", "d"), runs), (tests) => {
      const going = (pattern) =>
        Object.keys(tests)
          .filter((id) => tests[id] === pattern)
          .sort();
      const finding = find(tests);
      expect(testsIn(finding, "fail_to_pass")).toEqual(going("fff ppp"));
      expect(testsIn(finding, "pass_to_pass")).toEqual(going("ppp ppp"));
      expect(finding.state).toBe(going("fff ppp").length > 0 ? "verified" : "not_reproduced");
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("lets a related file guard the fix, but never show the bug", () => {
  const run = (own, related) => ({
    tests: new Map([
      ["own", { file: "tests/a.py", ...RESULTS[own] }],
      ["flips", { file: "tests/b.py", ...RESULTS[related] }],
      ["holds", { file: "tests/b.py", ...RESULTS.p }],
    ]),
    loadFailures: new Map(),
  });
  const findWith = (own) => deriveFinding([run(own, "f")], [run("p", "p")], REPORTED, ["tests/b.py"]);
  expect(findWith("p").cause).toBe("passes_without_fix");
  expect(findWith("f").tests.map(({ id, group }) => `${id} ${group}`)).toEqual([
    "flips set_aside",
    "holds pass_to_pass",
    "own fail_to_pass",
  ]);
});

it.each([
  ["assert.ok(Math.random() < 0.8)", true],
  ["assert os.urandom(1)[0] > 51", true],
  ["if (randomInt(5) === 0) fail()", true],
  ["n := rand.Intn(5)", true],
  ["int n = new Random().nextInt(5);", true],
  ["const id = randomUUID()", false],
  ['test("keeps a random order of operands")', false],
])("tests that add %s draw by chance: %s", (line, expected) => {
  expect(drawsByChance(`--- a/t\n+++ b/t\n@@ -0,0 +1 @@\n+${line}\n`)).toBe(expected);
});
