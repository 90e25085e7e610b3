import Sqlite from "better-sqlite3";
import { count, desc, eq, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import { memoised, orNotFound, wordsIn } from "../server/engine/base";
import type { Database } from "./open";
import { evaluations, predictions } from "./schema";

export function hasRow(db: Database, table: SQLiteTable, condition?: SQL): boolean {
  return db.select({ one: sql`1` }).from(table).where(condition).limit(1).get() !== undefined;
}

export function countRows(db: Database, table: SQLiteTable, condition?: SQL): number {
  return db.select({ rows: count() }).from(table).where(condition).get()?.rows ?? 0;
}

type TableWithId = SQLiteTable & { id: SQLiteColumn };

export function newestRow<Table extends TableWithId>(
  db: Database,
  table: Table,
  condition?: SQL,
): Table["$inferSelect"] | undefined {
  return db.select().from(table).where(condition).orderBy(desc(table.id)).get();
}

/** Makes a function that gives a row by its id, and refuses an id that has none. */
export function finderOf<Table extends TableWithId>(
  table: Table,
  what: string,
): (context: { db: Database }, id: number) => Table["$inferSelect"] {
  return ({ db }, id) => orNotFound(db.select().from(table).where(eq(table.id, id)).get(), `${what} ${id}`);
}

/** It joins a prediction to the evaluation that stands. */
export const IS_NEWEST_EVALUATION = sql`${evaluations.id} = (select max(id) from evaluations where prediction_id = ${predictions.id})`;

/** Each value that a column has in these rows, once, lowest first. */
export function valuesIn<Column extends SQLiteColumn>(
  db: Database,
  column: Column,
  condition?: SQL,
): Column["_"]["data"][] {
  const rows = db
    .selectDistinct({ value: column as SQLiteColumn })
    .from(column.table)
    .where(condition)
    .orderBy(column)
    .all();
  return rows.map(({ value }) => value);
}

/** For a query that a list makes for each of its rows, where building and compiling it would cost more than running it. */
export function preparedOnce<Statement>(
  build: (db: Database) => { prepare(): Statement },
): (db: Database) => Statement {
  return memoised((db: Database) => build(db).prepare(), new WeakMap());
}

/** Gives the places of the texts that hold a string, which must be in lower case and have no white space. */
export type TextSearch = (part: string) => Set<number>;

/** The index is a database of its own in memory, so backups and collection never meet it. */
export function searchOver(texts: readonly string[]): TextSearch {
  const sqlite = new Sqlite(":memory:");
  sqlite.exec("create virtual table texts using fts5(words, tokenize='trigram case_sensitive 1', detail=none)");
  // GLOB stops reading at a NUL.
  const words = texts.map((text) => wordsIn(text.replaceAll("\0", " ")).join(" "));
  sqlite.prepare("insert into texts (rowid, words) select key, value from json_each(?)").run(JSON.stringify(words));
  const find = sqlite.prepare<[string], number>("select rowid from texts where words glob ?").pluck();
  return (part) => new Set(part.includes("\0") ? [] : find.all(`*${part.replace(/[*?[]/g, "[$&]")}*`));
}
