import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { clausesOf } from "./manifest";
import { pythonRecipe } from "./recipe";

const AS_OF = "2025-03-02T00:00:00Z";
const BACKEND = '[build-system]\nrequires = ["hatchling"]\n';

const treeOf = (files) => ({ paths: new Set(Object.keys(files)), read: async (path) => files[path] });
const project = (name, rest = "") => `${BACKEND}[project]\nname = "${name}"\n${rest}\n`;
const workflow = (job) => ({ ".github/workflows/ci.yml": JSON.stringify({ jobs: { test: job } }) });
const locked = (name, version, rest = "") =>
  `[[package]]\nname = "${name}"\nversion = "${version}"\nsource = { registry = "index" }\n${rest}\n`;
const member = (name, folder, rest = "") =>
  `[[package]]\nname = "${name}"\nsource = { editable = "${folder}" }\n${rest}\n`;

async function plan(files, { fix = {}, tests = { "tests/test_a.py": "" }, asOf = AS_OF } = {}) {
  const trees = { before: treeOf(files), after: treeOf({ ...files, ...fix }) };
  const recipe = await pythonRecipe({ ...trees, tests, asOf });
  const step = (why) => recipe.steps.find((each) => why.test(each.why));
  const targets = (why) => step(why)?.run.split(" \\\n    ").slice(2);
  return { ...recipe, step, targets, dated: targets(/day of the fix/), own: targets(/from the workspace/) };
}

describe("the version of Python", () => {
  const versionFor = async (range, files = {}, asOf = AS_OF) =>
    (await plan({ "pyproject.toml": project("a", `requires-python = "${range}"`), ...files }, { asOf })).toolchain
      .version;
  const inCi = (...versions) =>
    workflow({
      strategy: { matrix: { python: versions } },
      // biome-ignore lint/suspicious/noTemplateCurlyInString: an expression of GitHub Actions
      steps: [{ uses: "actions/setup-python@v5", with: { "python-version": "${{ matrix.python }}" } }],
    });

  it.each([
    [">=3.9", "3.11"],
    [">=3.12,<4", "3.12"],
    [">=3.8, <3.11", "3.10"],
    ["<=3.10", "3.10"],
    ["==3.9.*", "3.9"],
    ["~=3.9.2", "3.9"],
    ["~=3.9", "3.11"],
    [">3.12", "3.12"],
  ])("meets requires-python %s with %s", async (range, version) => expect(await versionFor(range)).toBe(version));

  it("comes from .python-version, then CI, within what the project allows", async () => {
    expect(await versionFor(">=3.9", { ".python-version": "3.13.1\n", ...inCi("3.10") })).toBe("3.13");
    expect(await versionFor(">=3.10", { ".python-version": "3.9", ...inCi("3.9", "3.13", "3.12") })).toBe("3.12");
  });

  it("is one of its day for an old fix", async () => {
    expect(await versionFor("", {}, "2021-03-02T00:00:00Z")).toBe("3.9");
  });
});

describe("with no lockfile", () => {
  it("installs test extras, groups and requirements as of the date, before the code", async () => {
    const { dated, own, step } = await plan({
      "pyproject.toml": project(
        "app",
        `dependencies = ["idna>=3"]\n[project.optional-dependencies]\ntest = ["a"]\ndocs = ["b"]
[dependency-groups]\ndev = [{include-group = "lint"}]\nlint = ["c"]`,
      ),
      "requirements-dev.txt": "-r base.txt\nd",
      "base.txt": "e",
    });
    expect(dated).toEqual(["--requirements requirements-dev.txt", "a", "c", "'idna>=3'", "pytest"]);
    expect(step(/day of the fix/).run).toContain(`--exclude-newer ${AS_OF}`);
    expect(step(/day of the fix/).needs).toEqual(["base.txt", "requirements-dev.txt"]);
    expect(own).toEqual(["--editable ."]);
  });

  it("spells out a requirements file that installs the project, as the code isn't there yet", async () => {
    expect((await plan({ "requirements.txt": "-e .\nidna" })).dated).toEqual(["idna", "pytest"]);
  });

  it("adds what the fix starts to need or moves, as quoted text", async () => {
    const fix = { "requirements.txt": "six\r\nidna==3.6 # why\r\nrich==1 --hash=sha256:0\r\nx;$(id)\r\n" };
    const { targets } = await plan({ "requirements.txt": "idna==3.4\nsix" }, { fix });
    expect(targets(/the fix asks/)).toEqual(["idna==3.6", "rich==1", "'x;$(id)'"]);
  });

  it("lets setup.py name its own dependencies", async () => {
    const { step } = await plan({ "setup.py": 'NAME = "app"\nExtension(name="fast")\nsetup(\n  name=NAME,\n)' });
    expect(step(/only its build/).run).toMatch(
      /--editable '\.\[dev,test,testing,tests]' \\\n +\|\| .*--editable \.\)$/s,
    );
    expect(step(/never come from an index/).run).toContain(" app ");
  });

  it("finds src in a project that can't be installed", async () => {
    const { test_command, step } = await plan({ "src/loop.py": "" });
    expect(test_command).toMatch(/BUGSMITH_PATHS=\.:src .* -m pytest -p bugsmith_start$/);
    expect(step(/their project's folder/).run).toContain("/bugsmith_start.py");
  });

  it("names a pyproject.toml that it can't read", async () => {
    await expect(plan({ "pyproject.toml": "[project" })).rejects.toThrow("pyproject.toml can't be read");
  });

  it("adds the extras that the tests import or are named for", async () => {
    const extras = '[project.optional-dependencies]\nsql = ["SQLAlchemy"]\nvoice = ["numpy"]\nviz = ["graphviz"]';
    const tests = { "tests/voice/test_a.py": "from sqlalchemy import text" };
    const { dated } = await plan({ "pyproject.toml": project("app", extras) }, { tests });
    expect(dated).toEqual(["SQLAlchemy", "numpy", "pytest"]);
  });

  it("adds the plugins that the settings and tests need", async () => {
    const files = { "pytest.ini": "[pytest]\naddopts = --cov=app -n auto\n", "tox.ini": "[other]\nx = --reruns 2" };
    const tests = { "tests/test_a.py": "@pytest.mark.asyncio\nasync def test_a(mocker): ..." };
    expect((await plan(files, { tests })).dated).toEqual([
      "pytest",
      "pytest-asyncio",
      "pytest-cov",
      "pytest-mock",
      "pytest-xdist",
    ]);
  });
});

describe("CI", () => {
  const extras = '[project.optional-dependencies]\na = ["one"]\nb = ["two"]\ngpu = ["torch"]';
  const pyproject = { "pyproject.toml": project("app", extras) };

  it("gives the extras, files, packages and variables of the job that tests", async () => {
    const { dated, test_command } = await plan({
      ...pyproject,
      "ci/needs.txt": "three",
      ".github/workflows/a.yml": JSON.stringify({ jobs: { e2e: { steps: [{ run: "pip install .[b]\npytest" }] } } }),
      ...workflow({
        // biome-ignore lint/suspicious/noTemplateCurlyInString: an expression of GitHub Actions
        env: { MODE: "a b; id", TOKEN: "${{ secrets.TOKEN }}", UV_FROZEN: "1" },
        steps: [
          { run: "python -m pip install -U pip respx -e '.[a]' -r ci/needs.txt" },
          { run: "QUIET=1 python -m unittest" },
        ],
      }),
    });
    expect(dated).toEqual(["--requirements ci/needs.txt", "one", "pytest", "respx"]);
    expect(test_command).toMatch(/^MODE='a b; id' QUIET=1 PATH=/);
  });

  it.each([
    "respx >/dev/null 2>&1",
    "respx > install.log",
    "--progress-bar off --trusted-host index.test respx",
    "--root-user-action=ignore --use-deprecated=legacy-resolver respx",
    "--config-settings editable_mode=compat --link-mode copy respx",
  ])("names only one package in `pip install %s`", async (rest) => {
    const { dated } = await plan(workflow({ steps: [{ run: `pip install ${rest}\npytest` }] }));
    expect(dated).toEqual(["pytest", "respx"]);
  });

  it("is read past a long line of expressions that never end", async () => {
    const run = `pip install respx\npytest\n# ${"${{".repeat(300_000)}`;
    expect((await plan(workflow({ steps: [{ run }] }))).dated).toEqual(["pytest", "respx"]);
  });

  it("gives the committed settings that it copies into place, and no other file", async () => {
    const run =
      "cp tests/c.yml ~/.app/c.yml\ncp tests/c.yml ~/../c.yml\ncp /etc/c.yml .\ncp tests/c.yml /c.yml\npytest";
    const { test_command } = await plan({ "tests/c.yml": "", ...workflow({ steps: [{ run }] }) });
    expect(test_command.split(" PATH=")[0]).toBe(
      '{ [ -e "$HOME"/.app/c.yml ] || { mkdir -p "$HOME"/.app && cp ./tests/c.yml "$HOME"/.app/c.yml; }; } &&',
    );
  });

  it("gives way to the Makefile's switch for a machine with no Docker", async () => {
    const Makefile = "test:\n\tif docker info; then pytest; else \\\n\t\tNO_DOCKER=true SLOW=1 pytest; fi\n";
    const { test_command } = await plan({ Makefile, ...workflow({ steps: [{ run: "pytest" }] }) });
    expect(test_command).toMatch(/^NO_DOCKER=true PATH=/);
  });

  it("is followed into the Makefile, and all extras leave out a GPU stack", async () => {
    const { dated } = await plan({
      ...pyproject,
      Makefile: "FLAGS ?= --all-extras\nsync:\n\t@uv sync $(FLAGS)\ncheck: sync\n\tuv run pytest\n",
      ...workflow({ steps: [{ run: "make check" }] }),
    });
    expect(dated).toEqual(["one", "pytest", "two"]);
  });
});

describe("Poetry", () => {
  const pyproject = `${BACKEND}[tool.poetry]\nname = "app"
[tool.poetry.dependencies]\npython = "^3.12"\nidna = "^3.4"\nredis = { version = "*", optional = true, extras = ["x"] }
tomli = { version = "~2.0", python = "<3.11" }
[tool.poetry.extras]\ncache = ["redis"]
[tool.poetry.group.checks.dependencies]\npytest = "8.0.0"\n[tool.poetry.group.docs.dependencies]\nsphinx = "*"`;
  const files = {
    "pyproject.toml": pyproject,
    ...workflow({ steps: [{ run: "poetry install --with checks -E cache && poetry run pytest" }] }),
  };

  it.each([
    ["^0.2.3", ">=0.2.3,<0.3"],
    ["^1.2", ">=1.2,<2"],
    ["^0.0", ">=0.0,<0.1"],
    ["~1.2.3", ">=1.2.3,<1.3"],
    ["1.*", "==1.*"],
    [">= 1, !=1.5 <2", ">=1,!=1.5,<2"],
    ["^1 || ^2", ""],
  ])("reads %s as %s", (range, clauses) => expect(clausesOf(range).join(",")).toBe(clauses));

  it("reads a very long range, and a very long name", async () => {
    expect(clausesOf(`^1${" ".repeat(500_000)}`)).toEqual([">=1", "<2"]);
    const name = "a".repeat(500_000);
    const { targets } = await plan({
      "pyproject.toml": `[tool.poetry.dependencies]\n${name} = { url = "https://example.test/a.whl" }`,
      "poetry.lock": `[[package]]\nname = "${name}"`,
    });
    expect(targets(/lockfile pins/)).toEqual([`'${name} @ https://example.test/a.whl'`]);
  });

  it("has its groups and extras installed within their ranges", async () => {
    const { dated, toolchain } = await plan(files);
    expect(toolchain.version).toBe("3.12");
    expect(dated.slice(0, 3)).toEqual(["'idna>=3.4,<4'", "pytest==8.0.0", "'redis[x]'"]);
    expect(dated[3]).toMatch(/^'tomli>=2.0,<2.1 ; python_version < /);
  });

  it("is held to its lockfile, and to the date for what that lacks", async () => {
    const lock = ["idna", "pytest", "tomli"].map((name) => `[[package]]\nname = "${name}"\nversion = "1"\n`).join("");
    const { step, targets, dated } = await plan({ ...files, "poetry.lock": lock });
    expect(step(/lockfile pins/).needs).toEqual(["poetry.lock"]);
    expect(targets(/lockfile pins/).slice(0, 2)).toEqual(["idna", "pytest"]);
    expect(dated).toEqual(["'redis[x]'"]);
  });
});

describe("a repository of several projects", () => {
  const files = {
    "libs/core/pyproject.toml": project(
      "core",
      'dependencies = ["idna"]\n[project.optional-dependencies]\nx = ["six"]',
    ),
    "libs/agent/pyproject.toml": project("agent", 'dependencies = ["core[x]>=1", "openai"]'),
    "libs/other/pyproject.toml": project("other", 'dependencies = ["rich"]'),
    "libs/other/other/__init__.py": "",
    "examples/openai/pyproject.toml": project("openai"),
  };
  const tests = { "libs/agent/tests/test_a.py": "" };

  it("installs the tests' project and its siblings from the tree, and runs in its folder", async () => {
    const { dated, own, step, test_command } = await plan(files, { tests });
    expect(dated).toEqual(["idna", "openai", "pytest", "six"]);
    expect(own).toEqual(["--editable ./libs/agent", "--editable ./libs/core"]);
    expect(step(/never come from an index/).run).toContain(" agent core other ");
    expect(test_command).toContain("BUGSMITH_PATHS=libs/agent ");
  });

  it("starts pytest once for each project that has tests", async () => {
    const { test_folders } = await plan(files, { tests: { ...tests, "libs/core/tests/test_a.py": "" } });
    expect(test_folders).toEqual([
      { folder: "libs/agent", test_command: expect.stringContaining("BUGSMITH_PATHS=libs/agent ") },
      { folder: "libs/core", test_command: expect.stringContaining("BUGSMITH_PATHS=libs/core ") },
    ]);
  });

  it("keeps a template's placeholder out of the names that uv reads", async () => {
    const { step } = await plan({ ...files, "new/{{slug}}/pyproject.toml": project("{{ slug }}") }, { tests });
    expect(step(/never come from an index/).run).toContain(" agent core other >");
  });

  it.each([
    ["a process that runs tests", "False", "/usr"],
    ["xdist's controller, whose workers must start at the top", "True", "/"],
  ])("chooses the folder of %s", async (_, isController, folder) => {
    const { run } = (await plan(files, { tests })).step(/their project's folder/);
    const plugin = execFileSync("sh", ["-c", run.split(' >"')[0]]);
    const start = `from unittest.mock import Mock
session = Mock(**{"config.pluginmanager.has_plugin": lambda name: name == "dsession" and ${isController}})
pytest_sessionstart(*[session][:pytest_sessionstart.__code__.co_argcount])
print(os.getcwd(), end="")`;
    const env = { ...process.env, BUGSMITH_PATHS: "usr" };
    expect(execFileSync("python3", ["-c", plugin + start], { cwd: "/", env, encoding: "utf8" })).toBe(folder);
  });

  it("installs a sibling that only the tests import", async () => {
    const { own } = await plan(files, { tests: { "libs/agent/tests/test_a.py": "import other" } });
    expect(own).toContain("--editable ./libs/other");
  });

  const workspace = (idna) => ({
    ...files,
    "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\n[dependency-groups]\ndev = ["pytest"]',
    "uv.lock": [
      '[manifest]\nmembers = ["agent", "core"]\n',
      member("agent", "libs/agent", 'dependencies = [{ name = "core" }, { name = "openai" }]'),
      member("core", "libs/core", 'dependencies = [{ name = "idna" }]\noptional-dependencies.x = [{ name = "six" }]'),
      ...["openai", "pytest", "six"].map((name) => locked(name, "1")),
      locked("idna", idna),
    ].join(""),
  });

  it("installs from a uv workspace's lockfile, whatever the date", async () => {
    const { step, dated } = await plan(workspace("3.4"), { tests });
    const { run, needs } = step(/lockfile pins/);
    expect(run.match(/--(package|only-group|extra)=\S+/g)).toEqual([
      "--package=agent",
      "--only-group=dev",
      "--package=core",
      "--extra=x",
    ]);
    expect(needs).toEqual(["pyproject.toml", "libs/agent/pyproject.toml", "libs/core/pyproject.toml", "uv.lock"]);
    expect(run).not.toContain("2025");
    expect(dated).toBeUndefined();
  });

  it("adds no plugin that the lockfile lacks, and one that it has at that version", async () => {
    const lock = workspace("3.4")["uv.lock"] + locked("pytest-mock", "3.1");
    const marked = { "libs/agent/tests/test_a.py": "@pytest.mark.asyncio\nasync def test_a(mocker): ..." };
    expect((await plan({ ...workspace("3.4"), "uv.lock": lock }, { tests: marked })).dated).toEqual([
      "pytest-mock==3.1",
    ]);
  });

  it("knows that the lockfile covers what a sibling's extra requires", async () => {
    const lock = workspace("3.4")["uv.lock"].replace('"agent", "core"', '"agent"');
    const withExtra = lock.replace('{ name = "core" }', '{ name = "core", extra = ["x"] }');
    expect((await plan({ ...workspace("3.4"), "uv.lock": lock }, { tests })).dated).toEqual(["six"]);
    expect((await plan({ ...workspace("3.4"), "uv.lock": withExtra }, { tests })).dated).toBeUndefined();
  });

  it("gives a dependency that the fix moves the version in the fix's lockfile", async () => {
    const core = files["libs/core/pyproject.toml"].replace("idna", "idna>=3.5");
    const fix = { ...workspace("3.6"), "libs/core/pyproject.toml": core };
    const { targets } = await plan(workspace("3.4"), { tests, fix });
    expect(targets(/the fix asks/)).toEqual([expect.stringMatching(/^'idna>=3.5' idna==3.6 /)]);
  });
});

describe("the lean install", () => {
  const withDev = (dev, rest = "") => ({
    "pyproject.toml": project(
      "app",
      `dependencies = ["idna"]\n${rest}\n[dependency-groups]\ndev = ${JSON.stringify(dev)}`,
    ),
  });
  const leanOf = async (files, test = "") => {
    const { lean } = await plan(files, { tests: { "tests/test_a.py": test } });
    const run = lean?.steps.find(({ why }) => /day of the fix/.test(why))?.run;
    return { ...lean, run, dated: run?.split(" \\\n    ").slice(2) };
  };

  it("leaves out tools for lint and docs and a GPU stack, which the full one keeps", async () => {
    const files = withDev(["ruff", "mkdocs-material", "types-requests", "torch", "pytest-sphinx", "respx"]);
    expect((await leanOf(files, "import requests")).dated).toEqual(["idna", "pytest", "pytest-sphinx", "respx"]);
    expect((await plan(files)).dated).toEqual(expect.arrayContaining(["ruff", "torch"]));
  });

  it.each([
    ["mypy", "def test_a():\n    from mypy import api"],
    ["ruff", 'subprocess.run(["ruff", "check"])'],
    ["torch", "import torch"],
  ])("is not offered where the tests use %s", async (name, test) => {
    expect((await leanOf(withDev([name]), test)).steps).toBeUndefined();
  });

  it("is not offered where the project itself requires the package", async () => {
    const files = { "pyproject.toml": project("app", 'dependencies = ["torch"]'), "requirements.txt": "sphinx" };
    expect((await leanOf(files)).steps).toBeUndefined();
  });

  it("takes from the extras that a test extra gathers only what the project imports", async () => {
    const extras = `[project.optional-dependencies]\ntest = ["app[all]", "respx"]\nall = ["app[ws,trace,local]"]
ws = ["websocket-client"]\ntrace = ["arize-phoenix", "PyYAML"]\nlocal = ["torch"]\ndev = ["app[test]"]`;
    const files = {
      "pyproject.toml": project("app", extras),
      "app/remote.py": "def connect():\n    import websocket\n    import torch",
      "tests/test_other.py": "import yaml",
      "examples/trace.py": "import phoenix",
    };
    const { dated } = await leanOf(files, "def test_a():\n    import torch");
    expect(dated).toEqual(["PyYAML", "pytest", "respx", "websocket-client"]);
  });

  it("prunes from a lockfile only what nothing else needs, and nothing that brings what the tests import", async () => {
    const dev = ["black", "mkdocs", "pre-commit", "snapshots", "embedder"];
    const edges = (...names) => `[${names.map((name) => `{ name = "${name}" }`).join(", ")}]`;
    const needs = { snapshots: "black", "pre-commit": "pyyaml", embedder: "torch" };
    const lock = [
      member("app", ".", `dev-dependencies.dev = ${edges(...dev)}`),
      ...dev.map((name) => locked(name, "1", needs[name] ? `dependencies = ${edges(needs[name])}` : "")),
    ];
    const { steps } = await leanOf({ ...withDev(dev), "uv.lock": lock.join("") }, "import yaml");
    const { run } = steps.find(({ why }) => /lockfile pins/.test(why));
    expect(run.match(/--prune=\S+/g)).toEqual(["--prune=embedder", "--prune=mkdocs"]);
  });

  it.each([
    ["a group", withDev(["helper @ git+https://git.test/helper"])],
    ["uv's sources", withDev(["helper"], '[tool.uv.sources]\nhelper = { git = "https://git.test/helper" }')],
    ["a requirements file", { "requirements-dev.txt": "idna\ngit+https://git.test/helper.git@v1\n" }],
  ])("leaves out an unused git dependency in %s, which the full one tries", async (_, files) => {
    expect((await leanOf(files)).dated).toEqual(["idna", "pytest"]);
    expect((await plan(files)).step(/day of the fix/).run).toContain("Trying again without helper");
    expect((await leanOf(files, "import helper")).steps).toBeUndefined();
  });

  it("must pass the tests that the fix adds or changes", async () => {
    const source = (value, more = "") => `class TestA:
    def test_same(self): ...

    @mark(${value})
    def test_marked(self): ...

def test_body():
    def test_inner(): ...
    assert ${value}
${more}`;
    const files = { ...withDev(["ruff"]), "tests/test_a.py": source(1) };
    const { must_pass } = await leanOf(files, source(2, "async def test_new(): ..."));
    expect(must_pass).toEqual(["test_marked", "test_body", "test_new"]);
  });
});
