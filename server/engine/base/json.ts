import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import { orElse, Refusal } from "./errors";
import { LIMITS } from "./limits";
import { clip } from "./text";

const TOO_MANY_VALUES = `more than ${LIMITS.jsonValues.toLocaleString("en")} values in one JSON document`;

/** Visits each bracket, comma and colon outside strings, with the depth of the array or object that it belongs to. */
function eachMark(text: string, onMark: (mark: string, offset: number, depth: number) => void): void {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (inString) {
      if (character === "\\") at++;
      else if (character === '"' || character === "\n") inString = false;
    } else if (character === '"') inString = true;
    else if (character === "[" || character === "{") onMark(character, at, ++depth);
    else if (character === "," || character === ":") onMark(character, at, depth);
    else if (depth > 0 && (character === "]" || character === "}")) onMark(character, at, depth--);
  }
}

/** Refuses JSON that would exhaust a parser's stack or the memory. */
export function refuseOversizedJson(text: string, refuse: (cause: string, offset: number) => never): void {
  let values = 0;
  eachMark(text, (mark, offset, depth) => {
    if (depth > LIMITS.jsonDepth) refuse(`nested more than ${LIMITS.jsonDepth} levels deep`, offset);
    if (",[{".includes(mark) && ++values > LIMITS.jsonValues) refuse(TOO_MANY_VALUES, offset);
  });
}

export interface Member {
  value: unknown;
  line: number;
  /** Its name, in an object. */
  key?: string;
}

/** A member that is not parsed yet. */
export interface Piece extends Omit<Member, "value"> {
  content: string;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Gives the line of each offset that it is asked for. Offsets must not decrease, so the text is read once. */
function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let at = 0;
  return (offset) => {
    for (; at < offset; at++) {
      if (text[at] === "\n" || (text[at] === "\r" && text[at + 1] !== "\n")) line++;
    }
    return line;
  };
}

export function lineAt(text: string, offset: number): number {
  return lineCounter(text)(offset);
}

/** The text of each member of an array or object, valid or not, so that each can be parsed or refused alone. */
export function piecesOf(text: string, firstLine = 1): Piece[] {
  const pieces: Piece[] = [];
  const lineOf = lineCounter(text);
  const isObjectText = text.trimStart().startsWith("{");
  let key: string | undefined;
  let start = 0;
  const cutAt = (end: number): void => {
    const content = text.slice(start, end).trimStart();
    if (content !== "") pieces.push({ content, line: firstLine - 1 + lineOf(end - content.length), key });
    if (pieces.length > LIMITS.jsonValues) throw new Refusal("bad_input", TOO_MANY_VALUES);
  };
  eachMark(text, (mark, offset, depth) => {
    if (depth !== 1 || (mark === ":" && !isObjectText)) return;
    if (mark === ":") key = JSON.parse(text.slice(start, offset));
    else cutAt(offset);
    start = offset + 1;
  });
  cutAt(text.length);
  return pieces;
}

/** The members of a valid JSON array or object. Read from the text, so that lines are known and no key is lost. */
export function membersOf(text: string): Member[] {
  return piecesOf(text).map(({ content, line, key }) => ({ value: JSON.parse(content), line, key }));
}

const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidCommentToken: "it allows no comments",
  PropertyNameExpected: "a property name in double quotes is expected",
  ValueExpected: "a value is expected",
  ColonExpected: "a colon is expected",
  CommaExpected: "a comma is expected",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  EndOfFileExpected: "text follows the end of the value",
  UnexpectedEndOfString: "a string is not closed, or holds a raw line break",
  InvalidCharacter: "a string holds a raw tab or control character",
  InvalidEscapeCharacter: "a string holds a backslash that escapes nothing",
};

/** The text with its valid escapes blanked, a piece at a time: the error finder spends memory on each that it meets. */
function withoutEscapes(text: string): string {
  const blank = (piece: string): string =>
    piece.replace(/\\["\\/bfnrt]/g, "__").replace(/\\u[0-9a-fA-F]{4}/g, "______");
  return text.replace(/(?:[^\\]|\\.){1,1000}/gs, blank);
}

function causeAt(text: string, offset: number, code: ParseErrorCode): string {
  const found = clip(text.slice(offset, offset + 40).split(/[\r\n]/, 1)[0] ?? "", 20);
  const isTrailingComma = /^[\]}]/.test(found) && text.slice(0, offset).trimEnd().endsWith(",");
  if (isTrailingComma) return `a comma comes before the closing ${found[0]}`;
  if (found.startsWith("```")) return "remove the Markdown fence around it";
  return CAUSES[printParseErrorCode(code)] ?? `unexpected text ${JSON.stringify(found)}`;
}

/** JSON.parse, but an error names its line and cause, which Node 20's own message often doesn't. */
export function parseJson(text: string, firstLine = 1): unknown {
  refuseOversizedJson(text, (cause, offset) => {
    throw new Refusal("bad_input", `line ${firstLine + lineAt(text, offset) - 1}: ${cause}`);
  });
  try {
    return JSON.parse(text);
  } catch {
    const refuse = (line: number, cause: string): never => {
      throw new Refusal("bad_input", `line ${firstLine + line}: not valid JSON (${cause})`);
    };
    visit(
      withoutEscapes(text),
      { onError: (code, offset, _length, line) => refuse(line, causeAt(text, offset, code)) },
      { disallowComments: true },
    );
    return refuse(0, "unexpected text");
  }
}

/** Undefined for what is not JSON. */
export function jsonIfAny(text: Buffer | string | null): unknown {
  return orElse(() => JSON.parse(text?.toString() ?? ""), undefined);
}

// Lazy, so that a file of millions of lines is refused at its first bad one.
export function* filledLines(text: string): Generator<Piece> {
  const lineOf = lineCounter(text);
  for (const match of text.matchAll(/\S[^\r\n]*/g)) yield { content: match[0].trimEnd(), line: lineOf(match.index) };
}

/** Tells JSON Lines from one JSON document by the first two lines that hold anything. */
export function isJsonLines(first: string, second: string): boolean {
  const firstIsWhole = first.endsWith("}") && !/^[,}]/.test(second);
  return first.startsWith("{") && (second.startsWith("{") || firstIsWhole);
}
