import { orElse, parseJson, Refusal } from "../base";

/** Each text that starts as a JSON object does, up to the brace that closes it, or to the end. */
function* objectTexts(text: string): Generator<string> {
  const opening = /\{\s*"/g;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    let end = found.index;
    let depth = 0;
    let isInString = false;
    do {
      const character = text[end++];
      if (character === "\\" && isInString) end++;
      else if (character === '"') isInString = !isInString;
      else if (!isInString) depth += Number(character === "{") - Number(character === "}");
    } while (depth > 0 && end < text.length);
    yield text.slice(found.index, end);
    opening.lastIndex = end;
  }
}

/**
 * The one JSON object in a reply, which a server with no structured output may wrap in thinking, prose or a fence.
 * Two that could each be the answer are refused: one of them may have been copied from the issue.
 */
export function objectIn(reply: string): unknown {
  const trimmed = reply.trim();
  const thoughtEnd = trimmed.startsWith("{") ? -1 : trimmed.indexOf("</think>");
  if (thoughtEnd < 0 && trimmed.startsWith("<think>")) throw new Refusal("bad_input", "its thinking never ends");
  const [first, ...others] = objectTexts(trimmed.slice(thoughtEnd + 1));
  if (first === undefined) throw new Refusal("bad_input", "it holds no JSON object");
  const object = parseJson(first) as object;
  const sharesKey = (text: string): boolean =>
    Object.keys(orElse(() => JSON.parse(text), {})).some((key) => Object.hasOwn(object, key));
  if (others.some(sharesKey)) throw new Refusal("bad_input", "it holds more than one JSON object");
  return object;
}
