import { ByteWriter, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import { MEGABYTE } from "../../../engine/base";
import { COLUMNS, type Column, type Row } from "../../../platform/rules";

/** Of text in one row group, which is all that a writer or a reader holds at once. */
const GROUP_SIZE = 4 * MEGABYTE;

const text = (name: string): SchemaElement => ({
  name,
  type: "BYTE_ARRAY",
  converted_type: "UTF8",
  repetition_type: "OPTIONAL",
});

function schemaOf(name: Column): SchemaElement[] {
  if (COLUMNS[name] === "text") return [text(name)];
  return [
    { name, converted_type: "LIST", repetition_type: "OPTIONAL", num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    text("element"),
  ];
}

async function* inGroups(rows: AsyncIterable<Row>): AsyncGenerator<Row[]> {
  let group: Row[] = [];
  let size = 0;
  for await (const row of rows) {
    group.push(row);
    for (const value of Object.values(row).flat()) size += value?.length ?? 0;
    if (size < GROUP_SIZE) continue;
    yield group;
    [group, size] = [[], 0];
  }
  if (group.length > 0) yield group;
}

/** A column that a row lacks is null. */
export async function* parquetFile(columns: readonly Column[], rows: AsyncIterable<Row>): AsyncGenerator<Uint8Array> {
  const writer = new ByteWriter();
  const schema = [{ name: "root", num_children: columns.length }, ...columns.flatMap(schemaOf)];
  // Statistics would keep two values of every group in memory, and nobody searches patches by range.
  const file = new ParquetWriter({ writer, schema, statistics: false, createdBy: "bugsmith" });
  const written = (): Uint8Array => {
    const bytes = writer.getBytes().slice();
    writer.index = 0;
    return bytes;
  };
  for await (const group of inGroups(rows)) {
    const columnData = columns.map((name) => ({ name, data: group.map((row) => row[name] ?? null) }));
    await file.write({ columnData, rowGroupSize: group.length });
    yield written();
  }
  await file.finish();
  yield written();
}
