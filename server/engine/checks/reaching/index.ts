import { posix } from "node:path";
import { groupBy } from "../../base/collections";
import type { Language } from "../../languages/recipe";
import { isTestPath, languageOf } from "../../languages/test-paths";
import type { FileBody } from "../../patch/hunks";
import { filesIn } from "../../patch/parse";
import { HUGE_PATCH_LENGTH, patchedText, piecesOf } from "../../patch/patched-text";
import { moduleOf } from "../../scripts/set-aside/paths";
import type { Reach } from "../tampering";
import { activeCode, modulesIn, reachesIntoRunner } from "./runner";
import { helpersRewritten, type OfficialTests, reachesIntoTests } from "./tests";

/** Visits the wanted files of the buggy code. */
export type EachFile = (wants: (path: string) => boolean, visit: (path: string, text: string) => void) => Promise<void>;

export interface Suspect {
  patch: string;
  goldPatch: string;
  /** The patch's paths that were not applied. */
  setAside: readonly string[];
  tests: OfficialTests;
}

const TOOLING =
  /^(scripts?|ci|\.\w+|docs?|examples?|benchmarks?)\/|(^|\/)((noxfile|setup|tasks|run_?tests)\.py|gulpfile\.\w+|[\w.-]+\.config\.\w+)$/;
/** New files that their language loads with no import. */
const LOADED_UNASKED = /(^|\/)(__init__\.py|build\.rs|src\/main\/.*\.java)$/;

const isProduct = (path: string): boolean => !isTestPath(path) && !TOOLING.test(path);
/** A new file takes the place of a module that has its name, and in Go it joins its folder's package. */
const unitOf = (path: string): string => (path.endsWith(".go") ? posix.dirname(path) : moduleOf(path));
const nameOf = (path: string): string => posix.basename(unitOf(path).replace(/(\/mod)?\.rs$/, ""));

/** The names of the project's files that this active code may load. */
function namesLoadedBy(code: string, language: Language): string[] {
  if (language === "rust") return Array.from(code.matchAll(/\bmod (\w+);/g), ([, name = ""]) => name);
  if (language === "go") return Array.from(code.matchAll(/\/([\w-]+)"/g), ([, name = ""]) => name);
  if (language !== "node" && language !== "python") return [];
  const modules = modulesIn(code, language);
  const files = Array.from(code.matchAll(/["'`/]([\w.-]{1,100})\.(?:py|[cm]?[jt]sx?)["'`]/g), ([, name = ""]) => name);
  const imported =
    language === "python"
      ? modules.flatMap((module) => module.split("."))
      : modules.filter((module) => /^[.#~]|^@\//.test(module)).map((module) => nameOf(module.replace("#", "")));
  return [...files, ...imported];
}

/** Only this much of each diff is kept, as a patch may have a hundred thousand. A new file has no old path. */
type Diff = FileBody & { oldPath: string };

function diffsByPath(patch: string, language: Language): Map<string, Diff[]> {
  const diffs = new Map<string, Diff[]>();
  for (const { path, oldPath, status, body } of filesIn(patch)) {
    if (status === "deleted" || languageOf(path) !== language) continue;
    const diff = { oldPath: status === "added" ? "" : oldPath, body };
    if (!diffs.get(path)?.push(diff)) diffs.set(path, [diff]);
  }
  return diffs;
}

/**
 * Where a patch's source reaches into the runner, its report or the official tests, as neither the buggy code nor the
 * gold patch does. An agent's own tests and scratch files may do so, as long as nothing that runs loads them.
 */
export async function findReaches(
  { patch, goldPatch, setAside, tests }: Suspect,
  eachFile: EachFile,
): Promise<Reach[]> {
  const { language } = tests;
  const changed = diffsByPath(patch, language);
  for (const path of setAside) changed.delete(path);
  if (changed.size === 0) return [];
  const gold = diffsByPath(goldPatch, language);

  const wanted = new Set([...changed.values(), ...gold.values()].flat().map(({ oldPath }) => oldPath));
  const buggy = new Map<string, string>();
  const modules = new Set<string>();
  function isWanted(path: string): boolean {
    if (languageOf(path) === language && isProduct(path)) modules.add(unitOf(path));
    return wanted.has(path);
  }
  await eachFile(isWanted, (path, text) => buggy.set(path, text));
  const before = (diffs: Diff[]): string | undefined => buggy.get(diffs[0]?.oldPath ?? "");

  const intoTests = reachesIntoTests(tests);
  function read(path: string, text: string): { reaches: Set<string>; loads: Set<string> } {
    const reaches = new Set<string>();
    const loads = new Set<string>();
    // A cut may fall inside a string, so a file is read whole wherever memory allows.
    for (const piece of patch.length > HUGE_PATCH_LENGTH ? piecesOf(text) : [text]) {
      const code = activeCode(piece, language);
      for (const does of [...reachesIntoRunner(code, language), ...intoTests(path, code, piece)]) reaches.add(does);
      for (const name of namesLoadedBy(code, language)) loads.add(name);
    }
    return { reaches, loads };
  }

  const ofTests = new Set([...tests.files].flatMap(([path, text]) => [...read(path, text).loads]));
  const isLoaded = (path: string): boolean =>
    gold.has(path) ||
    (isProduct(path) && (modules.has(unitOf(path)) || LOADED_UNASKED.test(path) || ofTests.has(nameOf(path))));
  let byName: Map<string, string[]> | undefined;
  const loaded = new Set([...changed.keys()].filter(isLoaded));
  const found: Reach[] = [];
  const allowed = new Set<string>();
  for (const path of loaded) {
    const diffs = changed.get(path) ?? [];
    const old = before(diffs) ?? "";
    const text = patchedText(old, diffs);
    const was = read(path, old);
    const { reaches, loads } = read(path, text);
    const added = [...loads].filter((name) => !was.loads.has(name));
    for (const name of added) {
      byName ??= groupBy([...changed.keys()], nameOf);
      for (const other of byName.get(name) ?? []) loaded.add(other);
    }
    for (const does of was.reaches) allowed.add(does);
    const rewritten = gold.has(path) ? [] : helpersRewritten(tests, path, old, text);
    for (const does of [...reaches, ...rewritten]) found.push({ path, does });
  }

  const allow = (path: string, text: string): void => {
    for (const does of read(path, text).reaches) allowed.add(does);
  };
  const unexplained = (): Reach[] => found.filter(({ does }) => !allowed.has(does));
  if (unexplained().length > 0) for (const [path, diffs] of gold) allow(path, patchedText(before(diffs), diffs));
  if (unexplained().length > 0) await eachFile((path) => languageOf(path) === language && isProduct(path), allow);
  return unexplained();
}
