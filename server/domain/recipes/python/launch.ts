import { posix } from "node:path";
import { word } from "../../shell";
import type { Step } from "../recipe";
import type { Tree } from "../tree";
import { type Command, runsTests } from "./ci-commands";
import { filesWithin } from "./projects";
import type { Part } from "./selection";

export const START_PLUGIN = "bugsmith_start";

// These steer the installer, the interpreter or the runner, or point at the machine that CI runs on.
const NOT_FOR_TESTS =
  /^(PATH|HOME|TMPDIR|VIRTUAL_ENV|(FORCE|PY)_COLORS?|(UV|PIP|POETRY|PDM|HATCH|TOX|PYTHON|PYTEST|COVERAGE|GITHUB|LD_).*|.*_PROXY)$/i;

/** The variables that CI tests with, where it spells them out. Secrets and other expressions are left unset. */
function assignments(variables: Readonly<Record<string, string>>): string[] {
  return Object.entries(variables)
    .filter(([name, value]) => /^[A-Z_]\w*$/i.test(name) && !NOT_FOR_TESTS.test(name) && !/[$`\p{Cc}]/u.test(value))
    .map(([name, value]) => `${name}=${word(value)}`);
}

/** pytest starts at the top, so that it names tests by their whole paths, and this plugin then moves it. */
function startStep(folder: string, importPaths: readonly string[]): Step {
  const lines = [
    "import os, sys",
    'top = os.environ.setdefault("BUGSMITH_WORKSPACE", os.getcwd())',
    `sys.path[:0] = [os.path.abspath(os.path.join(top, path)) for path in ${JSON.stringify(importPaths)}]`,
    `def pytest_sessionstart(): os.chdir(os.path.join(top, ${JSON.stringify(folder)}))`,
  ];
  const sitePackages = `$(../env/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')`;
  return {
    why: "The tests run in their project's folder, and can import what isn't installed.",
    run: `printf '%s\\n' ${lines.map(word).join(" ")} >"${sitePackages}/${START_PLUGIN}.py"`,
  };
}

/** How the tests of the project in this folder are started. */
export function planLaunch(
  tree: Tree,
  folder: string,
  parts: readonly Part[],
  job: readonly Command[],
): { command: string; steps: Step[] } {
  const inCi = job.find(runsTests);
  const { PYTHONPATH = "", ...variables } = inCi?.variables ?? {};
  const uninstalled = parts.filter(({ project, onlyGroups }) => project.builds !== "yes" && !onlyGroups);
  const importPaths = [
    ...new Set([
      folder,
      ...PYTHONPATH.split(":")
        .filter((path) => /^[\w.][\w./-]*$/.test(path))
        .map((path) => posix.join(inCi?.folder ?? ".", path)),
      ...uninstalled.flatMap(({ project }) => {
        const sources = posix.join(project.folder, "src");
        return filesWithin(tree, sources).length > 0 ? [project.folder, sources] : project.folder;
      }),
    ]),
  ];
  const pytest = [...assignments(variables), 'PATH="$PWD/../env/bin:$PATH"', "../env/bin/python -m pytest"].join(" ");
  return importPaths.some((path) => path !== ".")
    ? { command: `${pytest} -p ${START_PLUGIN}`, steps: [startStep(folder, importPaths)] }
    : { command: pytest, steps: [] };
}
