import { commit, type Files, newRepository, patchOf, temporaryFile } from "./repositories";

export const limitSource = (body: string): string => `export function mayGoOn(turn, limit) {\n${body}\n}\n`;

export const limitTests = (...tests: string[]): string => `import assert from "node:assert/strict";
import { test } from "node:test";
import * as loop from "../src/loop.js";

${tests.join("\n")}
`;

export const FIXED_BODY = `  if (turn >= limit) {
    throw new RangeError("The run has no turns left");
  }
  return true;`;

const GOES_ON = 'test("goes on", () => assert.ok(loop.mayGoOn(1, 5)));';
export const STOPS = 'test("stops", () => assert.throws(() => loop.mayGoOn(9, 5), RangeError));';
const SAYS_WHY = 'test("says why", () => assert.throws(() => loop.mayGoOn(9, 5), /no turns/));';
export const AT_THE_LIMIT =
  'test("refuses the limit itself", () => assert.throws(() => loop.mayGoOn(5, 5), RangeError));';

export const idOf = (name: string, file = "loop"): string => `test/${file}.test.js > ${name}`;

export const STATEMENT =
  "With a limit of 5, turn 9 still runs. From the limit on, `mayGoOn` should throw a RangeError.";

/** One test needs the fix's own wording, and none tries the limit itself. */
export const UNFAIR_FILES = {
  buggy: {
    "package.json": '{ "name": "harness", "version": "1.0.0", "type": "module" }\n',
    "src/loop.js": limitSource("  return true;"),
    "test/loop.test.js": limitTests(GOES_ON),
  },
  fixed: { "src/loop.js": limitSource(FIXED_BODY), "test/loop.test.js": limitTests(GOES_ON, STOPS, SAYS_WHY) },
};

export function unfairBug(name: string, changes: { buggy?: Files; fixed?: Files } = {}) {
  const path = newRepository(name, { ...UNFAIR_FILES.buggy, ...changes.buggy });
  const fix = commit(path, "Fix the turn limit (#7)", { ...UNFAIR_FILES.fixed, ...changes.fixed });
  return {
    path,
    fix,
    id: `local__${name}-7`,
    issueFile: temporaryFile("issue.md", `# The loop ignores its limit\n\n${STATEMENT}\n`),
    patchWith: (body: string): string => patchOf(path, `${fix}^`, { "src/loop.js": limitSource(body) }),
  };
}
