import { parquetMetadata, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import {
  decodeUtf8,
  filledLines,
  isJsonLines,
  LIMITS,
  messageOf,
  type Piece,
  parseJson,
  piecesOf,
} from "../../../engine/base";
import { readIssue } from "./agentbug-smith";
import { fieldName, refuse } from "./fields";
import { containerOf, refuseOverUnpackedLimit } from "./files";
import { type Item, isKeyedById, type Reader, TOO_MANY_RECORDS } from "./items";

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

async function orDamaged<Result>(read: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    return refuse(`it is not a readable Parquet file (${messageOf(error)})`);
  }
}

function ownBuffer({ buffer, byteOffset, byteLength }: Uint8Array): ArrayBuffer {
  return (byteLength === buffer.byteLength ? buffer : buffer.slice(byteOffset, byteOffset + byteLength)) as ArrayBuffer;
}

/** The rows of a Parquet file, decoded one row group at a time. */
export async function* parquetItems(name: string, bytes: Uint8Array): AsyncGenerator<Item> {
  const file = ownBuffer(bytes);
  const metadata = await orDamaged(() => parquetMetadata(file));
  const total = (of: "num_rows" | "total_byte_size"): number =>
    metadata.row_groups.reduce((sum, group) => sum + Math.abs(Number(group[of])), 0);
  if (total("num_rows") > LIMITS.importRecords) refuse(TOO_MANY_RECORDS);
  refuseOverUnpackedLimit(total("total_byte_size"));

  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    const rows = await orDamaged(() => parquetReadObjects({ file, metadata, compressors, rowStart, rowEnd }));
    for (const [index, row] of rows.entries())
      yield { where: `${name}, row ${rowStart + index + 1}`, value: () => row };
    rowStart = rowEnd;
  }
}

/** The rows of a release that was downloaded as JSONL or Parquet. */
export function releaseItems(name: string, bytes: Uint8Array): AsyncIterable<Item> | Iterable<Item> {
  const container = containerOf(bytes);
  if (container === "parquet") return parquetItems(name, bytes);
  if (container !== "text") refuse("it is an archive. Give the release's JSONL or Parquet file");
  return jsonItems(name, decodeUtf8(bytes, "it"));
}
