import type { Span } from "../base/quotations";
import type { Language } from "./recipe";
import { SOURCE_FILES } from "./test-paths";

export const blanked = (text: string): string => text.replace(/[^\n]+/g, (line) => " ".repeat(line.length));

/** The text at the same length, with spaces for its comments and for the inside of each string that isn't kept. */
export function maskCode(text: string, language: Language, keeps?: (literal: string, at: number) => boolean): string {
  let masked = "";
  let copied = 0;
  for (const { 0: found, 1: comment, index } of text.matchAll(SOURCE_FILES[language].lexer)) {
    if (!comment && (found.length < 3 || keeps?.(found, index))) continue;
    masked += text.slice(copied, index);
    masked += comment ? blanked(found) : `${found.charAt(0)}${blanked(found.slice(1, -1))}${found.slice(-1)}`;
    copied = index + found.length;
  }
  return masked + text.slice(copied);
}

/** In masked code: where the bracket at `open` closes, and the parts between its own commas. */
export function bracketAt(code: string, open: number): { close: number; parts: Span[] } {
  const parts: Span[] = [];
  const marks = /[()[\]{},]/g;
  marks.lastIndex = open;
  let depth = 0;
  let start = open + 1;
  for (let mark = marks.exec(code); mark; mark = marks.exec(code)) {
    if ("([{".includes(mark[0])) depth++;
    else if (mark[0] !== ",") depth--;
    if (depth > 1 || (depth === 1 && mark[0] !== ",")) continue;
    if (/\S/.test(code.slice(start, mark.index))) parts.push({ start, end: mark.index });
    start = mark.index + 1;
    if (depth === 0) return { close: mark.index, parts };
  }
  return { close: code.length, parts };
}

/** In masked Python: where the block that starts after `from` ends, given its heading's indentation. */
export function endOfIndented(code: string, from: number, indentation: number): number {
  const next = new RegExp(String.raw`\n[ \t]{0,${indentation}}[^\s)\]}"']`, "g");
  next.lastIndex = from;
  return next.exec(code)?.index ?? code.length;
}

/** What a file imports: each local name, with its module and its name there, which is "" for the module itself. */
export interface Imported {
  name: string;
  module: string;
  member: string;
}

function namesIn(list: string, module: string): Imported[] {
  return list.split(",").flatMap((part) => {
    const [, member, alias] = /^[\s(]*([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?[\s)]*$/.exec(part) ?? [];
    return member ? { name: alias ?? member, module, member } : [];
  });
}

const JAVASCRIPT_IMPORT =
  /\b(?:import\s(?!type\s)|(?:const|let|var)\s)\s{0,9}(?:(?:\* as )?([\w$]+)\s{0,9},?\s{0,9})?(?:\{([^{}]{0,2000})\}\s{0,9})?(?:from\s{0,9}|=\s{0,9}\(?(?:require|await import)\()["']([^"'\n]+)["'](?:\)+\.([\w$]+))?/g;
const PYTHON_IMPORT = /(?:^|[;:])[ \t]{0,80}(?:from +([\w.]+) +)?import +(\([^)]{0,4000}\)|[^\n;]{1,2000})/gm;

/** `code` has no comments, and keeps its short strings. */
export function importsIn(code: string, language: "node" | "python"): Imported[] {
  if (language === "node") {
    return [...code.matchAll(JAVASCRIPT_IMPORT)].flatMap(([, name, list = "", module = "", member = ""]) => [
      ...(name ? [{ name, module, member }] : []),
      ...namesIn(list, module),
    ]);
  }
  return [...code.matchAll(PYTHON_IMPORT)].flatMap(([, from, list = ""]) => {
    if (from) return list.trim() === "*" ? { name: "*", module: from, member: "*" } : namesIn(list, from);
    return list.split(",").flatMap((part) => {
      const [, module, alias] = /^\s*([\w.]+)(?:\s+as\s+(\w+))?/.exec(part) ?? [];
      return module ? { name: alias ?? module.replace(/\..*/, ""), module, member: "" } : [];
    });
  });
}

/** Whether a string is a name or a path, and not prose. */
export const isOneWord = (literal: string): boolean => literal.length < 300 && !/\s/.test(literal);

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
