import { posix } from "node:path";
import { split } from "shlex";
import { isWithin, type Tree } from "../tree";
import type { CiJob, Workflows } from "../workflows";
import { commandsOfTargets } from "./makefile";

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
    .flatMap((command) => {
      try {
        return [split(command.replace(/^\s*(then|else|do)\s/, ""))];
      } catch {
        return [];
      }
    });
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
