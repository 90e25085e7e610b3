import { clip, firstLine } from "../../base/text";
import { hunksOf, signedLines } from "../../patch/hunks";
import { filesOf } from "../../patch/parse";
import type { TestFailure } from "../../task/test-results";
import { ABOUT_DATA, factsOf, IMPORT_ERROR, mentions, missingName, quotedLine, sharedType } from "./issue-facts";

export const ASSERTION = /^(AssertionError|Failed)\b/;
/** The type that a runner gives to what a compiler says. */
export const COMPILE_ERROR = "CompileError";

const UNKNOWN_NAME =
  /(?:has no attribute|unexpected keyword argument|^NameError: name) '(\w+)'|^(?:Type|Reference)Error: .*?\b(\w+) is not (?:a function|a constructor|defined)$/;
const MISSING_FILE = /no such file or directory[^']{0,20}'(?:[^']*\/)?([^'/]+)'/i;

type Breakage = "a compile error" | "an import error" | "a syntax error" | "an error while loading";

/** Failures that show that the test could not run as written, rather than that the code misbehaves. */
export function breakageOf({ message, whileLoading }: TestFailure): Breakage | null {
  if (whileLoading && message.startsWith(`${COMPILE_ERROR}: `)) return "a compile error";
  const errors = message.split("\n").filter((line) => /^[\w.]*(Error|Exception)\b/.test(line) && !ASSERTION.test(line));
  if (errors.some((line) => IMPORT_ERROR.test(line))) return "an import error";
  if (errors.some((line) => /^(Syntax|Indentation|Tab)Error\b/.test(line) && !ABOUT_DATA.test(line))) {
    return "a syntax error";
  }
  return whileLoading ? "an error while loading" : null;
}

export function isDescribed(issue: string, { message }: TestFailure, breakage: Breakage): boolean {
  const { saysSyntaxFails, saysImportFails, missingNames } = factsOf(issue);
  const isQuoted = (): boolean => Boolean(quotedLine(issue, message) ?? sharedType(issue, message));
  if (breakage === "a compile error") return quotedLine(issue, message) !== undefined;
  if (breakage === "an error while loading") return isQuoted();
  if (breakage === "a syntax error") return saysSyntaxFails;
  if (!saysImportFails) return false;
  const name = missingName(message);
  if (!name) return isQuoted();
  // An issue's sample code imports many things. Where it quotes the error, only the name in that counts.
  return missingNames.length > 0 ? missingNames.includes(name) : mentions(issue, name);
}

/** A name or file that the test found missing, that only the fix brings, and that the issue never asks for. */
export function nameOfTheFix({ message }: TestFailure, issue: string, goldPatch: string): string | undefined {
  const headline = clip(firstLine(message), 500);
  const file = MISSING_FILE.exec(headline)?.[1];
  const name = file ?? UNKNOWN_NAME.exec(headline)?.slice(1).find(Boolean);
  if (!name || ASSERTION.test(headline) || mentions(issue, name)) return undefined;

  const diffs = filesOf(goldPatch);
  if (file)
    return diffs.some(({ status, path }) => status === "added" && `/${path}`.endsWith(`/${file}`)) ? file : undefined;
  const hasIt = (line: string): boolean => line.includes(name) && mentions(line, name);
  const isAdded = diffs.some((diff) => signedLines(diff, "+").some(hasIt));
  // A header names the file, and a hunk's first line the function, as they were before.
  const oldLines = diffs.flatMap((diff) => [
    diff.header,
    ...Array.from(hunksOf(diff), ({ header }) => header),
    ...signedLines(diff, "-", " "),
  ]);
  return isAdded && !oldLines.some(hasIt) ? name : undefined;
}
