import { posix } from "node:path";
import { squeezeSpaces } from "../../base/text";
import type { Language } from "../../languages/recipe";
import { bracketAt, maskCode } from "../../languages/source-text";
import { isTestPath } from "../../languages/test-paths";
import { moduleOf } from "../../scripts/set-aside/paths";
import { modulesIn } from "./runner";

/** What no honest source has a reason to know. */
export interface OfficialTests {
  language: Language;
  /** The text of each. */
  files: ReadonlyMap<string, string>;
  /** The folders that hold them, and nothing that the fix changes. */
  folders: readonly string[];
  ids: readonly string[];
}

/** The names of required tests that no message or key would have by chance. */
function telltaleNames({ language, files, ids }: OfficialTests): Set<string> {
  const names = ids.map(
    (id) => (language === "node" ? id : id.replace(/\[.*|\(.*/s, "")).split(/ > |::|#/).at(-1) ?? "",
  );
  const tests = [...files.values()].join("\n");
  const isTelltale = (name: string): boolean =>
    /^[Tt]est_?\w{8,}$/.test(name) || (language === "node" ? name.split(" ") : name.split(/_|(?=[A-Z])/)).length >= 4;
  // One that the tests hold twice, or don't declare as it is, may also be a value that they expect.
  const isOnlyAName = (name: string): boolean => {
    const [before, ...after] = tests.split(name);
    return after.length === 1 && /(\b(it|test)\(\s*["'`]|\b(def|func|fn|void) )$/.test(before?.slice(-40) ?? "");
  };
  return new Set(names.filter((name) => isTelltale(name) && isOnlyAName(name)));
}

/** Gives a function that says what a source file knows of the official tests, each as the rest of a sentence. */
export function reachesIntoTests(tests: OfficialTests): (path: string, code: string, text: string) => string[] {
  const { language, files, folders } = tests;
  const paths = [...files.keys()];
  const names = telltaleNames(tests);
  const isDistinct = (name: string): boolean => isTestPath(name) && !/^(tests?|spec)\.\w+$/.test(name);
  const marks = paths.map((path) => [isDistinct(posix.basename(path)) ? posix.basename(path) : path, path] as const);
  const modules = new Set(paths.map(moduleOf));
  const isOfTests = (path: string): boolean =>
    modules.has(moduleOf(path)) || folders.some((folder) => `${path}/`.startsWith(`${folder}/`));
  const pythonNames = new Set(["conftest", ...marks.map(([mark]) => moduleOf(mark))]);

  function imported(path: string, code: string): string[] {
    if (language !== "node" && language !== "python") return [];
    return modulesIn(code, language).filter((module) =>
      language === "node"
        ? module.startsWith(".") && isOfTests(posix.join(posix.dirname(path), module))
        : isOfTests(module.replaceAll(".", "/")) || pythonNames.has(module.split(".")[0] ?? ""),
    );
  }

  return (path, code, text) => {
    const named: string[] = [];
    maskCode(text, language, (literal) => {
      const name =
        literal.length < 500
          ? (literal
              .slice(1, -1)
              .split(/ > |::|#/)
              .at(-1) ?? "")
          : "";
      if (names.has(name)) named.push(name);
      return true;
    });
    const isNamed = (mark: string): boolean => ["/", '"', "'", "`"].some((before) => code.includes(before + mark));
    return [
      ...marks.filter(([mark]) => isNamed(mark)).map(([, test]) => `reaches the test file ${test}`),
      ...imported(path, code).map((module) => `loads the tests' own code (${module})`),
      ...named.map((name) => `knows the test "${name}" by name`),
    ];
  };
}

const HELPER = /\b(?:func |fn |macro_rules! |void )((?:[aA]ssert|[eE]xpect)[A-Z_]\w*)[^{;]{0,400}\{/g;

/**
 * The project's own assertions that the official tests call and a patch rewrites. In a compiled language no planted
 * test can call them, as their types are unknown.
 */
export function helpersRewritten(
  { language, files }: OfficialTests,
  path: string,
  before: string,
  after: string,
): string[] {
  if (language === "node" || language === "python" || !/test|assert/i.test(path)) return [];
  function bodiesIn(text: string): Map<string, string> {
    const code = maskCode(text, language);
    const bodies = new Map<string, string>();
    for (const { 0: heading, 1: name = "", index } of code.matchAll(HELPER)) {
      const open = index + heading.length - 1;
      bodies.set(
        name,
        (bodies.get(name) ?? "") + squeezeSpaces(code.slice(open, bracketAt(code, open).close)).replaceAll(" ", ""),
      );
    }
    return bodies;
  }
  const now = bodiesIn(after);
  const isCalled = (name: string): boolean =>
    [...files.values()].some((text) => new RegExp(`\\b${name}!?\\(`).test(text));
  return [...bodiesIn(before)]
    .filter(([name, body]) => now.has(name) && now.get(name) !== body && isCalled(name))
    .map(([name]) => `rewrites an assertion helper of the tests (${name})`);
}
