import { expect, it } from "vitest";
import { placeTest } from "./place-test";
import { isRunnableTest, isTestPath } from "./test-paths";

it.each([
  "src/latest.py",
  "src/contest.js",
  "src/testing/clock.py",
  "src/attest.ts",
  "latest/run.py",
  "spec.ts",
  "src/test",
])("takes %s for source", (path) => {
  expect([isTestPath(path), isRunnableTest(path)]).toEqual([false, false]);
});

it.each(["test_loop.py", "pkg/loop_test.py", "src/loop.test.mjs", "src/loop.spec.ts", "test/loop.js"])(
  "runs %s",
  (path) => {
    expect([isTestPath(path), isRunnableTest(path)]).toEqual([true, true]);
  },
);

it.each(["conftest.py", "tests/__init__.py", "tests/data.json", "test/fixtures/agent.js", "test/helpers.js"])(
  "keeps %s with the tests without running it",
  (path) => {
    expect([isTestPath(path), isRunnableTest(path)]).toEqual([true, false]);
  },
);

it.each([
  ["where the fix has its namesake", "", ["pkg/tests/a.test.js"], "pkg/tests/a.test.js"],
  ["in the project's test folder", 'import "../src/loop.js"', [], "test/a.test.js"],
  ["at the root when its imports start there", 'require("./src/loop")', [], "a.test.js"],
  ["beside the source that it imports", 'import { run } from "./loop.js"', ["src/loop.js"], "src/a.test.js"],
])("places a given test %s", (_, content, changed, path) => {
  expect(placeTest({ name: "a.test.js", content }, { files: ["src/loop.js", "test/old.js"], changed })).toBe(path);
});
