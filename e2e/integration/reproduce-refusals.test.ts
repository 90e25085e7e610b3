import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../support/cli";
import { offline, startRegistry } from "../support/registry";
import {
  BUG_TEST,
  BUGGY_FILES,
  commit,
  FIXED_FILES,
  git,
  nodeBugRepository,
  PASSING_TESTS,
  temporaryFile,
  toolsTest,
} from "../support/repositories";
import { Installation, LOCAL, sharingEnvironments } from "./installation";

const bug = nodeBugRepository("harness");
const given = (...tests: string[]) => ["--test", temporaryFile("given.test.js", toolsTest(...tests))];

describe.concurrent("not reproduced, with status 0", () => {
  async function expectRefusal(result: ReturnType<Installation["run"]>, cause: string, reason: string) {
    const { status, json } = await result;
    expect(json).toMatchObject({ state: "not_reproduced", cause, FAIL_TO_PASS: [] });
    expect(json.reason).toContain(reason);
    expect(status).toBe(0);
  }

  test("a test that passes without the fix", async () => {
    const result = sharingEnvironments().reproduce(bug, ...given(PASSING_TESTS));
    await expectRefusal(result, "passes_without_fix", "passes without the fix");
  });

  test("a test that fails on both sides", async () => {
    const result = sharingEnvironments().reproduce(bug, ...given('test("never", () => assert.fail("no luck"));'));
    await expectRefusal(result, "fails_with_fix", "test/given.test.js > never fails with the fix applied");
  });

  test("a test that fails by an import error which the issue doesn't describe", async () => {
    const helper = nodeBugRepository("helper", { fixed: { "src/parse.js": "export const parse = 1;\n" } });
    const result = sharingEnvironments().reproduce(helper, ...given('import "../src/parse.js";', BUG_TEST));
    await expectRefusal(result, "wrong_failure", "an import error that the issue doesn't describe");
  });

  test("a test that fails by a syntax error which the issue doesn't describe", async () => {
    const broken = nodeBugRepository("broken", { buggy: { "src/tools.js": "export function runToolCall( {{\n" } });
    const issueFile = temporaryFile("issue.md", "# Tools give wrong answers\n\nThe clock is slow.\n");
    const result = sharingEnvironments().reproduce({ ...broken, issueFile });
    await expectRefusal(result, "wrong_failure", "a syntax error that the issue doesn't describe");
  });

  test("a syntax error in the source, when the issue's SyntaxError is about JSON", async () => {
    const broken = nodeBugRepository("broken", { buggy: { "src/tools.js": "export function runToolCall( {{\n" } });
    await expectRefusal(sharingEnvironments().reproduce(broken), "wrong_failure", "a syntax error");
  });

  test("a failure that lacks the --failure text", async () => {
    const result = sharingEnvironments().reproduce(bug, "--failure", "rate limit exceeded");
    await expectRefusal(result, "wrong_failure", 'doesn\'t hold the expected text "rate limit exceeded"');
  });

  test("a test that hangs", async () => {
    const installation = new Installation({ ...LOCAL, BUGSMITH_TEST_TIMEOUT: "1" });
    const result = installation.reproduce(bug, ...given('test("spins", () => { for (;;); });'));
    await expectRefusal(result, "timed_out", "1 s");
  });
});

test.concurrent("a flaky test is in neither list", async () => {
  const counter = JSON.stringify(temporaryFile("runs", ""));
  const flaky = `import { appendFileSync, readFileSync } from "node:fs";
test("fails every other time", () => {
  appendFileSync(${counter}, ".");
  assert.equal(readFileSync(${counter}).length % 2, 0);
});`;
  expect((await sharingEnvironments().reproduce(bug, ...given(flaky, BUG_TEST))).json).toMatchObject({
    state: "verified",
    FAIL_TO_PASS: ["test/given.test.js > runs a tool that is called with no arguments"],
    PASS_TO_PASS: [expect.stringContaining("test/tools.test.js"), expect.stringContaining("test/tools.test.js")],
    flaky: ["test/given.test.js > fails every other time"],
  });
});

describe.concurrent("could not run, with status 1", () => {
  const manifest = '{ "type": "module", "dependencies": { "unpublished": "1.0.0" } }';
  const needy = nodeBugRepository("needy", { buggy: { "package.json": manifest } });

  test("an install that fails", async () => {
    const registry = await startRegistry([]);
    const { status, json } = await new Installation({ ...LOCAL, ...registry.env }).reproduce(needy);
    registry.close();
    expect(json).toMatchObject({ instance_id: "local__needy-7", state: "error", cause: "build_failed" });
    expect(json.reason).toMatch(/^The install failed, so no test ran: .*unpublished/);
    expect(status).toBe(1);
  });

  test("an install that can't reach its registry", async () => {
    const { status, json } = await new Installation({ ...LOCAL, ...(await offline()) }).reproduce(needy);
    expect(json).toMatchObject({ state: "error", cause: "network", FAIL_TO_PASS: [], PASS_TO_PASS: [], flaky: [] });
    expect(status).toBe(1);
  });

  test("no engine and no opt-in: none of the code runs until the operator opts in", async () => {
    const trace = join(temporaryFolder(), "ran");
    const leavesTrace = `import { writeFileSync } from "node:fs";\nwriteFileSync(${JSON.stringify(trace)}, "");`;
    const installation = new Installation({});
    const { status, json } = await installation.reproduce(bug, ...given(leavesTrace, BUG_TEST));
    expect(json).toMatchObject({ state: "error", cause: "needs_opt_in" });
    expect(json.reason).toContain("BUGSMITH_SANDBOX=local");
    expect(status).toBe(1);
    expect(existsSync(trace)).toBe(false);

    const again = await installation.with(LOCAL).run("reproduce", json.candidate_id);
    expect(again.json).toMatchObject([{ instance_id: "local__harness-7", state: "verified" }]);
    expect(existsSync(trace)).toBe(true);
  });

  test("a fix with no tests of its own", async () => {
    const untested = nodeBugRepository("untested", {
      fixed: { "test/tools.test.js": BUGGY_FILES["test/tools.test.js"] },
    });
    const { status, json } = await sharingEnvironments().reproduce(untested);
    expect(json).toMatchObject({ state: "error", reason: expect.stringContaining("Give a test that shows the bug.") });
    expect(status).toBe(1);
  });
});

describe.concurrent("unusable input, with status 2", () => {
  const history = nodeBugRepository("history");
  const testsOnly = commit(history.path, "Add a test", { "test/more.test.js": FIXED_FILES["test/tools.test.js"] });
  const first = git(bug.path, "rev-parse", "HEAD~1").trim();

  test.for([
    { input: "a commit that doesn't exist", bug: { ...bug, fix: "0123abc" }, says: 'has no commit "0123abc"' },
    { input: "a range", bug: { ...bug, fix: "HEAD~1..HEAD" }, says: "give HEAD as the fix and HEAD~1 as its base" },
    { input: "a first commit", bug: { ...bug, fix: first }, says: "it is the first commit" },
    { input: "a commit of tests alone", bug: { ...history, fix: testsOnly }, says: "changes nothing but tests" },
    { input: "a folder that is no repository", bug: { ...bug, path: temporaryFolder() }, says: "can't be fetched" },
    { input: "a missing issue file", bug: { ...bug, issueFile: `${bug.issueFile}.gone` }, says: "no such file" },
    { input: "--only where nothing changed", bug, args: ["--only", "docs"], says: "changes no source there" },
    { input: "--only outside the project", bug, args: ["--only", "../src"], says: "must be a path inside the project" },
    { input: "an empty --test", bug, args: ["--test", ""], says: "It is empty." },
    { input: "a word for --pull", bug, args: ["--pull", "seven"], says: "It must be a whole number." },
    { input: "two sources", bug, args: ["--package", "npm:harness"], says: "cannot be used with" },
    { input: "an unknown option", bug, args: ["--fast"], says: "unknown option '--fast'" },
  ])("$input", async ({ bug, args = [], says }) => {
    const { status, stderr } = await sharingEnvironments().reproduce(bug, ...args);
    expect(stderr).toContain(says);
    expect(status).toBe(2);
  });
});
