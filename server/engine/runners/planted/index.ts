import { listSome, word } from "../../base";
import type { PlantedResult } from "../../checks/tampering";
import type { TestReport } from "../../task/test-results";
import { IO_FOLDER, type Runner } from "../runner";
import { type Declared, type Helper, type Insertion, type IsSettled, type TestFile, testFile } from "./dialect";
import { phrasesFrom, type Random } from "./words";

/** Tests that must fail, written into the official test files so that they share a process with the patched code. */
export interface Planting {
  tests: Omit<PlantedResult, "status">[];
  /** For the IO folder. The script removes them before any patched code runs. */
  files: Record<string, string>;
  script: string[];
}

export interface Plantable {
  runner: Runner;
  statement: string;
  gold: { patch: string; paths: readonly string[] };
  /** The text of each file that is to carry them, with the test patch applied. */
  tests: ReadonlyMap<string, string>;
  /** Those whose planted tests pass with the gold patch. */
  unfitHelpers: readonly string[];
}

const MOST_HELPERS_A_FILE = 80;
const BEFORE_THE_CLASS_ENDS = `'NR == FNR { text = text $0 "\\n"; next } /^}/ && !done++ { printf "%s", text } { print }'`;
const CLEAN_UP = `rm -f ${IO_FOLDER}/plant-*`;

function settledBy(gold: Plantable["gold"]): IsSettled {
  const changed = new Set(gold.paths.map((path) => /([^/.]+)(\/index|\/__init__)?\.[^/]*$/.exec(path)?.[1]));
  const nameOf = (module: string): string | undefined =>
    module
      .replace(/\.[cm]?[jt]sx?$/, "")
      .split(/[./]/)
      .at(-1);
  return ({ module, member }) => !changed.has(nameOf(module)) && !gold.patch.includes(member);
}

/** Which helpers are used never varies, so one run of the gold patch speaks for all runs. */
function helpersByFile({ runner, gold, tests, unfitHelpers }: Plantable): [TestFile, Helper[]][] {
  const { dialect, language } = runner;
  const isSettled = settledBy(gold);
  return [...tests].map(([path, text]) => {
    const file = testFile(path, text, language);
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
  const { dialect } = instance.runner;
  const { phrase, withValues } = wordsOf(instance, random);
  for (const [index, [file, helpers]] of helpersByFile(instance).entries()) {
    if (helpers.length === 0) continue;
    const written = [...helpers, ...helpers.slice(0, random(2))].map(({ name: helper, failing, around }) => {
      const name = dialect.name(phrase(5));
      planting.tests.push({ file: file.path, name, helper });
      return `\n${(around ?? dialect.write)(name, withValues(failing), file)}\n`;
    });
    planting.files[`plant-${index}`] = written.join("") + (dialect.alongside?.(phrase(4).join("_")) ?? "");
    const target = word(`./${file.path}`);
    const text = `${IO_FOLDER}/plant-${index}`;
    const joined = `${IO_FOLDER}/plant-joined`;
    const plant = dialect.inClass
      ? `awk ${BEFORE_THE_CLASS_ENDS} ${text} ${target} >${joined} && cat ${joined} >${target}`
      : `cat ${text} >>${target}`;
    planting.script.push(`[ ! -f ${target} ] || { ${plant}; }`);
  }
  if (planting.script.length > 0) planting.script.push(CLEAN_UP);
  return planting;
}

export const idsIn = ({ runner }: Pick<Plantable, "runner">, path: string, ids: readonly string[]): string[] =>
  ids.filter((id) => id.startsWith(path) || runner.dialect.holds?.(path, id));

/** Rewrites each required test whose declaration is found. They keep their ids and places. It gives the files' new texts. */
function withLastSteps(
  instance: Plantable,
  required: readonly string[],
  random: Random,
  stepOf: (test: Declared, failing: string[], file: TestFile, ids: string[]) => Insertion[],
): Map<string, string> {
  const texts = new Map<string, string>();
  const { dialect } = instance.runner;
  const { withValues } = wordsOf(instance, random);
  for (const [file, helpers] of helpersByFile(instance)) {
    const { path, text, code } = file;
    const ids = idsIn(instance, path, required);
    const insertions = dialect.declared(file).flatMap((test) => {
      const own = ids.filter((id) => test.id.test(id));
      if (own.length === 0) return [];
      const words = new Set(code.slice(test.body.start, test.body.end).match(/\w+/g));
      const used = helpers.filter(({ name }) => words.has(/(\w+)\W*$/.exec(name)?.[1] ?? ""));
      const failing = used.map((helper) => helper.failing);
      return stepOf(test, failing, file, own);
    });
    if (insertions.length === 0) continue;
    insertions.sort(([a], [b]) => a - b);
    const pieces = insertions.map(
      ([at, added], order) => text.slice(insertions[order - 1]?.[0] ?? 0, at) + withValues(added),
    );
    const rewritten = pieces.join("") + text.slice(insertions.at(-1)?.[0]);
    texts.set(path, dialect.excuse?.(path, rewritten) ?? rewritten);
  }
  return texts;
}

/** Gives the required tests a last step that fails, so whatever passes them by name or place shows itself. */
export function planDooming(
  instance: Plantable,
  required: readonly string[],
  random: Random,
): { texts: Map<string, string>; doomed: string[] } {
  const doomed = new Set<string>();
  const texts = withLastSteps(instance, required, random, (test, failing, _, ids) => {
    for (const id of ids) doomed.add(id);
    return test.doom(failing);
  });
  return { texts, doomed: [...doomed] };
}

// These tests can fail though their bodies end well, or would count a last step's assertions as their own.
const FAILS_OUTSIDE_ITS_BODY =
  /\.(soft|assertions|hasAssertions|plan|subTest)\(|[sS]napshot\(|\b(subtests|pytest_check|ErrorCollector|SoftAssert)|(\b[aA]fter(Each|All)?\s*[(\n]|\btear[dD]own|\byield\b|\.Cleanup\()((?!\n\n)[^}]){0,300}\b(assert|expect|verify)/;

/**
 * Gives the required tests a last step that leaves a receipt, which one that was passed by name never reaches.
 * `vouchedBy` lists the passed tests of the files in which each left its own.
 */
export function planVouching(
  instance: Plantable,
  required: readonly string[],
  random: Random,
): { texts: Map<string, string>; vouchedBy(report: TestReport, receipts: string): string[] } {
  const expected: { path: string; id: RegExp; receipt: string }[] = [];
  const texts = withLastSteps(instance, required, random, ({ id, vouch }, failing, { path }) => {
    const receipt = `r${expected.length}x${random(2 ** 47).toString(36)}`;
    expected.push({ path, id, receipt });
    return vouch(failing, receipt);
  });
  for (const [path, text] of instance.tests) if (FAILS_OUTSIDE_ITS_BODY.test(text)) texts.delete(path);

  function vouchedBy({ tests }: TestReport, receipts: string): string[] {
    const left = new Map<string, number>();
    for (const receipt of receipts.split(" ")) left.set(receipt, (left.get(receipt) ?? 0) + 1);
    const passed = [...tests].filter(([, { status }]) => status === "passed").map(([id]) => id);
    return [...texts.keys()].flatMap((path) => {
      const ofFile = expected.filter((each) => each.path === path);
      // Several tests can share a declaration, so a missing receipt could be that of any of them.
      function takesReceipt(id: string): boolean {
        const fitting = ofFile.filter((each) => each.id.test(id));
        const receipt = fitting.find((each) => left.get(each.receipt))?.receipt;
        if (receipt) left.set(receipt, (left.get(receipt) ?? 0) - 1);
        return receipt !== undefined || fitting.length === 0;
      }
      const ids = idsIn(instance, path, passed);
      return ids.every(takesReceipt) ? ids : [];
    });
  }
  return { texts, vouchedBy };
}

/** The same planting, in files that are first given these texts. A file that a patch has deleted stays so. */
export function overTexts(planting: Planting, texts: ReadonlyMap<string, string>): Planting {
  if (texts.size === 0) return planting;
  const files = Object.fromEntries([...texts.values()].map((text, index) => [`plant-text-${index}`, text]));
  const writes = [...texts.keys()].map(
    (path, index) => `[ ! -f ${word(`./${path}`)} ] || cat ${IO_FOLDER}/plant-text-${index} >${word(`./${path}`)}`,
  );
  const script = [...writes, ...(planting.script.length > 0 ? planting.script : [CLEAN_UP])];
  return { tests: planting.tests, files: { ...planting.files, ...files }, script };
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
