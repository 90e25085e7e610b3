import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { getInstance } from "../../server/review/instances/read";
import { Installation, LOCAL, reproduceArguments } from "../integration/installation";
import { bugsmith, temporaryFolder } from "../support/cli";
import { ENGINE, missingEngine, missingPython, skipIfMissing, WITH_ENGINE } from "../support/engine";
import {
  BUG_TEST,
  BUGGY_FILES,
  commit,
  FIXED_FILES,
  git,
  newRepository,
  nodeBugRepository,
  pythonBugRepository,
  temporaryFile,
  toolsTest,
  writeFiles,
} from "../support/repositories";

const bug = nodeBugRepository("harness");

// These tests share a data folder, so that the later ones reuse a build.
const IN_TURN = { concurrent: false };

function stored(installation: Installation, id: string) {
  const { context } = installation.open();
  const { content } = getInstance(context, id);
  const goldPatch = context.blobs.readText(content.gold_patch_blob);
  return { ...content, goldPatch, goldPaths: goldPatch.match(/(?<=^\+\+\+ b\/).*/gm) };
}

describe.concurrent.for([
  { sandbox: "local", env: LOCAL, missing: { node: null, python: missingPython() } },
  { sandbox: ENGINE, env: WITH_ENGINE, missing: { node: missingEngine("node"), python: missingEngine("python") } },
])("in the $sandbox sandbox", ({ sandbox, env, missing }) => {
  const installation = new Installation(env);
  const pythonBug = pythonBugRepository("memory");

  test("a Node bug verifies with the fix's own tests", IN_TURN, async (context) => {
    skipIfMissing(context, missing.node);
    const { status, json } = await installation.reproduce(bug, "--failure", bug.failure);
    expect(json).toMatchObject({
      instance_id: "local__harness-7",
      state: "verified",
      reason: expect.stringContaining("1 test failed before the fix and passed after it, in 3 runs of each."),
      FAIL_TO_PASS: ["test/tools.test.js > runs a tool that is called with no arguments"],
      PASS_TO_PASS: [
        "test/tools.test.js > runs a tool with its arguments",
        "test/tools.test.js > tells the model of an unknown tool",
      ],
      flaky: [],
      sandbox,
      dockerfile_built: sandbox !== "local",
    });
    expect(status).toBe(0);
  });

  test("a Python bug verifies, with its dependency as it was on the day of the fix", IN_TURN, async (context) => {
    skipIfMissing(context, missing.python);
    const { status, json } = await installation.reproduce(pythonBug, "--failure", pythonBug.failure);
    expect(json).toMatchObject({
      instance_id: "local__memory-7",
      state: "verified",
      FAIL_TO_PASS: ["tests/test_memory.py::test_keeps_the_system_prompt"],
      PASS_TO_PASS: [
        "tests/test_memory.py::test_has_the_idna_of_its_day",
        "tests/test_memory.py::test_keeps_a_short_history[just fits]",
        "tests/test_memory.py::test_keeps_a_short_history[room to spare]",
      ],
      flaky: [],
      sandbox,
    });
    expect(status).toBe(0);
  });

  test("a given Python test that fails for another reason is refused", IN_TURN, async (context) => {
    skipIfMissing(context, missing.python);
    const source = [
      "from harness.memory import trim",
      "def test_keeps_the_first():",
      '    assert trim([1, 2, 3], 2)[0] == 1, "something else"',
    ];
    const given = temporaryFile("test_given.py", source.join("\n"));
    const { status, json } = await installation.reproduce(pythonBug, "--test", given, "--failure", pythonBug.failure);
    expect(json).toMatchObject({ state: "not_reproduced", cause: "wrong_failure", FAIL_TO_PASS: [] });
    expect(json.reason).toContain("tests/test_given.py::test_keeps_the_first fails before the fix for another reason.");
    expect(status).toBe(0);
  });
});

describe.concurrent("a given test", () => {
  test("replaces the fix's own, and runs though it has CRLF line ends", async () => {
    const given = temporaryFile("empty.test.js", toolsTest(BUG_TEST).replaceAll("\n", "\r\n"));
    expect((await new Installation().reproduce(bug, "--test", given)).json).toMatchObject({
      state: "verified",
      FAIL_TO_PASS: ["test/empty.test.js > runs a tool that is called with no arguments"],
      PASS_TO_PASS: [expect.stringContaining("test/tools.test.js"), expect.stringContaining("test/tools.test.js")],
    });
  });

  test("keeps its place when it lies uncommitted in the repository, which is left as it was", async () => {
    const working = nodeBugRepository("working");
    writeFiles(working.path, { "src/empty.test.js": toolsTest(BUG_TEST), "src/tools.js": "half an edit" });
    const { json } = await new Installation().reproduce(working, "--test", join(working.path, "src/empty.test.js"));
    expect(json.FAIL_TO_PASS).toEqual(["src/empty.test.js > runs a tool that is called with no arguments"]);
    expect(git(working.path, "status", "--porcelain")).toBe(" M src/tools.js\n?? src/empty.test.js\n");
  });
});

describe.concurrent("the fix", () => {
  test("is one version, whether named by a folder or a file URL, and by a short hash", async () => {
    const installation = new Installation();
    const fix = bug.fix.slice(0, 8);
    const byFolder = await installation.reproduce({ ...bug, fix });
    const byUrl = await installation.reproduce({ ...bug, fix, path: pathToFileURL(bug.path).href });
    expect(byFolder.json).toMatchObject({ instance_id: "local__harness-7", state: "verified" });
    expect(byUrl.json).toMatchObject({ state: "verified", version: byFolder.json.version });
  });

  test("may be a merge commit, which is compared with its first parent and named after its origin", async () => {
    const path = newRepository("clone", BUGGY_FILES);
    git(path, "remote", "add", "origin", "https://user:token@git.invalid/acme/agent.git");
    git(path, "checkout", "--quiet", "-b", "topic");
    commit(path, "Add a test", { "test/tools.test.js": FIXED_FILES["test/tools.test.js"] });
    commit(path, "Fix it", { "src/tools.js": FIXED_FILES["src/tools.js"] });
    git(path, "checkout", "--quiet", "main");
    const base = commit(path, "Add a README", { "README.md": "# Agent\n" });
    git(path, "merge", "--no-ff", "--message", "Merge pull request #42 from acme/topic", "topic");

    const installation = new Installation();
    const { json } = await installation.reproduce({ ...bug, path, fix: "main" });
    expect(json).toMatchObject({ instance_id: "acme__agent-42", state: "verified" });
    expect(stored(installation, "acme__agent-42")).toMatchObject({
      base_commit: base,
      goldPaths: ["src/tools.js"],
      source: { url: "https://git.invalid/acme/agent.git" },
    });
  });

  test("is limited by --only", async () => {
    const noisy = nodeBugRepository("noisy", { fixed: { "CHANGELOG.md": "Fixed.\n", "src-old/notes.txt": "Old.\n" } });
    const installation = new Installation();
    expect((await installation.reproduce(noisy, "--only", "src/")).json.state).toBe("verified");
    expect(stored(installation, "local__noisy-7").goldPaths).toEqual(["src/tools.js"]);
  });

  test("keeps the bytes of CRLF files and of paths that are not ASCII", async () => {
    const crlf = (text: string) => text.replaceAll("\n", "\r\n");
    const odd = nodeBugRepository("odd", {
      buggy: { "src/tools.js": 'export * from "./工具 箱.js";\n', "src/工具 箱.js": crlf(BUGGY_FILES["src/tools.js"]) },
      fixed: {
        "src/tools.js": 'export * from "./工具 箱.js";\n',
        "src/工具 箱.js": crlf(FIXED_FILES["src/tools.js"]),
        "test/tools.test.js": BUGGY_FILES["test/tools.test.js"],
        "test/größe.test.js": crlf(toolsTest(BUG_TEST)),
      },
    });
    const installation = new Installation(LOCAL, join(temporaryFolder(), "mes données"));
    expect((await installation.reproduce(odd)).json).toMatchObject({
      state: "verified",
      FAIL_TO_PASS: ["test/größe.test.js > runs a tool that is called with no arguments"],
    });
    expect(stored(installation, "local__odd-7").goldPatch).toContain('JSON.parse(call.arguments || "{}");\r\n');
  });

  test("is read the same whatever the user's git settings", async () => {
    const home = temporaryFolder();
    writeFiles(home, { ".gitconfig": "[core]\nautocrlf = true\n[diff]\nnoprefix = true\n[color]\nui = always\n" });
    const plain = await new Installation().reproduce(bug);
    const configured = await new Installation({ ...LOCAL, HOME: home }).reproduce(bug);
    expect(configured.json).toMatchObject({ state: "verified", version: plain.json.version });
  });
});

test.concurrent("without --json the result is in words, and progress stays on standard error", async () => {
  const { stdout, stderr } = await bugsmith(reproduceArguments(bug), new Installation());
  expect(stdout).toMatch(/^local__harness-7: verified\n/);
  expect(stdout).toContain("FAIL_TO_PASS 1, PASS_TO_PASS 2, flaky 0. Ran locally, with its Dockerfile not built.");
  expect(stderr).toContain("100%");
});
