import { posix } from "node:path";
import { wordsOfCommand } from "../../base/shell";
import { isWithin, type Tree } from "../tree";
import type { CiJob, Workflows } from "../workflows";
import { extrasIn, isRequirement, nameIn, normalisedName } from "./metadata";

const MOST_EXPANSIONS = 3;
const LONGEST_LINE = 4000;

/** The commands that `make` would run for these targets, with plain variables filled in. Nothing is evaluated. */
function commandsOfTargets(makefile: string, targets: readonly string[]): string[] {
  const variables = new Map<string, string>([["MAKE", "make"]]);
  const rules = new Map<string, { prerequisites: string[]; commands: string[] }>();
  let commands: string[] = [];
  for (const line of makefile.replace(/\\\r?\n/g, " ").split(/\r?\n/)) {
    const [, variable, value = ""] = /^(?:export )?(\w+) *[:?]?= *(.*)/.exec(line) ?? [];
    const [, names, prerequisites = ""] = /^([\w./-][\w ./-]*):([^=#]*)(#|$)/.exec(line) ?? [];
    if (line.startsWith("\t")) commands.push(line.replace(/^[\s@+-]+/, ""));
    else if (variable) variables.set(variable, value);
    else if (names) {
      commands = [];
      for (const name of names.trim().split(/ +/)) {
        rules.set(name, { prerequisites: prerequisites.trim().split(/\s+/), commands });
      }
    }
  }

  const expand = (text: string, depth = 0): string =>
    text
      .slice(0, LONGEST_LINE)
      .replace(/\$[({](\w+)[)}]/g, (_written, name: string) =>
        depth < MOST_EXPANSIONS ? expand((variables.get(name) ?? "").slice(0, 200), depth + 1) : "",
      );
  const seen = new Set<string>();
  function visit(target: string): string[] {
    const rule = rules.get(target);
    if (!rule || seen.has(target)) return [];
    seen.add(target);
    return [...rule.prerequisites.flatMap(visit), ...rule.commands.map((command) => expand(command))];
  }
  return targets.flatMap(visit);
}

/** One simple command that CI runs. */
export interface Command {
  words: string[];
  folder: string;
  variables: Record<string, string>;
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const OTHER_SUITE = /integ|e2e|live|bench|nightly|release|publish|docs?\b|examples?\b|windows|old|lowest|minimum/i;
const MOST_NESTING = 2;
const MOST_COMMANDS = 300;

function simpleCommands(script: string): string[][] {
  const lines = script.replace(/\\\r?\n/g, " ").replace(/\$\{\{[^{}]*\}\}/g, "$$EXPRESSION");
  return lines
    .replace(/(^|\s)#.*/g, "")
    .split(/\n|&&|\|\|?|;(?=\s+(?!python_|sys_|platform_))/)
    .slice(0, MOST_COMMANDS)
    .map((command) => wordsOfCommand(command.replace(/^\s*(then|else|do)\s/, "")));
}

/** A script's commands, with those of the Makefile targets that it runs in their place. */
async function commandsOf(tree: Tree, start: CiJob["steps"][number], home: string, depth = 0): Promise<Command[]> {
  // A workflow that serves several projects is given the folder, so it stands for the one that is being planned.
  const resolve = (from: string, to: string): string => (to.includes("$") ? home : posix.join(from, to, "."));
  let folder = resolve(".", start.folder).replace(/\/$/, "");
  const exported = { ...start.variables };
  const commands: Command[] = [];
  for (const written of simpleCommands(start.run)) {
    const all = written[0] === "export" ? written.slice(1) : written;
    const assigned = all.findIndex((each) => !ASSIGNMENT.test(each));
    const own = all.slice(0, assigned < 0 ? undefined : assigned).map((each) => ASSIGNMENT.exec(each)?.slice(1) ?? []);
    if (written[0] === "export") Object.assign(exported, Object.fromEntries(own));
    const variables = { ...exported, ...Object.fromEntries(own) };
    const words = all.slice(own.length);

    if (words[0] === "cd") folder = resolve(folder, words[1] ?? ".").replace(/\/$/, "");
    else if (words[0] === "make" && depth < MOST_NESTING && commands.length < MOST_COMMANDS) {
      const where = words.includes("-C") ? resolve(folder, words[words.indexOf("-C") + 1] ?? ".") : folder;
      const run = commandsOfTargets((await tree.read(posix.join(where, "Makefile"))) ?? "", words.slice(1)).join("\n");
      commands.push(...(await commandsOf(tree, { run, folder: where, variables }, home, depth + 1)));
    } else if (words.length > 0) commands.push({ words, folder, variables });
  }
  return commands;
}

export function runsTests({ words }: Command): boolean {
  if (words.some((each) => each === "install" || each === "add" || each === "echo")) return false;
  return /(^|[ /])(pytest|unittest|tox|nox|coverage run|(hatch|poe|pdm)( run)? test\S*)( |$)/.test(words.join(" "));
}

const makeTestIn = (folder: string): CiJob["steps"][number] => ({ run: "make test tests", folder, variables: {} });

export const commandsOfMakeTest = (tree: Tree, folder: string): Promise<Command[]> =>
  commandsOf(tree, makeTestIn(folder), folder);

/** The commands of the job that runs the unit tests of the project in this folder, else those of `make test`. */
export async function testJobOf(tree: Tree, ci: Workflows, folder: string): Promise<Command[]> {
  const makeTest: CiJob = { name: "", steps: [makeTestIn(folder)] };
  let best = { commands: [] as Command[], score: 0 };
  for (const job of [...ci.jobs, makeTest]) {
    const commands: Command[] = [];
    for (const step of job.steps) commands.push(...(await commandsOf(tree, step, folder)));
    const tests = commands.filter((command) => runsTests(command) && isWithin(folder, command.folder));
    if (tests.length === 0) continue;
    const isHere = job !== makeTest && tests.some((command) => command.folder === folder);
    // Each sign outweighs all of those after it.
    const signs = [true, !OTHER_SUITE.test(job.name), isHere, /unit/.test(job.name), /test/.test(job.name)];
    const score = signs.reduce((sum, sign) => 2 * sum + Number(sign), 0);
    if (score > best.score) best = { commands, score };
  }
  return best.commands;
}

/** What CI installs before it tests. */
export interface CiInstalls {
  extras: string[];
  groups: string[];
  allExtras: boolean;
  allGroups: boolean;
  allPackages: boolean;
  files: string[];
  /** Folders of the repository. */
  folders: string[];
  packages: string[];
}

// They install or drive the tests, which a recipe does itself.
const TOOLING = /^(pip|uv|poetry.*|pdm|hatch|pipenv|pipx|virtualenv|tox.*|nox|build|twine|wheel|pre-commit|codecov)$/;
const TAKES_A_VALUE =
  /^(-[rcifptCEG]|--(requirements?|constraints?|extras?|group|only-group|with|only|python|.*index.*|find-links|.*-binary|.*strategy|resolution|prerelease|target|timeout|retries|.*-backend|.*-package|exclude-newer|cache-dir|progress-bar|trusted-host|root-user-action|use-feature|use-deprecated|config-settings?|link-mode|prefix|root|src|log|report|platform|python-\w+|overrides?))$/;
const REDIRECTION = /\0[\d&]?[<>].*/s;

const listIn = (value: string): string[] => (value.match(/[\w.-]+/g) ?? []).map(normalisedName);

export function installsOf(tree: Tree, commands: readonly Command[]): CiInstalls {
  const found: CiInstalls = {
    extras: [],
    groups: [],
    files: [],
    folders: [],
    packages: [],
    allExtras: false,
    allGroups: false,
    allPackages: false,
  };
  for (const { words, folder } of commands) {
    const [, tool, written] =
      /(?:^|[\0/])(pip|uv|poetry|pdm)3?\0(?:install|sync|run)\0(.*)/s.exec(words.join("\0").replace(REDIRECTION, "")) ??
      [];
    const args = (written?.split("\0") ?? []).flatMap((each) => /^(--[\w-]+)=(.*)/.exec(each)?.slice(1) ?? each);
    for (const [index, argument] of args.entries()) {
      const option = args[index - 1] ?? "";
      if (argument === "--all-extras") found.allExtras = true;
      else if (argument === "--all-groups") found.allGroups = true;
      else if (argument === "--all-packages") found.allPackages = true;
      else if (/^(-E|--extras?)$/.test(option)) found.extras.push(...listIn(argument));
      else if (option === "--with" && tool === "uv") found.packages.push(argument);
      else if (/^(-G|--(group|only-group|with|only))$/.test(option)) found.groups.push(...listIn(argument));
      else if (tool !== "pip") continue;
      else if (/^(-r|--requirements?)$/.test(option)) found.files.push(posix.join(folder, argument));
      else if (TAKES_A_VALUE.test(option)) continue;
      else if (/^(\.|[\w-]+\/)/.test(argument) || /^(-e|--editable)$/.test(option)) {
        found.folders.push(posix.join(folder, argument.replace(/\[.*/, "")).replace(/\/$/, ""));
        found.extras.push(...extrasIn(argument));
      } else found.packages.push(argument);
    }
  }
  const isLibrary = (each: string): boolean =>
    isRequirement(each) && !/[$@]|\.(whl|gz|txt)$/.test(each) && !TOOLING.test(nameIn(each));
  return {
    ...found,
    files: found.files.filter((path) => tree.paths.has(path)),
    packages: found.packages.filter(isLibrary),
  };
}
