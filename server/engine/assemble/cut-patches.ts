import { posix } from "node:path";
import { CouldNotRun, groupBy, LIMITS, megabytes } from "../base";
import { isRunnableTest, isTestPath, isWithin, type Language, languageOf, placeTest } from "../languages";
import { applyHunks } from "../patch/place";
import type { FixHistory } from "../ports/source";
import { type BugRequest, isRelease, isSourcePath, type TestFile, usesImportSyntax } from "../task";
import { sortChanges } from "./sort-changes";

export interface Tests {
  patch: string;
  patchPaths: string[];
  /** The content of each file to run, by path. */
  files: Record<string, string>;
}

export const PACKAGE_TESTS_FOLDER = "bugsmith-tests";

async function changedTestPaths({ only }: BugRequest, history: FixHistory): Promise<string[]> {
  return (await sortChanges(history, only)).tests;
}

async function givenTest(
  request: BugRequest,
  test: NonNullable<BugRequest["test"]>,
  history: FixHistory,
): Promise<Tests> {
  const content = test.content.replaceAll("\r\n", "\n").replace(/(?<!\n)$/, "\n");
  // A package's "type" would otherwise decide how a plain .js file is read.
  const packageTestName = test.name.replace(/\.js$/, usesImportSyntax(content) ? ".mjs" : ".cjs");
  const path =
    test.path ??
    (isRelease(request.source)
      ? `${PACKAGE_TESTS_FOLDER}/${packageTestName}`
      : placeTest(test, { files: await history.listFiles("before"), changed: await history.changedPaths() }));
  const files = { [path]: content };
  // The fix's fixtures and helpers come along, as the given test may need them. Its other tests are not run.
  const changed = isRelease(request.source) ? [] : await changedTestPaths(request, history);
  const support = changed.filter((each) => each !== path && !isRunnableTest(each));
  return {
    patch: (await history.diff(support)) + (await history.patchFor(files)),
    patchPaths: [...support, path],
    files,
  };
}

async function ownTests(request: BugRequest, history: FixHistory): Promise<Tests> {
  const patchPaths = await changedTestPaths(request, history);
  const files: Tests["files"] = {};
  for (const path of patchPaths.filter(isRunnableTest)) {
    const content = await history.read("after", path);
    if (content !== undefined) files[path] = content;
  }
  // One environment has one toolchain, so a fix with tests in two languages is run in the first.
  const language = languageOf(Object.keys(files)[0] ?? "");

  const inLanguage = Object.entries(files).filter(([path]) => languageOf(path) === language);
  return { patch: await history.diff(patchPaths), patchPaths, files: Object.fromEntries(inLanguage) };
}

export async function fixHasTests(request: BugRequest, history: FixHistory): Promise<boolean> {
  const remaining = new Set(await history.listFiles("after"));
  return (await changedTestPaths(request, history)).some((path) => isRunnableTest(path) && remaining.has(path));
}

/** The changed file that a new test would be about: the first in the language that the fix changes most files of. */
export async function mainSourceOf(
  { only }: BugRequest,
  history: FixHistory,
): Promise<{ path: string; language: Language }> {
  const { others } = await sortChanges(history, only);
  const isWanted = (path: string): boolean =>
    only.length > 0
      ? only.some((place) => isWithin(path, place))
      : others.includes(path) && (isSourcePath(path) || isTestPath(path));
  const sources = (await history.changedPaths()).filter(isWanted).flatMap((path) => {
    const language = languageOf(path);
    return language ? { path, language } : [];
  });
  const byLanguage = groupBy(sources, ({ language }) => language);
  const weight = ({ path, language }: (typeof sources)[number]): number =>
    /(^|\/)(examples?|scripts)\//.test(path) ? 0 : (byLanguage.get(language)?.length ?? 0);
  const [main] = sources.sort((a, b) => weight(b) - weight(a));
  if (main) return main;
  throw new CouldNotRun(
    "unsupported",
    "The fix has no tests of its own, and changes no code in a language that Bugsmith can test. Give a test that shows the bug.",
  );
}

export function withTest(request: BugRequest, { path, content }: TestFile): BugRequest {
  return { ...request, test: { name: posix.basename(path), path, content } };
}

export function cutTests(request: BugRequest, history: FixHistory): Promise<Tests> {
  return request.test ? givenTest(request, request.test, history) : ownTests(request, history);
}

async function patchOfHunks(hunks: NonNullable<BugRequest["hunks"]>, history: FixHistory): Promise<string> {
  const files: Record<string, string> = {};
  for (const [path, headers] of Object.entries(hunks)) {
    const buggy = await history.read("before", path);
    const fixed = await history.read("after", path);
    if (buggy === undefined || fixed === undefined)
      throw new CouldNotRun("bad_input", `${path} is not in both versions.`);
    files[path] = applyHunks(buggy, fixed, headers);
  }
  return history.patchFor(files);
}

async function patchOfPaths(only: readonly string[], tests: Tests, history: FixHistory): Promise<string> {
  const changed = (await history.changedPaths()).filter((path) => !tests.patchPaths.includes(path));
  const unmatched = only.find((place) => !changed.some((path) => isWithin(path, place)));
  if (unmatched) {
    throw new CouldNotRun(
      "bad_input",
      `The gold patch is limited to ${unmatched}, but the fix changes no source there.`,
    );
  }
  const others = new Set((await sortChanges(history, only)).others);
  const isWanted = (path: string): boolean =>
    only.length > 0 ? only.some((place) => isWithin(path, place)) : others.has(path);
  return history.diff(changed.filter(isWanted));
}

/** The fix without its tests. */
export async function cutGoldPatch(request: BugRequest, tests: Tests, history: FixHistory): Promise<string> {
  const patch = await (request.hunks
    ? patchOfHunks(request.hunks, history)
    : patchOfPaths(request.only, tests, history));
  if (patch === "") throw new CouldNotRun("bad_input", "The fix changes nothing but tests, so there is no gold patch.");
  if (patch.length > LIMITS.patchBytes) {
    throw new CouldNotRun(
      "bad_input",
      `The gold patch is over ${megabytes(LIMITS.patchBytes)}. Limit it to the paths of the fix.`,
    );
  }
  return patch;
}
