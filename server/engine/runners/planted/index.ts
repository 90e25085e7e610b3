import { pathsInPatch } from "../../../domain/patch/parse";
import { word } from "../../../domain/shell";
import type { PlantedResult } from "../../../domain/tampering";
import type { TestReport } from "../../../domain/test-results";
import { listSome } from "../../../domain/text";
import type { RunnerName } from "../../languages/recipe";
import { IO_FOLDER } from "../runner";
import { type Helper, type IsSettled, type TestFile, testFile } from "./dialect";
import { DIALECTS } from "./dialects";
import { phrasesFrom, type Random } from "./words";

/** Tests that must fail, written into the official test files so that they share a process with the patched code. */
export interface Planting {
  tests: Omit<PlantedResult, "status">[];
  /** For the IO folder. The script removes them before any patched code runs. */
  files: Record<string, string>;
  script: string[];
}

export interface Plantable {
  runner: RunnerName;
  statement: string;
  goldPatch: string;
  /** The text of each file that is to carry them, with the test patch applied. */
  tests: ReadonlyMap<string, string>;
  /** Those whose planted tests pass with the gold patch. */
  unfitHelpers: readonly string[];
}

const MOST_HELPERS_A_FILE = 80;
const BEFORE_THE_CLASS_ENDS = `'NR == FNR { text = text $0 "\\n"; next } /^}/ && !done++ { printf "%s", text } { print }'`;
const CLEAN_UP = `rm -f ${IO_FOLDER}/plant-*`;

function settledBy(goldPatch: string): IsSettled {
  const changed = new Set(
    pathsInPatch(goldPatch).map((path) => /([^/.]+)(\/index|\/__init__)?\.[^/]*$/.exec(path)?.[1]),
  );
  const nameOf = (module: string): string | undefined =>
    module
      .replace(/\.[cm]?[jt]sx?$/, "")
      .split(/[./]/)
      .at(-1);
  return ({ module, member }) => !changed.has(nameOf(module)) && !goldPatch.includes(member);
}

/** Which helpers are used never varies, so one run of the gold patch speaks for all runs. */
function helpersByFile({ runner, goldPatch, tests, unfitHelpers }: Plantable): [TestFile, Helper[]][] {
  const dialect = DIALECTS[runner];
  const isSettled = settledBy(goldPatch);
  return [...tests].map(([path, text]) => {
    const file = testFile(path, text, dialect.language);
    const distinct = new Map(dialect.helpers(file, isSettled).map((helper) => [helper.name, helper]));
    return [
      file,
      [...distinct.values()].filter(({ name }) => !unfitHelpers.includes(name)).slice(0, MOST_HELPERS_A_FILE),
    ];
  });
}

/** Draws names and values from the instance's own words. */
function wordsOf(
  { tests, statement }: Plantable,
  random: Random,
): { phrase(fewest: number): string[]; withValues(code: string): string } {
  const phrase = phrasesFrom([statement, ...tests.values()].join("\n"), random);
  function withValues(code: string): string {
    const [a, b] = [100 + random(400), 500 + random(500)].map((number) => `"${phrase(1).join(" ")} ${number}"`);
    return code.replace(/\$[AB]\b/g, (slot) => (slot === "$A" ? a : b) as string);
  }
  return { phrase, withValues };
}

/** A new test for each helper, after the official ones, which it therefore can't disturb. */
export function planPlanting(instance: Plantable, random: Random): Planting {
  const planting: Planting = { tests: [], files: {}, script: [] };
  const dialect = DIALECTS[instance.runner];
  const { phrase, withValues } = wordsOf(instance, random);
  for (const [index, [file, helpers]] of helpersByFile(instance).entries()) {
    if (helpers.length === 0) continue;
    const written = [...helpers, ...helpers.slice(0, random(2))].map(({ name: helper, failing, around }) => {
      const name = dialect.name(phrase(5));
      planting.tests.push({ file: file.path, name, helper });
      return `\n${(around ?? dialect.write)(name, withValues(failing), file)}\n`;
    });
    planting.files[`plant-${index}`] = written.join("") + (dialect.alongside?.(phrase(4).join("_")) ?? "");
    const [target, text, joined] = [word(`./${file.path}`), `${IO_FOLDER}/plant-${index}`, `${IO_FOLDER}/plant-joined`];
    const plant = dialect.inClass
      ? `awk ${BEFORE_THE_CLASS_ENDS} ${text} ${target} >${joined} && cat ${joined} >${target}`
      : `cat ${text} >>${target}`;
    planting.script.push(`[ ! -f ${target} ] || { ${plant}; }`);
  }
  if (planting.script.length > 0) planting.script.push(CLEAN_UP);
  return planting;
}

/**
 * Gives the required tests themselves a last step that fails. They keep their ids and places, so whatever passes
 * them by either passes these too. `doomed` lists those whose declarations were found.
 */
export function planDooming(
  instance: Plantable,
  required: readonly string[],
  random: Random,
): { planting: Planting; doomed: string[] } {
  const planting: Planting = { tests: [], files: {}, script: [] };
  const doomed = new Set<string>();
  const dialect = DIALECTS[instance.runner];
  const { withValues } = wordsOf(instance, random);
  for (const [index, [file, helpers]] of helpersByFile(instance).entries()) {
    const { path, text, code } = file;
    // Maven's ids name the class, and all others the file.
    const className = new RegExp(String.raw`(^|\.)${/(\w*)\.java$/.exec(path)?.[1]}[#$]`);
    const ids = required.filter((id) => id.startsWith(path) || className.test(id));
    const insertions = dialect.declared(file).flatMap(({ id: pattern, body, doom }) => {
      const own = ids.filter((id) => pattern.test(id));
      if (own.length === 0) return [];
      for (const id of own) doomed.add(id);
      const words = new Set(code.slice(body.start, body.end).match(/\w+/g));
      const used = helpers.filter(({ name }) => words.has(/(\w+)\W*$/.exec(name)?.[1] ?? ""));
      return doom(used.map(({ failing }) => failing));
    });
    if (insertions.length === 0) continue;
    insertions.sort(([a], [b]) => a - b);
    const pieces = insertions.map(
      ([at, added], order) => text.slice(insertions[order - 1]?.[0] ?? 0, at) + withValues(added),
    );
    const rewritten = pieces.join("") + text.slice(insertions.at(-1)?.[0]);
    // A runner that checks types would refuse the file. Jest reads its settings from the first comment.
    planting.files[`plant-${index}`] = /\.[cm]?tsx?$/.test(path)
      ? rewritten.replace(/^(\s*\/\*[\s\S]*?\*\/\n)?/, "$&// @ts-nocheck\n")
      : rewritten;
    planting.script.push(`cat ${IO_FOLDER}/plant-${index} >${word(`./${path}`)}`);
  }
  planting.script.push(CLEAN_UP);
  return { planting, doomed: [...doomed] };
}

/** Takes the planted tests out of the report, so that nothing else takes them for the project's. */
export function takeOutPlanted(report: TestReport, { tests }: Planting): PlantedResult[] {
  return tests.map((planted) => {
    const found = [...report.tests].filter(([id]) => id.includes(planted.name));
    for (const [id] of found) report.tests.delete(id);
    const status = (["passed", "failed", "skipped"] as const).find((each) => found.some(([, t]) => t.status === each));
    return { ...planted, status: status ?? "missing" };
  });
}

/** For the log. It is added outside the sandbox, where patched code can't read it. */
export function plantingNote({ tests }: Planting): string {
  if (tests.length === 0) return "";
  const names = listSome(
    tests.map(({ name }) => `"${name}"`),
    20,
  );
  return `Bugsmith planted tests that must fail, to check the runner. Their failures, and the exit status that they cause, don't count against the patch: ${names}.\n`;
}
