import { printParseErrorCode, visit } from "jsonc-parser";
import { Refusal } from "../domain/errors";

const MAX_DEPTH = 200;

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/** Refuses nesting that would exhaust the stack of a recursive parser. */
export function refuseDeepNesting(text: string): void {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (inString) {
      if (character === "\\") at++;
      else if (character === '"' || character === "\n") inString = false;
    } else if (character === '"') inString = true;
    else if (character === "]" || character === "}") depth = Math.max(0, depth - 1);
    else if ((character === "[" || character === "{") && ++depth > MAX_DEPTH) {
      throw new Refusal("bad_input", `line ${lineAt(text, at)}: nested more than ${MAX_DEPTH} levels deep`);
    }
  }
}

const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: "unexpected text",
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

/** JSON.parse, but an error names its line and cause, which Node 20's own message often doesn't. */
export function parseJson(text: string, firstLine = 1): unknown {
  try {
    return JSON.parse(text);
  } catch {
    refuseDeepNesting(text);
    const refuse = (line: number, cause = "unexpected text"): never => {
      throw new Refusal("bad_input", `line ${firstLine + line}: not valid JSON (${cause})`);
    };
    visit(
      text,
      { onError: (code, _offset, _length, line) => refuse(line, CAUSES[printParseErrorCode(code)]) },
      { disallowComments: true },
    );
    return refuse(0);
  }
}
