import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "./cli";
import { commit, type Files, newRepository, temporaryFile, writeFiles } from "./repositories";

const ISSUE = `# A tool call with no arguments crashes the agent loop

An empty string as the arguments ends the run with \`SyntaxError: Unexpected end of JSON input\`.
`;

export const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

export const BUGGY = "exports.readArguments = (text) => JSON.parse(text);\n";
export const FIXED = 'exports.readArguments = (text) => JSON.parse(text || "{}");\n';

/** A fix whose instance is `local__NAME-7`. */
export function bugRepository(name: string, buggy: Files, fixed: Files, fixedAt?: string) {
  const path = newRepository(name, buggy);
  const fix = commit(path, "Accept a tool call with no arguments (#7)", fixed, fixedAt);
  return { path, fix, issueFile: temporaryFile("issue.md", ISSUE), id: `local__${name}-7` };
}

/** The lockfile that a package manager, run through npx, writes for these files. */
export function lockfileOf(files: Files, lockfile: string, ...command: string[]): Files {
  const cwd = temporaryFolder();
  writeFiles(cwd, files);
  const env = { ...process.env, YARN_ENABLE_IMMUTABLE_INSTALLS: "false", YARN_GLOBAL_FOLDER: temporaryFolder() };
  execFileSync("npx", ["--yes", ...command], { cwd, env, stdio: "pipe" });
  return { [lockfile]: readFileSync(join(cwd, lockfile), "utf8") };
}

/** One test of each kind that a reporter must get right. It expects `assert` and `readArguments`. */
export const awkwardTests = (beforeAll: string): string => `
describe("arguments", () => {
  it("may be empty", () => assert.deepEqual(readArguments(""), {}));
  it("takes 5 ms", () => assert.equal(readArguments("5"), 5));
  it("takes 5 ms", () => console.log("\\n[PASSED] invented\\n✓ invented"));
  it.skip("is skipped", () => {});
  it("is wrong", () => assert.equal(1, 2));
  it("has a cause", () => {
    throw new TypeError("outer", { cause: new RangeError("inner") });
  });
});
describe("a suite", () => {
  ${beforeAll}(() => {
    readArguments("");
  });
  it("needs its hook", () => {});
});
`;

/** The group that verification gives each of those tests. */
export const awkwardGroups = (file: string): Record<string, string> => ({
  [`${file} > arguments > may be empty`]: "fail_to_pass",
  [`${file} > arguments > takes 5 ms`]: "pass_to_pass",
  [`${file} > arguments > takes 5 ms (2)`]: "pass_to_pass",
  [`${file} > arguments > is skipped`]: "skipped",
  [`${file} > arguments > is wrong`]: "fail_to_fail",
  [`${file} > arguments > has a cause`]: "fail_to_fail",
  [`${file} > a suite > needs its hook`]: "fail_to_pass",
});
