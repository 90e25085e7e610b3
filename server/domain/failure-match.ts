import { z } from "zod";
import type { TestFailure } from "./test-results";
import { clip, firstLine, squeezeSpaces } from "./text";

export const failureMatchSchema = z.object({
  verdict: z.enum(["matched", "unclear", "mismatch"]),
  reason: z.string(),
  excerpt: z.string().describe("Text of the log before the fix that shows the failure"),
});
export type FailureMatch = z.infer<typeof failureMatchSchema>;

export interface Reported {
  /** The issue's title and body. */
  issue: string;
  expectedFailure: string | null;
  goldPatch?: string;
}

const IMPORT_ERROR =
  /\b(ImportError|ModuleNotFoundError|ERR_MODULE_NOT_FOUND)\b|cannot import|no module named|cannot find (module|package)|does not provide an export|named export .{1,200} not found|is not defined by "exports"|module '[^']+' has no attribute/i;
const SYNTAX_ERROR = /\b(Syntax ?|Indentation|Tab)Error\b/i;
const ERROR_TYPE = /\b[A-Z][A-Za-z0-9]{1,60}(?:Error|Exception)\b/g;
const ASSERTION = /^(AssertionError|Failed)\b/;
const UNKNOWN_NAME =
  /(?:has no attribute|unexpected keyword argument|^NameError: name) '(\w+)'|^(?:Type|Reference)Error: .*?\b(\w+) is not (?:a function|a constructor|defined)$/;
// Shorter messages, such as "0" or "failed", turn up in an issue by chance.
const SHORTEST_QUOTE = 12;
const MOST_QUOTES = 10;
// JSON.parse and new RegExp throw a SyntaxError about data, which is ordinary misbehaviour.
const ABOUT_DATA = /\bJSON\b|Invalid regular expression/;

type Breakage = "an import error" | "a syntax error" | "an error while loading";

/** Failures that show that the test could not run as written, rather than that the code misbehaves. */
function breakageOf({ message, whileLoading }: TestFailure): Breakage | null {
  const errors = message.split("\n").filter((line) => /^[\w.]*(Error|Exception)\b/.test(line) && !ASSERTION.test(line));
  if (errors.some((line) => IMPORT_ERROR.test(line))) return "an import error";
  if (errors.some((line) => /^(Syntax|Indentation|Tab)Error\b/.test(line) && !ABOUT_DATA.test(line))) {
    return "a syntax error";
  }
  return whileLoading ? "an error while loading" : null;
}

const holds = (text: string, part: string): boolean => squeezeSpaces(text).includes(squeezeSpaces(part));
const typesIn = (text: string): string[] => (text.match(ERROR_TYPE) ?? []).filter((type) => type !== "AssertionError");
const withoutType = (line: string): string => line.replace(/^[\w.]+( \[\w+\])?: /, "").trim();

/** The name that an import could not find: the export or attribute if there is one, else the module. */
function missingName(message: string): string | undefined {
  const named = /(?:export named|named export|import name|no attribute) '([^']+)'/i.exec(message)?.[1];
  return named ?? /(?:named|module|package|subpath) '([^']+)'/i.exec(message)?.[1]?.split("/").at(-1);
}

/** What an issue says about errors. */
interface IssueFacts {
  issue: string;
  squeezed: string;
  types: Set<string>;
  saysSyntaxFails: boolean;
  saysImportFails: boolean;
  missingNames: string[];
}

// Every failure of a verification is compared with the same issue, which can be megabytes long.
let lastRead: IssueFacts | undefined;

function factsOf(issue: string): IssueFacts {
  if (lastRead?.issue === issue) return lastRead;
  const lines = issue.split("\n");
  const syntaxLines = lines.filter((line) => SYNTAX_ERROR.test(line));
  const importLines = lines.filter((line) => IMPORT_ERROR.test(line) || /\bimport error\b/i.test(line));
  lastRead = {
    issue,
    squeezed: squeezeSpaces(issue),
    types: new Set(typesIn(issue)),
    saysSyntaxFails: syntaxLines.length > 0 && !syntaxLines.some((line) => ABOUT_DATA.test(line)),
    saysImportFails: importLines.length > 0,
    missingNames: importLines.flatMap((line) => missingName(line) ?? []),
  };
  return lastRead;
}

function quotedLine(issue: string, message: string): string | undefined {
  const lines = message.split("\n").filter((line) => /^[\w.]+( \[\w+\])?: /.test(line));
  return lines
    .slice(0, MOST_QUOTES)
    .map(withoutType)
    .find((line) => line.length >= SHORTEST_QUOTE && factsOf(issue).squeezed.includes(squeezeSpaces(line)));
}

/** A line of the error, or the type of an error other than an assertion, that the issue has too. */
function quotedBy(issue: string, message: string): string | undefined {
  return quotedLine(issue, message) ?? typesIn(message).find((type) => factsOf(issue).types.has(type));
}

function mentions(issue: string, name: string): boolean {
  return new RegExp(`(?<!\\w)${name.slice(0, 200).replace(/\W/g, "\\$&")}(?!\\w)`).test(issue);
}

function isDescribed(issue: string, { message }: TestFailure, breakage: Breakage): boolean {
  const { saysSyntaxFails, saysImportFails, missingNames } = factsOf(issue);
  if (breakage === "an error while loading") return quotedBy(issue, message) !== undefined;
  if (breakage === "a syntax error") return saysSyntaxFails;
  if (!saysImportFails) return false;
  const name = missingName(message);
  if (!name) return quotedBy(issue, message) !== undefined;
  // An issue's sample code imports many things. Where it quotes the error, only the name in that counts.
  return missingNames.length > 0 ? missingNames.includes(name) : mentions(issue, name);
}

/** A name that the test found missing, that only the fix's added lines have, and that the issue never asks for. */
function nameOfTheFix(headline: string, { issue, goldPatch = "" }: Reported): string | undefined {
  const name = UNKNOWN_NAME.exec(clip(headline, 500))?.slice(1).find(Boolean);
  if (!name || mentions(issue, name)) return undefined;
  const linesWithIt = goldPatch.split("\n").filter((line) => line.includes(name) && mentions(line, name));
  return linesWithIt.length > 0 && linesWithIt.every((line) => line.startsWith("+")) ? name : undefined;
}

/** True when the test broke for a reason that the issue doesn't describe, so it says nothing about the bug. */
export function isUndescribedBreakage(failure: TestFailure, issue: string): boolean {
  const breakage = breakageOf(failure);
  return breakage !== null && !isDescribed(issue, failure, breakage);
}

/** Whether a test's failure before the fix is the one that was reported. */
export function matchFailure(failure: TestFailure, reported: Reported): FailureMatch {
  const { issue, expectedFailure } = reported;
  const headline = firstLine(failure.message);
  const seen = clip(headline, 240);
  const answer = (verdict: FailureMatch["verdict"], reason: string, excerpt?: string): FailureMatch => ({
    verdict,
    reason,
    excerpt: excerpt ?? withoutType(headline).slice(0, 120),
  });

  if (isUndescribedBreakage(failure, issue)) {
    return answer("mismatch", `It fails with ${breakageOf(failure)} that the issue doesn't describe: ${seen}`);
  }
  if (expectedFailure !== null) {
    return holds(`${failure.message}\n${failure.output}`, expectedFailure)
      ? answer("matched", `Its output holds the expected text "${expectedFailure}".`, firstLine(expectedFailure))
      : answer("mismatch", `Its output doesn't hold the expected text "${expectedFailure}". It fails with: ${seen}`);
  }

  const newName = nameOfTheFix(headline, reported);
  if (newName) {
    return answer(
      "mismatch",
      `It uses ${newName}, which only the fix introduces and the issue doesn't mention: ${seen}`,
    );
  }

  const quoted = quotedBy(issue, failure.message);
  if (quoted) return answer("matched", `The issue and the failure both say "${clip(quoted, 240)}".`, quoted);
  if (breakageOf(failure)) return answer("matched", `The issue describes this failure: ${seen}`);

  const [reportedType] = factsOf(issue).types;
  if (reportedType && !ASSERTION.test(headline) && !holds(failure.output, reportedType)) {
    return answer(
      "mismatch",
      `The issue reports ${reportedType}, but it fails with: ${seen} (if that is the bug, give it as the expected failure)`,
    );
  }
  return answer("unclear", `No expected failure was given, and the issue doesn't quote this one: ${seen}`);
}
