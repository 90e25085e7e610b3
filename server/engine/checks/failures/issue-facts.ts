import { squeezeSpaces } from "../../base/text";
import { isStockLine } from "./stock-text";

export const IMPORT_ERROR =
  /\b(ImportError|ModuleNotFoundError|ERR_MODULE_NOT_FOUND)\b|cannot import|no module named|cannot find (module|package)|does not provide an export|named export .{1,200} not found|is not defined by "exports"|module '[^']+' has no attribute/i;
// JSON.parse and new RegExp throw a SyntaxError about data, which is ordinary misbehaviour.
export const ABOUT_DATA = /\bJSON\b|Invalid regular expression/;

const SYNTAX_ERROR = /\b(Syntax ?|Indentation|Tab)Error\b/i;
const ERROR_TYPE = /\b[A-Z][A-Za-z0-9]{1,60}(?:Error|Exception)\b/g;
const QUOTED_ERROR = new RegExp(`(${ERROR_TYPE.source})(?: \\[\\w{1,60}\\])?: ([^\`\\n]{1,300})`, "g");
// Pydantic's first line names only the model. What was wrong is indented below it, after the field if there is one.
const VALIDATION_DETAIL =
  /\bValidationError: \d{1,9} validation errors? for .{1,200}\r?\n(?:\S.{0,200}\r?\n)? {2,8}([^`\r\n[]{1,300})/g;
// Shorter messages, such as "0" or "failed", turn up in an issue by chance.
const SHORTEST_QUOTE = 12;
const MOST_QUOTES = 10;

const typesIn = (text: string): string[] => (text.match(ERROR_TYPE) ?? []).filter((type) => type !== "AssertionError");

export const withoutType = (line: string): string => line.replace(/^[\w.]+( \[\w+\])?: /, "").trim();

/** Each "Type: message" in a text. */
export function errorsIn(text: string): { type: string; message: string }[] {
  const found = Array.from(text.matchAll(QUOTED_ERROR), ([, type = "", message = ""]) => ({
    type,
    message: message.trim(),
  }));
  const details = Array.from(text.matchAll(VALIDATION_DETAIL), ([, message = ""]) => ({
    type: "ValidationError",
    message: message.trim(),
  }));
  return [...found.filter(({ type }) => type !== "AssertionError"), ...details];
}

/** The name that an import could not find: the export or attribute if there is one, else the module. */
export function missingName(message: string): string | undefined {
  const named = /(?:export named|named export|import name|no attribute) '([^']+)'/i.exec(message)?.[1];
  return named ?? /(?:named|module|package|subpath) '([^']+)'/i.exec(message)?.[1]?.split("/").at(-1);
}

export function mentions(text: string, name: string): boolean {
  return new RegExp(`(?<!\\w)${name.slice(0, 200).replace(/\W/g, "\\$&")}(?!\\w)`).test(text);
}

/** What an issue says about errors. */
interface IssueFacts {
  issue: string;
  squeezed: string;
  types: Set<string>;
  errors: { type: string; message: string }[];
  saysSyntaxFails: boolean;
  saysImportFails: boolean;
  missingNames: string[];
}

// Every failure of a verification is compared with the same issue, which can be megabytes long.
let lastRead: IssueFacts | undefined;

export function factsOf(issue: string): IssueFacts {
  if (lastRead?.issue === issue) return lastRead;
  const lines = issue.split("\n");
  const syntaxLines = lines.filter((line) => SYNTAX_ERROR.test(line));
  const importLines = lines.filter((line) => IMPORT_ERROR.test(line) || /\bimport error\b/i.test(line));
  lastRead = {
    issue,
    squeezed: squeezeSpaces(issue),
    types: new Set(typesIn(issue)),
    errors: errorsIn(issue).slice(0, MOST_QUOTES * MOST_QUOTES),
    saysSyntaxFails: syntaxLines.length > 0 && !syntaxLines.some((line) => ABOUT_DATA.test(line)),
    saysImportFails: importLines.length > 0,
    missingNames: importLines.flatMap((line) => missingName(line) ?? []),
  };
  return lastRead;
}

/** A line of a failure's message, other than stock text, that the issue has too. A short one counts only together with its type. */
export function quotedLine(issue: string, message: string): string | undefined {
  const lines = message.split("\n").filter((line) => /^[\w.]+( \[\w+\])?: /.test(line));
  return lines
    .slice(0, MOST_QUOTES)
    .filter((line) => !isStockLine(line))
    .flatMap((line) => (typesIn(line).length > 0 ? [withoutType(line), line.trim()] : [withoutType(line)]))
    .find((line) => line.length >= SHORTEST_QUOTE && factsOf(issue).squeezed.includes(squeezeSpaces(line)));
}

/** The type of an error, other than an assertion, that both a failure and the issue name. */
export function sharedType(issue: string, message: string): string | undefined {
  return typesIn(message).find((type) => factsOf(issue).types.has(type));
}
