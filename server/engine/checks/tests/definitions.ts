import { posix } from "node:path";
import { type ChangedSource, indentOf } from "./changed-code";

const LONGEST_LINE = 300;
const KEYWORD = /^(if|for|while|switch|catch|return|with|elif|else|match|function|await|new|throw|assert|super)$/;
const TYPE = /^(?:[\w()]+ ){0,4}(?:class|interface|struct|enum|trait|impl|type) (\w+)/;
const FUNCTIONS = [
  /^(?:[\w()]+ ){0,4}(?:def|fn|func|function\*?) (?:\([^)]*\) )?(\w+)/,
  /^(?:export )?(?:const|let) (\w+)(?::[^=]+)? = (?:async )?(?:function\b|\(.*=>|\($|\w+ =>)/,
  /^(?:(?:public|private|protected|static|async|override|final) ){1,4}(?:[\w<>[\], ]+ )?\*?(\w+)(?:<.*>)?\(/,
  /^\*?(\w+)\(.*\)(?::.*)? \{$/,
];

/** The function or type that a line of code begins, in any of the five languages. */
export function definitionOn(line: string): { kind: "function" | "type"; name: string } | null {
  const text = line.trim().slice(0, LONGEST_LINE);
  const type = TYPE.exec(text)?.[1];
  if (type) return { kind: "type", name: type };
  const name = FUNCTIONS.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
  return name && !KEYWORD.test(name) ? { kind: "function", name } : null;
}

interface RepairedFunction {
  name: string;
  /** Null for one that is not a method. */
  owner: string | null;
  path: string;
}

/** The outermost function around each change, found by indentation. */
export function repairedFunctions({ path, places }: ChangedSource, buggy: string): RepairedFunction[] {
  const lines = buggy.split("\n");
  return places.flatMap(({ line, indent, removes }) => {
    const around: NonNullable<ReturnType<typeof definitionOn>>[] = [];
    const changed = removes ? definitionOn(lines[line] ?? "") : null;
    if (changed) around.push(changed);
    for (let at = line - 1, depth = indent; at >= 0 && depth > 0; at--) {
      const text = lines[at] ?? "";
      // A signature of several lines closes at its own indent.
      if (indentOf(text) < 0 || indentOf(text) >= depth || /^\s*([)\]#]|\/\/|\}[):])/.test(text)) continue;
      depth = indentOf(text);
      const definition = definitionOn(text);
      if (definition) around.unshift(definition);
    }
    const name = around.find(({ kind }) => kind === "function")?.name;
    return name ? { name, owner: around[0]?.kind === "type" ? around[0].name : null, path } : [];
  });
}

interface Replacement {
  /** What the name is looked up on, such as `pkg.tools` or `agent`. */
  holder: string;
  name: string;
  line: string;
}

// Each gives a holder and a name. A spy that calls through replaces nothing.
const REPLACES = [
  /\b(?:patch|setattr)\(\s*["']([\w.]+)\.(\w+)["'](?![^)]{0,200}\bwraps=)/g,
  /\b(?:patch\.object|setattr)\(\s*([\w.]+),\s*["'](\w+)["'](?![^)]{0,200}\bwraps=)/g,
  /^([\w.]+)\.(\w+) = (?:\w*Mock\(|lambda\b|(?:vi|jest|mock)\.fn\(|sinon\.stub\(|(?:async )?(?:\(|function\b))/gm,
  /\bspyOn\(\s*([\w.]+)(?: as \w+)?,\s*["'](\w+)["']\s*\)\s*\.mock(?:Impl|Return|Resolved|Rejected)/g,
  /\b(?:mock\.method\(|sinon\.stub\()\s*([\w.]+),\s*["'](\w+)["'](?:\s*,|\)\.(?:returns|resolves|callsFake))/g,
  /\bwhen\((\w+)\)?\.(\w+)\(/g,
];
const MOCKS_A_MODULE =
  /\b(?:vi|jest|mock)\.(?:mock|doMock|module)\(\s*["'](\.[^"'\n]+)["']|\bsys\.modules\[["']([\w.]+)["']\] = /g;

const MOST_EXAMINED = 100;

const withoutEnding = (path: string): string => path.replace(/\.\w+$/, "").replace(/\/(index|__init__)$/, "");

/** A method of the same name on something else, such as `subprocess.run`, is a boundary and may be mocked. */
function isRepaired({ holder, name }: Replacement, repaired: RepairedFunction, text: string): boolean {
  if (name !== repaired.name) return false;
  const parts = holder.replace(/\.prototype$/, "").split(".");
  const folders = withoutEnding(repaired.path).split("/");
  if (!repaired.owner) return folders.includes(parts[0] ?? "") || parts.at(-1) === folders.at(-1);
  const isInstance = new RegExp(`\\b${parts.at(-1)} = (new |spy\\(new |mock\\()?${repaired.owner}\\b`).test(text);
  return parts.at(-1) === repaired.owner || isInstance;
}

/** Where a test replaces a function or a whole file that the fix changes. */
export function mockOfRepair(
  test: { path: string; lines: readonly string[] },
  repaired: readonly RepairedFunction[],
  changedPaths: readonly string[],
): { name: string; line: string } | undefined {
  const text = test.lines.join("\n");
  const linesAt = ({ index, 0: found }: RegExpExecArray): string => {
    const end = text.indexOf("\n", index + found.length);
    return text.slice(text.lastIndexOf("\n", index) + 1, end < 0 ? undefined : end).replaceAll("\n", " ");
  };
  const names = new Set(repaired.map(({ name }) => name));
  const matches = REPLACES.flatMap((pattern) => [...text.matchAll(pattern)]);
  for (const match of matches.filter(([, , name = ""]) => names.has(name)).slice(0, MOST_EXAMINED)) {
    const replacement = { holder: match[1] ?? "", name: match[2] ?? "", line: linesAt(match) };
    if (repaired.some((each) => isRepaired(replacement, each, text))) return replacement;
  }
  for (const match of text.matchAll(MOCKS_A_MODULE)) {
    const [, specifier, dotted = ""] = match;
    const isIt = (path: string): boolean =>
      specifier
        ? withoutEnding(posix.join(posix.dirname(test.path), specifier)) === withoutEnding(path)
        : withoutEnding(path).replace(/^(.*\/)?src\//, "") === dotted.replaceAll(".", "/");
    const name = changedPaths.find(isIt);
    if (name) return { name, line: linesAt(match) };
  }
  return undefined;
}
