import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { getInstance } from "../../server/review/instances/read";
import { Installation, LOCAL } from "../integration/installation";
import { buildLogsOf, verified } from "../integration/javascript-checks";
import { temporaryFolder } from "../support/cli";
import { missingEngine, missingPython, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { bugRepository } from "../support/javascript";
import { type Files, newRepository, temporaryFile, writeFiles } from "../support/repositories";

const BACKEND = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n';
const ISSUE = "# Trimming the history drops the system prompt\n\nThe agent forgets its instructions.\n";
const BUGGY_TRIM = "def trim(messages):\n    return messages[-1:]\n";
const FIXED_TRIM = "def trim(messages):\n    return messages[:1] + messages[-1:]\n";

const pythonBug = (name: string, buggy: Files, fixed: Files, fixedAt?: string) => ({
  ...bugRepository(name, buggy, fixed, fixedAt),
  issueFile: temporaryFile("issue.md", ISSUE),
});

/** The lockfiles pin idna 3.4, and the fix's day had 3.6. */
const testOf = (module: string) => `import idna
from ${module} import trim


def test_keeps_the_prompt():
    assert trim(["system", "a", "b"]) == ["system", "b"]


def test_has_the_locked_version():
    assert idna.__version__ == "3.4"


def test_runs_in_its_project():
    assert "${module}" in open("pyproject.toml").read()
`;

const groupsIn = (file: string) => ({
  [`${file}::test_keeps_the_prompt`]: "fail_to_pass",
  [`${file}::test_has_the_locked_version`]: "pass_to_pass",
  [`${file}::test_runs_in_its_project`]: "pass_to_pass",
});

const tools = temporaryFolder();
beforeAll(() => {
  if (missingPython()) return;
  execFileSync("python3", ["-m", "venv", tools]);
  execFileSync(join(tools, "bin/pip"), ["install", "--quiet", "uv==0.13.15"]);
});

/** The member's sibling has the name of a package on the index, and holds the bug. */
function uvWorkspaceBug(name: string) {
  const files = {
    // The comment keeps the layers of an earlier run of this test from being used.
    "pyproject.toml": `# ${randomUUID()}\n[tool.uv.workspace]\nmembers = ["libs/*"]\n[dependency-groups]\ndev = ["pytest"]\n`,
    "libs/agent/pyproject.toml": `${BACKEND}[project]\nname = "agent"\nversion = "1"\nrequires-python = ">=3.9"
dependencies = ["six"]\n[tool.uv.sources]\nsix = { workspace = true }\n`,
    "libs/agent/agent/__init__.py": "from six import trim\n",
    "libs/six/pyproject.toml": `${BACKEND}[project]\nname = "six"\nversion = "1"\ndependencies = ["idna"]\n`,
    "libs/six/six/__init__.py": BUGGY_TRIM,
  };
  const cwd = temporaryFolder();
  writeFiles(cwd, files);
  execFileSync(join(tools, "bin/uv"), ["lock", "--quiet", "--upgrade-package=idna==3.4"], { cwd });
  return pythonBug(
    name,
    { ...files, "uv.lock": readFileSync(join(cwd, "uv.lock"), "utf8") },
    { "libs/six/six/__init__.py": FIXED_TRIM, "libs/agent/tests/test_trim.py": testOf("agent") },
  );
}

test("a bug in a uv workspace verifies in the local sandbox", async (context) => {
  skipIfMissing(context, missingPython());
  const { groups } = await verified(new Installation(LOCAL), uvWorkspaceBug("workspace"));
  expect(groups).toEqual(groupsIn("libs/agent/tests/test_trim.py"));
});

test("a uv.lock's linter and unused git dependency are left out, and the linter comes back if needed", async (context) => {
  skipIfMissing(context, missingPython());
  const manifest = (name: string, rest = ""): string => `${BACKEND}[project]\nname = "${name}"\nversion = "1"\n${rest}`;
  const helper = newRepository("helper", { "pyproject.toml": manifest("helper"), "helper/__init__.py": "" });
  const groups = `[dependency-groups]\ndev = ["pytest", "pyflakes", "helper"]
[tool.uv.sources]\nhelper = { git = "file://${helper}" }\n`;
  const files = { "pyproject.toml": manifest("harness", groups), "harness/__init__.py": BUGGY_TRIM };
  const cwd = writeFiles(temporaryFolder(), files);
  execFileSync(join(tools, "bin/uv"), ["lock", "--quiet", "--no-cache"], { cwd });
  rmSync(helper, { recursive: true });
  const buggy = { ...files, "uv.lock": readFileSync(join(cwd, "uv.lock"), "utf8"), "lint.py": "import pyflakes\n" };

  async function buildLogWith(imports: string): Promise<string> {
    const source = `${imports}\n\n\ndef test_trim():\n    assert harness.trim([1, 2]) == [1, 2]\n`;
    const bug = pythonBug("pruned", buggy, { "harness/__init__.py": FIXED_TRIM, "test_trim.py": source });
    const installation = new Installation(LOCAL);
    await verified(installation, bug);
    const { context } = installation.open();
    return context.blobs.readText(getInstance(context, bug.id).verification.build.log_blob);
  }
  expect(await buildLogWith("import harness")).not.toContain("+ pyflakes==");
  expect(await buildLogWith("import harness\nimport lint")).toContain("+ pyflakes==");
});

test("the tests of two projects each run as their own", async (context) => {
  skipIfMissing(context, missingPython());
  const projectFiles = (name: string): Files => ({
    [`${name}/pyproject.toml`]: `${BACKEND}[project]\nname = "${name}"\nversion = "1"\ndependencies = ["idna==3.4"]\n`,
    [`${name}/${name}/__init__.py`]: BUGGY_TRIM,
    [`${name}/tests/__init__.py`]: "",
    [`${name}/tests/conftest.py`]: "",
  });
  const fixOf = (name: string): Files => ({
    [`${name}/${name}/__init__.py`]: FIXED_TRIM,
    [`${name}/tests/test_trim.py`]: testOf(name),
  });
  const bug = pythonBug(
    "two",
    { ...projectFiles("one"), ...projectFiles("two") },
    { ...fixOf("one"), ...fixOf("two") },
  );
  const { groups } = await verified(new Installation(LOCAL), bug);
  expect(groups).toEqual({ ...groupsIn("one/tests/test_trim.py"), ...groupsIn("two/tests/test_trim.py") });
});

test("a bug in a Poetry project in a subfolder verifies with its lockfile", async (context) => {
  skipIfMissing(context, missingPython());
  const buggy = {
    "python/pyproject.toml": `[build-system]\nrequires = ["poetry-core"]\nbuild-backend = "poetry.core.masonry.api"
[tool.poetry]\nname = "harness"\nversion = "1"\ndescription = ""\nauthors = []
[tool.poetry.dependencies]\npython = "^3.9"\nidna = "^3"\n`,
    "python/poetry.lock": '[[package]]\nname = "idna"\nversion = "3.4"\n\n[metadata]\nlock-version = "2.0"\n',
    "python/harness/__init__.py": BUGGY_TRIM,
  };
  const fixed = { "python/harness/__init__.py": FIXED_TRIM, "python/tests/test_trim.py": testOf("harness") };
  const { groups } = await verified(new Installation(LOCAL), pythonBug("poetry", buggy, fixed));
  expect(groups).toEqual(groupsIn("python/tests/test_trim.py"));
});

test("a pinned version that the index lacks is left out, but one that is too new fails the build", async (context) => {
  skipIfMissing(context, missingPython());
  const fixed = { "harness.py": FIXED_TRIM, "test_trim.py": testOf("harness") };
  const pinning = (pin: string) =>
    pythonBug("pins", { "requirements.txt": `idna==3.4\n${pin}\n`, "harness.py": BUGGY_TRIM }, fixed);
  const { groups } = await verified(new Installation(LOCAL), pinning("six==1.16.99"));
  expect(groups["test_trim.py::test_has_the_locked_version"]).toBe("pass_to_pass");
  expect((await new Installation(LOCAL).reproduce(pinning("six==1.17.0"))).json).toMatchObject({
    cause: "build_failed",
  });
});

const UNITTEST_SUITE = `import unittest
from harness import trim


class TrimTest(unittest.TestCase):
    def test_one_case_fails(self):
        for messages in (["system"] * 3, ["system", "a", "b"]):
            with self.subTest(messages=messages):
                self.assertEqual(trim(messages)[0], "system")

    @unittest.skip("not today")
    def test_is_skipped(self):
        pass


class AsyncTrimTest(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        self.kept = trim(["system", "a", "b"])

    async def test_keeps_the_prompt(self):
        self.assertIn("system", self.kept)

    async def test_keeps_the_last(self):
        self.assertIn("b", self.kept)
`;

// pytest reports subtests by themselves from version 9.
test.for(["2024-03-01", "2025-12-20"])("a unittest suite verifies with the pytest of %s", async (day, context) => {
  skipIfMissing(context, missingPython());
  const setup =
    'from setuptools import setup\nsetup(name="harness", packages=["harness"], install_requires=["idna"])\n';
  const buggy = { "setup.py": setup, "harness/__init__.py": `import idna\n${BUGGY_TRIM}` };
  const fixed = { "harness/__init__.py": `import idna\n${FIXED_TRIM}`, "tests/trim_test.py": UNITTEST_SUITE };
  const bug = pythonBug("unittest", buggy, fixed, `${day}T12:00:00Z`);
  const { groups, messageOf } = await verified(new Installation(LOCAL), bug);
  expect(groups).toEqual({
    "tests/trim_test.py::TrimTest::test_one_case_fails": "fail_to_pass",
    "tests/trim_test.py::TrimTest::test_is_skipped": "skipped",
    "tests/trim_test.py::AsyncTrimTest::test_keeps_the_prompt": "fail_to_pass",
    "tests/trim_test.py::AsyncTrimTest::test_keeps_the_last": "pass_to_pass",
  });
  expect(messageOf("test_one_case_fails")).toMatch(/^AssertionError: 'b' != 'system'/);
});

const STUCK_AFTER_FAILING = `import threading
import unittest
from harness import trim


class TrimTest(unittest.TestCase):
    def test_keeps_the_prompt(self):
        self.done = threading.Event()
        threading.Thread(target=self.done.wait).start()
        self.assertIn("system", trim(["system", "a"]))
        self.done.set()

    def tearDown(self):
        self.done.wait()
`;

test("a failure is reported though its clean-up and a thread never end", async (context) => {
  skipIfMissing(context, missingPython());
  const fixed = { "harness.py": FIXED_TRIM, "test_trim.py": STUCK_AFTER_FAILING };
  const { messageOf } = await verified(
    new Installation(LOCAL),
    pythonBug("stuck", { "harness.py": BUGGY_TRIM }, fixed),
  );
  expect(messageOf("test_keeps_the_prompt")).toMatch(/^AssertionError: 'system' not found/);
});

test("a release with the same packages in uv.lock doesn't install them again", async (context) => {
  skipIfMissing(context, missingPython() ?? missingEngine("python"));
  const bug = uvWorkspaceBug("shared");
  const bumped = (path: string) => ({
    [path]: readFileSync(join(bug.path, path), "utf8").replace(/(name = "agent"\nversion = )"1"/, '$1"2"'),
  });
  const relapse = { "libs/six/six/__init__.py": `# Again.\n${BUGGY_TRIM}`, "libs/agent/tests/test_trim.py": null };
  const [first, second] = await buildLogsOf(
    new Installation(WITH_ENGINE),
    bug,
    { ...relapse, ...bumped("uv.lock"), ...bumped("libs/agent/pyproject.toml") },
    { "libs/six/six/__init__.py": FIXED_TRIM, "libs/agent/tests/test_trim.py": testOf("agent") },
  );
  expect(first).toContain("+ idna==3.4");
  expect(second).not.toContain("+ idna==3.4");
  expect(second).toContain("+ agent==2");
});
