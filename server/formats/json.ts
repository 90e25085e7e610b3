import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import { Refusal } from "../domain/errors";
import { LIMITS } from "../domain/limits";
import { clip } from "../domain/text";

export interface Member {
  value: unknown;
  line: number;
  /** Its name, in an object. */
  key?: string;
}

/** Gives the line of each offset that it is asked for. Offsets must not decrease, so the text is read once. */
export function lineCounter(text: string): (offset: number) => number {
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
function refuseOversized(text: string, firstLine: number): void {
  let values = 0;
  const refuse = (offset: number, cause: string): never => {
    throw new Refusal("bad_input", `line ${firstLine + lineAt(text, offset) - 1}: ${cause}`);
  };
  eachMark(text, (mark, offset, depth) => {
    if (depth > LIMITS.jsonDepth) refuse(offset, `nested more than ${LIMITS.jsonDepth} levels deep`);
    if (",[{".includes(mark) && ++values > LIMITS.jsonValues) {
      refuse(offset, `more than ${LIMITS.jsonValues.toLocaleString("en")} values in one JSON document`);
    }
  });
}

/** The members of a valid JSON array or object. Read from the text, so that lines are known and no key is lost. */
export function membersOf(text: string): Member[] {
  const members: Member[] = [];
  const lineOf = lineCounter(text);
  let key: string | undefined;
  let start = 0;
  eachMark(text, (mark, offset, depth) => {
    if (depth !== 1) return;
    const piece = text.slice(start, offset).trimStart();
    start = offset + 1;
    if (mark === ":") key = JSON.parse(piece);
    else if (piece !== "") members.push({ value: JSON.parse(piece), line: lineOf(offset - piece.length), key });
  });
  return members;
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
  refuseOversized(text, firstLine);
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
