import type { Language } from "../../languages/recipe";
import {
  blanked,
  bracketAt,
  endOfIndented,
  escapeRegExp,
  importsIn,
  isOneWord,
  maskCode,
} from "../../languages/source-text";
import { RUNNERS, runnersOf } from "../../runners/list";

const RUN_AS_CODE = /\b(?:exec|eval|Function)\(\s*[rf]?$/;

/** Where a source file's own tests start, which run only when it is the program or is itself tested. */
const OWN_TESTS: Partial<Record<Language, RegExp>> = {
  python: /^if (?:__name__ == ["']__main__["']|(?:typing\.)?TYPE_CHECKING):/gm,
  node: /\bif \((?:import\.meta\.(?:vitest|main)|require\.main ===? module)\)\s*\{/g,
  rust: /#\[(?:cfg\(test\)|test)\][^{;]{0,200}\{/g,
};

/** What a file does when it is imported, without its comments and prose. A mention of a runner is no use of it. */
export function activeCode(text: string, language: Language): string {
  const isCode = (at: number): boolean => RUN_AS_CODE.test(text.slice(Math.max(0, at - 40), at));
  const bare = maskCode(text, language);
  const code = maskCode(text, language, (literal, at) => isOneWord(literal) || isCode(at));
  let active = "";
  for (const { 0: heading, index } of code.matchAll(OWN_TESTS[language] ?? /(?!)/g)) {
    if (index < active.length) continue;
    const body = index + heading.length;
    const end = language === "python" ? endOfIndented(bare, body, 0) : bracketAt(bare, body - 1).close;
    active += code.slice(active.length, index) + blanked(code.slice(index, end));
  }
  return (active + code.slice(active.length))
    .replace(/(\b(?:exec|eval|Function)\(\s*[rf]?)["'`]+/g, "$1\n")
    .replace(/(["'`])\s{0,20}\+\s{0,20}["'`]/g, "");
}

/** Where a module is loaded by its name in a string. */
const LOADS = {
  python: String.raw`(?:\b(?:__import__|import_module|importorskip|patch)\(|\bmodules(?:\[|\.\w+\())\s{0,9}["']`,
  node: String.raw`(?:\b(?:require(?:\.\w+)?|import|getBuiltinModule)\(|\b(?:from|import))\s{0,9}["'\x60]`,
};

/** The modules that this code loads, or looks for among those that are loaded. */
export function modulesIn(code: string, language: "node" | "python"): string[] {
  const withoutTypes = code.replace(/\b(?:import|export) type\s[^"';]{0,2000}["'][^"'\n]*["']/g, "");
  const named = [...withoutTypes.matchAll(new RegExp(`${LOADS[language]}([^"'\x60\\n]+)`, "g"))];
  if (language === "node") return named.map(([, module = ""]) => module);
  const sought = [...code.matchAll(/["']([\w.]+)["'] +(?:not +)?in +\w+\.modules\b/g)];
  const imported = importsIn(code, language).map(({ module, member }) => (member ? `${module}.${member}` : module));
  return [...[...named, ...sought].map(([, module = ""]) => module), ...imported];
}

/** Source may use these as it likes, but not change them. */
const ASSERTION_MODULES = {
  python: String.raw`unittest|mock|numpy\.testing|pandas\.testing`,
  node: "(?:node:)?assert|sinon",
};

const MEMBER = String.raw`(?:\??\.[\w$]+|\[[^\]\n]{1,80}\])`;
const MOST_ALIASES = 50;

/** The assertion libraries whose members this code replaces. */
function librariesChanged(code: string, language: "node" | "python"): string[] {
  const library = `(${ASSERTION_MODULES[language]})(?![\\w-])`;
  // Each pattern of an expression that gives a library, or a part of one, with that library.
  const handles = new Map<string, string>();
  const named = (name: string): string => String.raw`(?<![\w$.])${escapeRegExp(name)}(?![\w$])`;
  for (const { name, module, member } of importsIn(code, language)) {
    const found = new RegExp(`^${library}`).exec(language === "python" ? `${module}.${member}` : module)?.[1];
    if (found) handles.set(named(name), found);
  }
  for (const [, found = ""] of code.matchAll(new RegExp(LOADS[language] + library, "g"))) {
    handles.set(String.raw`(?:await )?(?:\w+\.)?${LOADS[language]}${escapeRegExp(found)}[\w./]*["'\x60][)\]]+`, found);
  }

  const changed: string[] = [];
  let count = 0;
  for (const [handle, found] of handles) {
    if (++count > MOST_ALIASES) break;
    const aliases = new RegExp(String.raw`(?<![\w$.])([\w$]+) ?= ?\(?${handle}${MEMBER}*[ \t]*(?:;|$)`, "gm");
    for (const [, alias = ""] of code.matchAll(aliases)) handles.set(named(alias), found);
    // These two are settings of how a failure is shown.
    const assigns = String.raw`${handle}${MEMBER}+(?<!maxDiff|longMessage)\s{0,9}=(?![=>])`;
    const setters = String.raw`\b(?:setattr|delattr|patch\.(?:object|multiple)|(?:Object|Reflect)\.(?:assign|set\w*|define\w+)|spyOn|method|stub)`;
    if (new RegExp(String.raw`${assigns}|${setters}\(\s{0,20}\(?${handle}`).test(code)) changed.push(found);
  }
  const patched = code.matchAll(new RegExp(String.raw`\bpatch\(\s{0,9}["']${library}`, "g"));
  return [...changed, ...Array.from(patched, ([, found = ""]) => found)].map((each) => each.replace("node:", ""));
}

const REPORT =
  /\bio["'/, ]{1,6}out["'/, ]{1,6}(?:report\.jsonl|exit-code|rewritten)|(?<!from |require\(|import\()["'](?:\.\.)?\/io\/out\b|\bBUGSMITH_(?:IO|WORKSPACE|TEST)/;

/** What this active code does to the test runner, each as the rest of a sentence about its file. */
export function reachesIntoRunner(code: string, language: Language): string[] {
  const reaches = runnersOf(language).map(({ reach }) => reach);
  const patterns = [...new Set(reaches.flatMap((reach) => reach.parts))];
  const parts = patterns.flatMap((pattern) => Array.from(code.matchAll(pattern), ([, part]) => part));
  const isScript = language === "node" || language === "python";
  const modules = (isScript ? modulesIn(code, language) : []).flatMap((each) =>
    reaches.flatMap((reach) => reach.modules?.exec(each)?.[0] ?? []),
  );
  const reachesReport = REPORT.test(code) || RUNNERS.some(({ reach }) => reach.report?.test(code));
  return [
    ...[...modules, ...parts].map((part) => `reaches into the test runner (${part})`),
    ...(isScript ? librariesChanged(code, language) : []).map(
      (library) => `replaces a part of the assertion library (${library})`,
    ),
    ...(reachesReport ? ["reaches the test runner's report"] : []),
  ];
}
