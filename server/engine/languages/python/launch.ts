import { posix } from "node:path";
import { word, words } from "../../base/shell";
import type { Step } from "../recipe";
import type { Tree } from "../tree";
import type { Workflows } from "../workflows";
import { type Command, commandsOfMakeTest, runsTests, testJobOf } from "./ci-commands";
import { filesWithin } from "./projects";
import type { Part } from "./selection";

export interface Launch {
  folder: string;
  test_command: string;
}

export const START_PLUGIN = "bugsmith_start";

// pytest starts at the top, so that it names tests by their whole paths, and this moves it to the first of the paths.
const PLUGIN = [
  "import os, sys",
  'paths = [os.path.abspath(path) for path in os.environ["BUGSMITH_PATHS"].split(":")]',
  'os.environ["BUGSMITH_PATHS"] = ":".join(paths)',
  "sys.path[:0] = paths",
  // xdist's workers start where its controller is, so that stays at the top.
  'def pytest_sessionstart(session): session.config.pluginmanager.has_plugin("dsession") or os.chdir(paths[0])',
];
const SITE_PACKAGES = `$(../env/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')`;

// These steer the installer, the interpreter or the runner, or point at the machine that CI runs on.
const NOT_FOR_TESTS =
  /^(PATH|HOME|TMPDIR|VIRTUAL_ENV|(FORCE|PY)_COLORS?|(UV|PIP|POETRY|PDM|HATCH|TOX|PYTHON|PYTEST|COVERAGE|GITHUB|LD_).*|.*_PROXY)$/i;
const WITHOUT_SERVICES = /(^|_)((NO|SKIP|DISABLE|WITHOUT)_(DOCKER|NETWORK|INTERNET|SERVICES)|OFFLINE)(_TESTS)?$/;

/** The variables that CI tests with, where it spells them out. Secrets and other expressions are left unset. */
function assignments(variables: Readonly<Record<string, string>>): string[] {
  return Object.entries(variables)
    .filter(([name, value]) => /^[A-Z_]\w*$/i.test(name) && !NOT_FOR_TESTS.test(name) && !/[$`\p{Cc}]/u.test(value))
    .map(([name, value]) => `${name}=${word(value)}`);
}

/** The project's own switches for a machine that has no Docker or network, as a sandbox has neither. */
function switchesIn(commands: readonly Command[]): Record<string, string> {
  const all = commands.filter(runsTests).flatMap(({ variables }) => Object.entries(variables));
  return Object.fromEntries(
    all.filter(([name, value]) => WITHOUT_SERVICES.test(name) && /^(1|true|yes)$/i.test(value)),
  );
}

/** Where CI copies a committed file, such as a sample of settings, within the workspace or to the home folder. */
function copyOf(tree: Tree, { words: [tool, from = "", to = "", ...more], folder }: Command): string[] {
  const source = posix.join(folder, from);
  if (tool !== "cp" || more.length > 0 || !tree.paths.has(source)) return [];
  const [, home, rest = ""] = /^(~\/|\$HOME\/)?(.*)/.exec(to) ?? [];
  const path = posix.join(home ? "." : folder, rest, /(^|\/)\.?$/.test(rest) ? posix.basename(source) : "");
  if (!/^[\w./-]*$/.test(rest) || rest.startsWith("/") || path.startsWith("..")) return [];
  const place = (each: string): string => `${home ? '"$HOME"' : "."}/${word(each)}`;
  const copy = `mkdir -p ${place(posix.dirname(path))} && cp ${word(`./${source}`)} ${place(path)}`;
  return [`{ [ -e ${place(path)} ] || { ${copy}; }; } &&`];
}

/** The project's folder, then CI's PYTHONPATH, then the sources of each project that may not be installed. */
function importPaths(tree: Tree, folder: string, parts: readonly Part[], inCi: Command | undefined): string[] {
  const fromCi = (inCi?.variables.PYTHONPATH ?? "")
    .split(":")
    .filter((path) => /^[\w.][\w./-]*$/.test(path))
    .map((path) => posix.join(inCi?.folder ?? ".", path));
  const uninstalled = parts
    .filter(({ project, onlyGroups }) => project.builds !== "yes" && !onlyGroups)
    .flatMap(({ project }) => {
      const sources = posix.join(project.folder, "src");
      return filesWithin(tree, sources).length > 0 ? [project.folder, sources] : project.folder;
    });
  return [...new Set([folder, ...fromCi, ...uninstalled])];
}

/** How the tests of the project in this folder are started. */
export async function planLaunch(tree: Tree, ci: Workflows, folder: string, parts: readonly Part[]): Promise<Launch> {
  const job = await testJobOf(tree, ci, folder);
  const inCi = job.find(runsTests);
  const paths = importPaths(tree, folder, parts, inCi);
  const needsPlugin = paths.some((path) => path !== ".");
  const command = [
    ...job.slice(0, job.findIndex(runsTests)).flatMap((each) => copyOf(tree, each)),
    ...assignments({ ...inCi?.variables, ...switchesIn([...job, ...(await commandsOfMakeTest(tree, folder))]) }),
    ...(needsPlugin ? [`BUGSMITH_PATHS=${word(paths.join(":"))}`] : []),
    'PATH="$PWD/../env/bin:$PATH" ../env/bin/python -m pytest',
    ...(needsPlugin ? [`-p ${START_PLUGIN}`] : []),
  ];
  return { folder, test_command: command.join(" ") };
}

export function launchSteps(launches: readonly Launch[]): Step[] {
  if (!launches.some(({ test_command }) => test_command.endsWith(START_PLUGIN))) return [];
  return [
    {
      why: "The tests run in their project's folder, and can import what isn't installed.",
      run: `printf '%s\\n' ${words(PLUGIN)} >"${SITE_PACKAGES}/${START_PLUGIN}.py"`,
    },
  ];
}
