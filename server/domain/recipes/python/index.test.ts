import { expect, it } from "vitest";
import { pythonRecipe } from ".";

const AS_OF = "2025-03-02T00:00:00Z";
const targets = (before, after = before) =>
  pythonRecipe(before, after, [], AS_OF).steps[1].run.split(" \\\n    ").slice(1);

it.each([
  [">=3.9", "3.11"],
  [">=3.12,<4", "3.12"],
  [">=3.8, <3.11", "3.10"],
  ["<=3.10", "3.10"],
  ["==3.9.*", "3.9"],
  ["~=3.9.2", "3.9"],
  ["~=3.9", "3.11"],
  [">3.12", "3.12"],
])("meets requires-python %s with %s", (range, version) => {
  const files = { "pyproject.toml": `[project]\nrequires-python = "${range}"` };
  expect(pythonRecipe(files, files, [], AS_OF).toolchain.version).toBe(version);
});

it("installs the project with its test extras, groups and requirements", () => {
  const pyproject = '[project.optional-dependencies]\ntest = ["a"]\ndocs = ["b"]\n[dependency-groups]\ndev = ["c"]';
  expect(targets({ "pyproject.toml": pyproject, "requirements-dev.txt": "d" })).toEqual([
    "--editable '.[test]'",
    "--group dev",
    "--requirements requirements-dev.txt",
    "pytest",
  ]);
});

it("adds what the fix starts to need, as quoted text", () => {
  const after = { "requirements.txt": "Py_Yaml\r\n-e .\r\nhttpx\t>=1 # why\r\nrich==1 --hash=sha256:0\r\nx;$(id)\r\n" };
  expect(targets({ "requirements.txt": "py-yaml" }, after)).toEqual([
    "--requirements requirements.txt",
    "'httpx >=1'",
    "rich==1",
    "'x;$(id)'",
    "pytest",
  ]);
});

it("pins to the date, and finds src in a project that can't be installed", () => {
  const recipe = pythonRecipe({}, {}, ["src/loop.py"], AS_OF);
  expect(recipe.steps[1].run).toContain("--exclude-newer 2025-03-02T00:00:00Z");
  expect(recipe.test_command).toBe("../env/bin/python -m pytest -o pythonpath=src");
});

it("names a pyproject.toml that it can't read", () => {
  expect(() => targets({ "pyproject.toml": "[project" })).toThrow("pyproject.toml can't be read");
});

it("installs the test groups of Poetry and uv", () => {
  const pyproject = `[tool.poetry.group.dev.dependencies]\npytest-asyncio = "^0.23"\n[tool.poetry.group.docs.dependencies]\nsphinx = "*"
[tool.uv]\ndev-dependencies = ["respx>=0.20"]`;
  expect(targets({ "pyproject.toml": pyproject })).toEqual(["'respx>=0.20'", "pytest-asyncio", "pytest"]);
});

it("moves a dependency to the version that the fix asks for, in a step after the old pin", () => {
  const { steps } = pythonRecipe(
    { "requirements.txt": "idna==3.4\nsix" },
    { "requirements.txt": "idna==3.6\nsix" },
    [],
    AS_OF,
  );
  expect(steps.slice(2).map((step) => step.run.split("\n").slice(1))).toEqual([["    idna==3.6"]]);
});

it("gives an old fix a Python of its day", () => {
  expect(pythonRecipe({}, {}, [], "2021-03-02T00:00:00Z").toolchain.version).toBe("3.9");
});
