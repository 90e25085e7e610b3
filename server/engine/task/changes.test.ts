import { expect, it } from "vitest";
import { changesIn } from "./changes";

it.each([
  "src/latest.py",
  "src/contest.go",
  "src/main/java/Latest.java",
  "src/agent/docs/loader.py",
  "agent/prompts/system.md",
  "requirements.txt",
  "src/license.py",
])("takes %s for source", (path) => {
  expect(changesIn([path])).toBe("source_only");
});

it.each([
  "tests/format_test.py",
  "pkg/loop_test.go",
  "src/test/java/LoopTest.java",
  "core/src/tests.rs",
  "libs/core/unit_tests/helpers.py",
  "Agent.Tests/Loop.cs",
  "src/loop.spec.tsx",
  "src/snapshots/loop.snap",
])("takes %s for a test", (path) => {
  expect([changesIn([path]), changesIn([path, "src/loop.py"])]).toEqual(["no_source", "source_and_tests"]);
});

it.each(["README_zh.md", "docs/conf.py", ".github/workflows/test.yml", "LICENSE", ".changeset/a.md"])(
  "takes %s for neither",
  (path) => {
    expect([changesIn([path]), changesIn([path, "src/loop.py"])]).toEqual(["no_source", "source_only"]);
  },
);
