import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { getPipeline } from "../../server/reproduce/rounds/pipeline";
import { getInstance } from "../../server/review/instances/read";
import { hostRepository } from "../support/exported-images";
import {
  BUG_TEST,
  BUGGY_FILES,
  commit,
  FIXED_FILES,
  git,
  newRepository,
  nodeBugRepository,
  PASSING_TESTS,
  patchOf,
  pythonBugRepository,
  temporaryFile,
  toolsTest,
} from "../support/repositories";
import { Installation, predictionsFile, sharingEnvironments } from "./installation";

const READS = 'import { readFileSync } from "node:fs";';
const withTests = (...tests: string[]) => ({ "test/tools.test.js": toolsTest(...tests) });

/** Whether each patch resolves the instance in the release v1. */
async function outcomes(app: Installation, id: string, ...patches: string[]) {
  const found = [];
  for (const [index, patch] of patches.entries()) {
    const file = predictionsFile({ [id]: patch });
    const { json } = await app.run("evaluate", file, "--release", "v1", "--name", `system-${index}`);
    found.push(json.resolved_ids.includes(id));
  }
  return found;
}

test("a fix to a shipped test.py is verified with its fixture and its ids, and graded as it was cut", async () => {
  const model = (reply: string) => `class TestModel:\n    def reply(self):\n        return ${reply}\n`;
  const MODEL = "src/harness/models/test.py";
  const bug = pythonBugRepository("shipped", { [MODEL]: model('"old"') });
  const base = bug.fix;
  const fix = commit(bug.path, "Give the new reply (#8)", {
    [MODEL]: model('"new"'),
    "test_data/reply.txt": "new",
    "tests/test_model.py": `from pathlib import Path

import pytest

from harness.models.test import TestModel as Model


@pytest.mark.parametrize("path", [str(Path("test_data/reply.txt").resolve())])
def test_reply(path):
    assert Model().reply() == Path(path).read_text()
`,
  });
  const app = sharingEnvironments();
  await app.verifyAndApprove({ ...bug, fix }, "--whole-patch");
  await app.run("release", "v1");
  const [row] = (await app.exported("v1")).rows;
  expect(row.FAIL_TO_PASS).toEqual(["tests/test_model.py::test_reply[/testbed/test_data/reply.txt]"]);
  const patches = [{ [MODEL]: model('"NEW".lower()') }, { "test_data/reply.txt": "old" }];
  const resolved = await outcomes(app, row.instance_id, ...patches.map((files) => patchOf(bug.path, base, files)));
  expect(resolved).toEqual([true, false]);
});

describe.concurrent("by rules alone", () => {
  test("a test whose name holds a whole path is not flaky", async () => {
    const named = BUG_TEST.replace('"runs a tool that is called with no arguments"', "import.meta.url");
    const bug = nodeBugRepository("paths", { fixed: withTests(named) });
    expect((await new Installation().reproduce(bug)).json).toMatchObject({
      FAIL_TO_PASS: ["test/tools.test.js > file:///testbed/test/tools.test.js"],
      flaky: [],
    });
  });

  test("a test reads a submodule, here and where its release is imported", async ({ onTestFinished }) => {
    const path = newRepository("outer", BUGGY_FILES);
    const server = await hostRepository(path, "outer");
    onTestFinished(server.close);
    // The server has one store of objects under every name.
    git(path, "fetch", "--quiet", newRepository("data", { "time.txt": "noon" }), "main:refs/heads/data");
    git(path, "clone", "--quiet", "--branch=data", ".", "data");
    const modules = '[submodule "data"]\npath = data\nurl = ../data.git\n';
    const base = commit(path, "Add the data", { ".gitmodules": modules });
    const reading = BUG_TEST.replace('"noon"', 'readFileSync("data/time.txt", "utf8")');
    const fix = commit(path, "Accept no arguments (#7)", { ...FIXED_FILES, ...withTests(READS, reading) });
    const { issueFile, rightPatch } = nodeBugRepository("same");

    const app = new Installation();
    await app.verifyAndApprove({ path: server.url, fix, issueFile });
    await app.run("release", "v1");
    const elsewhere = new Installation();
    const imported = await elsewhere.run("import", temporaryFile("v1.jsonl", (await app.exported("v1")).text));
    expect(imported.json).toMatchObject({ imported: 1 });
    expect(await outcomes(elsewhere, "acme__outer-7", rightPatch)).toEqual([true]);
    expect((await app.run("guard", "--repo", server.url, "--ref", base)).json).toMatchObject({
      commit: base,
      results: [{ state: "bug_back" }],
    });
  });

  test("a file that crashes is left out alone, and not tried for the next fix unless it has changed", async () => {
    const runs = temporaryFile("runs", "");
    const crashing = (mark: string) => `import { appendFileSync } from "node:fs";
appendFileSync(${JSON.stringify(runs)}, "${mark}");
process.exit(1);
`;
    const files = { "tests_integ/a.test.js": crashing("a"), "tests_integ/b.test.js": crashing("b") };
    const bug = nodeBugRepository("integ", { buggy: { ...files, "test/other.test.js": toolsTest(PASSING_TESTS) } });
    const app = new Installation();
    await app.reproduce(bug);
    const seen = readFileSync(runs, "utf8");
    expect(new Set(seen)).toEqual(new Set("ab"));

    commit(bug.path, "Undo the fix", { ...BUGGY_FILES, "tests_integ/b.test.js": crashing("B") });
    const { json } = await app.reproduce({ ...bug, fix: commit(bug.path, "Fix it again (#8)", FIXED_FILES) });
    expect(new Set(readFileSync(runs, "utf8").slice(seen.length))).toEqual(new Set("B"));
    expect(json.PASS_TO_PASS).toContain("test/other.test.js > runs a tool with its arguments");
    expect(
      getInstance(app.open().context, json.instance_id).verification?.suite?.evidence?.unusable_files,
    ).toMatchObject([
      { file: "tests_integ/b.test.js" },
      { file: "tests_integ/a.test.js", reason: expect.stringContaining("local__integ-7") },
    ]);
  });

  test("a fix's own test in tests_integ that ends the run doesn't cost the others", async () => {
    const endsTheRunner = 'process.kill(process.ppid, "SIGUSR2");\n';
    const bug = nodeBugRepository("mixed", { fixed: { "tests_integ/live.test.js": endsTheRunner } });
    expect((await new Installation().reproduce(bug)).json).toMatchObject({ state: "verified" });
  });

  test("a test that needs the network is not blamed where the fix's passes on both sides", async () => {
    const offline = 'test("asks the model", () => {\n  throw new TypeError("fetch failed");\n});';
    const bug = nodeBugRepository("offline", { buggy: withTests(offline), fixed: withTests(offline, PASSING_TESTS) });
    const { json } = await new Installation().reproduce(bug);
    expect(json).toMatchObject({ cause: "passes_without_fix", reason: expect.stringContaining("an unknown tool") });
    expect(json.reason).not.toContain("asks the model");
  });

  test("a fix counts once whatever its flags, and either of its ids shows its rounds", async () => {
    const bug = nodeBugRepository("flags");
    const app = new Installation();
    await app.reproduce(bug, "--failure", "something else", "--pull", "7");
    await app.reproduce(bug, "--whole-patch", "--failure", "another thing", "--pull", "7");
    expect(getPipeline(app.open().context).overall).toMatchObject({ reached: 1, passed: 0 });
    const { json } = await app.reproduce(bug, "--pull", "8");
    expect(getPipeline(app.open().context).overall).toMatchObject({ reached: 1, passed: 1 });

    const rounds = (await app.run("rounds", json.candidate_id)).json;
    expect((await app.run("rounds", json.instance_id)).json).toEqual(rounds);
    expect((await app.run("redo", json.instance_id, "--from", "verify")).json).toMatchObject({ state: "verified" });
  });
});
