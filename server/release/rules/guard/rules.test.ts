import fc from "fast-check";
import { expect, test } from "vitest";
import { movedId, packageFolder, placeNow } from "./places";
import { readRun } from "./read-run";
import { guardOutcome, guardPasses } from "./result";

const [FILE, BUG, OTHER] = ["tests/test_a.py", "tests/test_a.py::test_bug", "tests/test_a.py::test_other"];
const bug = { failToPass: [BUG], passToPass: [OTHER], testFiles: [FILE], issue: "It forgets.", failures: [] };
const failing = (message) => ({ file: FILE, status: "failed", failure: { message, output: "", whileLoading: false } });
const read = (tests, known = {}, loading = {}) => {
  const loadFailures = Object.entries(loading).map(([file, message]) => [
    file,
    { message, output: "", whileLoading: true },
  ]);
  const report = { tests: new Map(Object.entries(tests)), loadFailures: new Map(loadFailures) };
  const { state, cause } = readRun(report, { ...bug, ...known });
  return cause ?? state;
};

test.each([
  ["AssertionError: assert 1 == 2", "bug_back"],
  ["KeyError: 'id'", "bug_back"],
  ["AttributeError: 'NoneType' object has no attribute 'id'", "bug_back"],
  ["SyntaxError: Unexpected end of JSON input", "bug_back"],
  ["AssertionError: expected 'x is not a function' to be 'y'", "bug_back"],
  ["AttributeError: 'Agent' object has no attribute 'trim'", "changed_interface"],
  ["TypeError: trim() got an unexpected keyword argument 'limit'", "changed_interface"],
  ["TypeError: agent.run is not a function", "changed_interface"],
  ["ModuleNotFoundError: No module named 'harness.memory'", "cannot_load"],
])("a test that fails with %s is %s", (message, expected) => {
  expect(read({ [BUG]: failing(message) })).toBe(expected);
});

test("a bug whose own failure looks like a stale test is still known", () => {
  const message = "AttributeError: 'Agent' object has no attribute 'trim'";
  expect(read({ [BUG]: failing(message) }, { failures: ["no attribute 'trim'"] })).toBe("bug_back");
  expect(read({ [BUG]: failing(message) }, { issue: `It ends with ${message}` })).toBe("bug_back");
  const issue = "ImportError: cannot import name 'Agent' from 'harness'";
  expect(read({}, { issue }, { [FILE]: `${issue} (/testbed/harness.py)` })).toBe("bug_back");
  expect(read({}, { issue }, { [FILE]: "ImportError: cannot import name 'Tool' from 'harness'" })).toBe("cannot_load");
});

test("an error that unrelated tests share is not the bug, and they never decide", () => {
  expect(read({ [BUG]: failing("KeyError: 'id'"), [OTHER]: failing("KeyError: 'id'") })).toBe("changed_interface");
  expect(read({ [BUG]: { file: FILE, status: "passed" }, [OTHER]: failing("AssertionError: no") })).toBe("still_fixed");
});

test("a test that is skipped, absent or not compiled has not passed", () => {
  expect(read({ [BUG]: { file: FILE, status: "skipped" } })).toBe("missing_test");
  expect(read({})).toBe("missing_test");
  expect(read({}, { failToPass: [] })).toBe("missing_test");
  expect(read({}, {}, { "": "CompileError: undefined: Trim" })).toBe("cannot_load");
});

test("a guard never passes with a bug back or with nothing run, and strictness only takes away", () => {
  const result = fc.oneof(
    fc.record({
      state: fc.constantFrom("bug_back", "still_fixed", "no_longer_runs"),
      tests: fc.constant([{ id: BUG }]),
    }),
    fc.record({ state: fc.constantFrom("skipped", "no_longer_runs"), tests: fc.constant([]) }),
  );
  const property = fc.property(fc.array(result, { maxLength: 4 }), (results) => {
    const has = (state) => results.some((each) => each.state === state);
    expect(guardPasses(results, false)).toBe(!has("bug_back") && results.some(({ tests }) => tests.length > 0));
    expect(guardPasses(results, true)).toBe(guardPasses(results, false) && !has("no_longer_runs"));
    expect(guardOutcome(results) === "bug_back").toBe(has("bug_back"));
  });
  fc.assert(property, { seed: 6, numRuns: 300 });
});

test("a moved file is followed only where its name is unique, and its ids go with it", () => {
  expect(placeNow(FILE, new Set(["lib/tests/test_a.py"]))).toBe("lib/tests/test_a.py");
  expect(placeNow(FILE, new Set(["a/test_a.py", "b/test_a.py"]))).toBeUndefined();
  const moves = new Map([["a.test.js", "lib/a.test.js"]]);
  expect(["a.test.js > x", "a.test.jsx > x"].map((id) => movedId(id, moves))).toEqual([
    "lib/a.test.js > x",
    "a.test.jsx > x",
  ]);
});

test("a package is found by the name in its manifest", async () => {
  const files = {
    "package.json": "{{ template }}",
    "libs/core/package.json": '{"name":"core"}',
    "libs/py/pyproject.toml": '[project]\nname = "Agent_Core"\n',
  };
  const tree = { paths: new Set(Object.keys(files)), read: async (path) => files[path] };
  expect(await packageFolder(tree, "npm", "core")).toBe("libs/core");
  expect(await packageFolder(tree, "pypi", "agent-core")).toBe("libs/py");
  expect(await packageFolder(tree, "npm", "other")).toBeUndefined();
});
