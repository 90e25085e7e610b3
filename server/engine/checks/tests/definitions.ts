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

export interface RepairedFunction {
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
