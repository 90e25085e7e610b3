import { filledLines, isJsonLines, type Piece, parseJson, piecesOf } from "../../../engine/base";
import { readIssue } from "./agentbug-smith";
import { fieldName, refuse } from "./fields";
import type { Item } from "./items";
import { isKeyedById, type Reader } from "./recognise";

const readCrawled: Reader = (issue) => readIssue(issue, "agentbug_smith_crawl");

function* itemsOf(file: string, pieces: readonly Piece[], reader?: Reader): Generator<Item> {
  for (const [index, { content, line }] of pieces.entries()) {
    const sharesLine = pieces[index - 1]?.line === line || pieces[index + 1]?.line === line;
    const where = `${file}, line ${line}${sharesLine ? `, item ${index + 1}` : ""}`;
    yield { where, value: () => parseJson(content, line), reader };
  }
}

function* arrayItems(file: string, { content, line }: Piece, reader?: Reader): Generator<Item> {
  yield* itemsOf(file, piecesOf(content, line), reader);
  if (!content.trimEnd().endsWith("]")) refuse("its array doesn't end with a closing ], so it may have been cut short");
}

/** A crawl's array of issues. It is found before any parsing, so that a bad issue rejects only itself. */
function crawledIssues(text: string): Piece | undefined {
  try {
    const members = new Map(piecesOf(text).map((piece) => [fieldName(piece.key ?? ""), piece]));
    const issues = members.get("issues");
    return members.has("repo") && issues?.content.startsWith("[") ? issues : undefined;
  } catch {
    // Parsing the whole text names the fault.
    return undefined;
  }
}

function* documentItems(file: string, text: string): Generator<Item> {
  const issues = crawledIssues(text);
  if (issues) return yield* arrayItems(file, issues, readCrawled);
  const whole = parseJson(text);
  yield* isKeyedById(whole) ? itemsOf(file, piecesOf(text)) : [{ where: file, value: () => whole }];
}

/** The items of JSON Lines, an array, an object keyed by id, a crawl or one record alone. */
export function* jsonItems(file: string, text: string): Generator<Item> {
  const [first, second] = filledLines(text);
  if (!first) return refuse("it is empty");
  if (/^(diff --git|--- |From [0-9a-f]{40} )/.test(first.content)) {
    return refuse("it looks like a patch, not an issue or an instance");
  }
  if (first.content.startsWith("[")) return yield* arrayItems(file, { content: text, line: 1 });

  // The first line may be the bad one.
  const secondIsWhole = second?.content.startsWith("{") && second.content.endsWith("}");
  if (!second || !(secondIsWhole || isJsonLines(first.content, second.content)))
    return yield* documentItems(file, text);
  for (const { content, line } of filledLines(text)) {
    yield { where: `${file}, line ${line}`, value: () => parseJson(content, line) };
  }
}
