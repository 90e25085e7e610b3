import { parquetMetadata, parquetReadObjects } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { decodeUtf8, LIMITS, megabytes, messageOf } from "../../../engine/base";
import { containerOf } from "./container";
import { refuse } from "./fields";
import { type Item, TOO_MANY_RECORDS } from "./items";
import { jsonItems } from "./json-items";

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
  if (total("total_byte_size") > LIMITS.importUnpackedBytes) {
    refuse(`it unpacks to over ${megabytes(LIMITS.importUnpackedBytes)}`);
  }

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
