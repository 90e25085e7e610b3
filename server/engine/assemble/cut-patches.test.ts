import { describe, expect, it } from "vitest";
import { scratchGit } from "../../../e2e/support/scratch-git";
import { pathsInPatch } from "../patch/parse";
import { sortPaths } from "../scripts/set-aside/paths";
import { isolatedGit } from "../sources/git/git";
import { gitHistory } from "../sources/git/history";
import { bugRequestSchema } from "../task/bug-request";
import { changesIn } from "../task/changes";
import { cutGoldPatch, cutTests, mainSourceOf } from "./cut-patches";

type Files = Record<string, string>;

const request = bugRequestSchema.parse({ source: { kind: "git", repo: "/a", fix: "main" }, issue: "# A bug" });
const SETUPS = {
  py: ["python", "pytest", "tests/test_bug.py"],
  ts: ["node", "vitest", "src/bug.test.ts"],
  java: ["java", "maven", "src/test/java/BugTest.java"],
  go: ["go", "go", "bug_test.go"],
  rs: ["rust", "cargo", "tests/bug.rs"],
};

/** Cuts a fix that writes these files, and tells what grading then does with a patch to each. */
async function cut(ending: string, buggy: Files, fixed: Files) {
  const [language, runner, test] = SETUPS[ending];
  const { folder, hold } = scratchGit();
  const sides = { before: hold(buggy), after: hold({ ...buggy, [test]: "a new test\n", ...fixed }) };
  const git = isolatedGit(folder, process.env, new AbortController().signal);
  const history = gitHistory({ folder, repository: `${folder}/.git`, git }, sides);
  const tests = await cutTests(request, history);
  const gold = pathsInPatch(await cutGoldPatch(request, tests, history));
  const run = Object.keys(tests.files);
  const setup = { recipe: { runner, toolchain: { language } }, test_files: run, test_patch_paths: tests.patchPaths };
  const applied = sortPaths(setup, Object.keys({ ...buggy, ...fixed }), gold).others;
  return { gold, run, applied, history, test };
}

describe("a file with a test's name", () => {
  const PACKAGE = { "pkg/__init__.py": "" };

  it.for<[string, string, Files]>([
    ["pkg/models/test.py", "class TestModel:\n    pass\n", PACKAGE],
    ["src/pkg/test_runner.py", "def run(): pass\n", {}],
    ["pkg/tests.py", "def test_odd(n): pass\n", { ...PACKAGE, "pkg/defaults.py": "from .tests import test_odd\n" }],
    ["pkg/test/client.py", "class Client: pass\n", { ...PACKAGE, "pkg/test/__init__.py": "" }],
    ["src/commands/test.ts", "export const run = 1;\n", { "src/cli.ts": 'import "./commands/test.js";\n' }],
    ["src/test/index.ts", "export const a = 1;\n", { "package.json": '{"exports":{"./test":"./dist/test/index.js"}}' }],
    ["src/main/java/a/LoadTest.java", "class LoadTest {}\n", {}],
    ["cmd/test/run.go", "package test\n", { "cmd/root.go": 'import "example.test/a/cmd/test"\n' }],
    ["src/load_test.rs", "pub fn run() {}\n", { "src/lib.rs": "pub mod load_test;\n" }],
  ])("is source where the package ships it: %s", async ([path, text, others]) => {
    const { gold, run, applied, history, test } = await cut(
      path.split(".")[1],
      { ...others, [path]: "" },
      { [path]: text },
    );
    expect({ gold, run }).toEqual({ gold: [path], run: [test] });
    expect(applied).toContain(path);
    expect((await mainSourceOf(request, history)).path).toBe(path);
    expect(changesIn([path, test])).not.toBe("no_source");
  });

  it.for<[string, string, Files]>([
    ["pkg/tests.py", "def test_loop(): pass\n", PACKAGE],
    ["pkg/test_loop.py", "class TestLoop(Shared):\n    size = 2\n", PACKAGE],
    ["pkg/conftest.py", "", PACKAGE],
    ["pkg/tests/helpers.py", "", PACKAGE],
    ["pkg/test/helpers.py", "", { ...PACKAGE, "pkg/test/test_old.py": "" }],
    ["checks/test_helpers.py", "", {}],
    [
      "src/test-utils.ts",
      "",
      { "src/a.test.ts": 'import "./test-utils";', "src/a.stories.ts": 'import "./test-utils";' },
    ],
    ["src/test/setup.ts", "", { "vite.config.ts": 'import "./src/test/setup";' }],
    ["src/test/resources/a/src/main/java/ATest.java", "", {}],
    ["pkg/test/fake.go", "", { "pkg/a_test.go": 'import "example.test/a/pkg/test"\n' }],
    ["src/loop_test.rs", "", { "src/lib.rs": "#[cfg(test)]\nmod loop_test;\n" }],
  ])("stays with the tests where only they use it: %s", async ([path, text, others]) => {
    const fixed = { [path]: `${text}\n`, "settings.json": "{}" };
    const { gold, applied } = await cut(path.split(".")[1], { ...others, [path]: text }, fixed);
    expect(gold).toEqual(["settings.json"]);
    expect(applied).not.toContain(path);
  });
});

describe("a fixture", () => {
  const SOURCE = { "src/loop.ts": "fixed\n" };

  it.for([
    "test_data/reply.json",
    "src/test-data/agent.js",
    "test/test-data/agent.js",
    "test_fixtures/a/reply.txt",
    "src/__testfixtures__/input.ts",
    "tests_integ/providers.py",
  ])("goes with the tests, and no patch can change its like: %s", async (path) => {
    const old = path.replace(/\w+\./, "old.");
    const { gold, run, applied, test } = await cut("ts", { [old]: "old\n" }, { ...SOURCE, [path]: "new\n" });
    expect({ gold, run, applied }).toEqual({ gold: ["src/loop.ts"], run: [test], applied: ["src/loop.ts"] });
  });

  it("in a folder that may be the product's goes with the tests if it is new and they name it", async () => {
    const { gold } = await cut(
      "ts",
      { "fixtures/seed.json": "old\n" },
      {
        "src/bug.test.ts": 'read("../fixtures/reply.json", "../fixtures/seed.json")',
        "fixtures/reply.json": "{}",
        "fixtures/seed.json": "{}",
        "fixtures/users.json": "{}",
      },
    );
    expect(gold).toEqual(["fixtures/seed.json", "fixtures/users.json"]);
  });
});
