import {
  BUG_TEST,
  BUGGY_FILES,
  commit,
  FIXED_FILES,
  git,
  newRepository,
  PASSING_TESTS,
  toolsTest,
} from "./repositories";

const limitsSource = (most: number) => `export const mostSteps = ${most};\n`;
const limitsTest = (check: string) =>
  `import assert from "node:assert/strict";\nimport { test } from "node:test";\nimport { mostSteps } from "../src/limits.js";\n\ntest("limits the steps", () => assert.ok(${check}));\n`;

/** A fix to the limit on steps, with a test that fails before it, or one that passes on both sides. */
export const raisingLimit = (to: number, shown = true) => ({
  "src/limits.js": limitsSource(to),
  "test/limits.test.js": limitsTest(shown ? `mostSteps >= ${to}` : `mostSteps > -${to}`),
});

/** A harness with three fixes among other work: a squash, a merged branch, and one whose test shows nothing. */
export function minedRepository(name: string) {
  const path = newRepository(name, { ...BUGGY_FILES, "src/limits.js": limitsSource(0) });
  const on = (day: number) => `2024-04-0${day}T12:00:00Z`;
  commit(path, "feat: a banner (#2)", { "src/banner.js": "export {};\n" }, on(1));
  const squash = commit(path, "fix(tools): accept empty arguments (#3)\n\nUse `|| '{}'`.", FIXED_FILES, on(2));
  commit(path, "Fix the README", { "README.md": "# Harness\n" }, on(3));

  git(path, "switch", "--quiet", "--create", "steps");
  const { "src/limits.js": source, ...tests } = raisingLimit(5);
  commit(path, "wip", { "src/limits.js": source }, on(4));
  commit(path, "more", tests, on(4));
  git(path, "switch", "--quiet", "main");
  git(path, "merge", "--quiet", "--no-ff", "--no-commit", "steps");
  const merge = commit(path, "Merge pull request #4 from someone/steps\n\nFix the loop stopping at once", {}, on(5));

  const wrong = commit(path, "fix: a louder banner", { "src/banner.js": "export const loud = 1;\n" }, on(6));
  const undo = { "src/banner.js": "export {};\n", "test/tools.test.js": toolsTest(BUG_TEST, PASSING_TESTS) };
  commit(path, `Revert "fix: a louder banner"\n\nThis reverts commit ${wrong}.`, undo, on(6));
  const unshown = commit(path, "fix: <b>allow</b> more steps", raisingLimit(6, false), on(7));
  return { path, squash, merge, unshown };
}
