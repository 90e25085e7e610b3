import Sqlite from "better-sqlite3";
import { is } from "drizzle-orm";
import { getTableConfig, SQLiteTable } from "drizzle-orm/sqlite-core";
import { messageOf, plural } from "../server/engine/base";
import { versionOf } from "./open";
import * as schema from "./schema";

export type Values = Record<string, unknown>;

export interface StoredRow {
  table: string;
  /** The columns of its table's primary key. */
  key: readonly string[];
  /** The columns that hold JSON. */
  json: ReadonlySet<string>;
  values: Values;
}

/** Reads a database as it is at one moment, whatever is written meanwhile. It neither migrates nor changes it. */
export async function withSnapshot<Result>(
  file: string,
  use: (snapshot: Sqlite.Database) => Promise<Result>,
): Promise<Result> {
  const snapshot = new Sqlite(file, { readonly: true });
  try {
    snapshot.exec("begin");
    // The moment is that of the first read.
    versionOf(snapshot);
    return await use(snapshot);
  } finally {
    snapshot.close();
  }
}

function jsonColumnsOf(name: string): Set<string> {
  const tables = Object.values<unknown>(schema).flatMap((each) => (is(each, SQLiteTable) ? getTableConfig(each) : []));
  const columns = tables.find((table) => table.name === name)?.columns ?? [];
  return new Set(columns.filter(({ dataType }) => dataType === "json").map((column) => column.name));
}

/** The database itself names the tables, so none can be forgotten. The search index holds no text of its own. */
export function* everyRow(snapshot: Sqlite.Database): Generator<StoredRow> {
  const names = (query: string, ...values: string[]): string[] =>
    snapshot
      .prepare<string[], string>(query)
      .pluck()
      .all(...values);
  for (const table of names("select name from pragma_table_list where schema = 'main' and type = 'table' order by 1")) {
    if (table.startsWith("sqlite_")) continue;
    const key = names("select name from pragma_table_info(?) where pk > 0 order by pk", table);
    const json = jsonColumnsOf(table);
    for (const values of snapshot.prepare<[], Values>(`select * from "${table}"`).iterate()) {
      yield { table, key, json, values };
    }
  }
}

interface Part {
  type: string;
  name: string;
  tbl_name: string;
  sql: string;
}

const partsOf = (sqlite: Sqlite.Database): Part[] =>
  sqlite.prepare<[], Part>("select type, name, tbl_name, sql from sqlite_schema where sql is not null").all();

/** What SQLite finds wrong with its own file. */
export function findCorruption(sqlite: Sqlite.Database): string[] {
  try {
    const findings = sqlite.prepare<[], string>("pragma integrity_check(20)").pluck().all();
    return findings.filter((finding) => finding !== "ok");
  } catch (error) {
    return [messageOf(error)];
  }
}

export function findBrokenKeys(sqlite: Sqlite.Database): string[] {
  return sqlite
    .prepare<[], { table: string; parent: string; rows: number; first: number }>(
      `select "table", parent, count(*) as rows, min(rowid) as first from pragma_foreign_key_check group by 1, 2`,
    )
    .all()
    .map(
      ({ table, parent, rows, first }) =>
        `${table} has ${plural(rows, "row")} whose row in ${parent} is missing, the first at rowid ${first}.`,
    );
}

/** Compares it with an empty database that has had the same migrations, so no trigger has to be listed. */
export function findSchemaChanges(sqlite: Sqlite.Database, migrations: readonly string[]): string[] {
  const pristine = new Sqlite(":memory:");
  for (const migration of migrations.slice(0, versionOf(sqlite))) pristine.exec(migration);
  const expected = partsOf(pristine);
  pristine.close();

  const found = new Map(partsOf(sqlite).map((part) => [part.name, part.sql]));
  return expected.flatMap(({ type, name, tbl_name, sql }) => {
    // SQLite itself rewrites the text of a table that is altered, and not alike in all its versions.
    if (type === "trigger" ? found.get(name) === sql : found.has(name)) return [];
    const purpose = sql.includes("is append-only") ? `, which keeps ${tbl_name} append-only,` : "";
    return `The ${type} ${name}${purpose} ${found.has(name) ? "has been changed" : "is missing"}.`;
  });
}
