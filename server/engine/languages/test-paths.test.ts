import { expect, it } from "vitest";
import { placeTest } from "./place-test";
import { isRunnableTest, isTestPath, languageOf } from "./test-paths";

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

it.each([
  ["pkg/loop_test.go", "go", true],
  ["pkg/testdata/a_test.go", "go", false],
  ["crates/a/tests/loop.rs", "rust", true],
  ["src/loop/tests.rs", "rust", true],
  ["tests/common/mod.rs", "rust", false],
  ["core/src/test/java/a/LoopTests.java", "java", true],
  ["core/src/test/java/a/MockTransport.java", "java", false],
])("knows %s as a test file in %s", (path, language, isRunnable) => {
  expect([isTestPath(path), languageOf(path), isRunnableTest(path)]).toEqual([true, language, isRunnable]);
});

it.each([
  ["x_test.go", "package loop_test", "a/util/u.go", "a/loop/x_test.go"],
  ["x.go", "package other", "a/util/u.go", "a/util/x_test.go"],
  ["x.rs", "", "a/src/deep/lib.rs", "a/tests/x.rs"],
  ["XTest.java", "package b.c;", "a/src/main/java/b/X.java", "a/src/test/java/b/c/XTest.java"],
])("places a given %s where its tool looks", (name, content, changed, path) => {
  const files = ["pom.xml", "a/pom.xml", "a/Cargo.toml", "a/loop/loop.go", changed];
  expect(placeTest({ name, content }, { files, changed: [changed] })).toBe(path);
});
