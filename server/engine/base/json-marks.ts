import { LIMITS } from "./limits";

export const TOO_MANY_VALUES = `more than ${LIMITS.jsonValues.toLocaleString("en")} values in one JSON document`;

/** Visits each bracket, comma and colon outside strings, with the depth of the array or object that it belongs to. */
export function eachMark(text: string, onMark: (mark: string, offset: number, depth: number) => void): void {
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
