import { count, eq, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import { orNotFound } from "../server/engine/base";
import type { Database } from "./open";
import { evaluations, predictions } from "./schema";

export function hasRow(db: Database, table: SQLiteTable, condition?: SQL): boolean {
  return db.select({ one: sql`1` }).from(table).where(condition).limit(1).get() !== undefined;
}

export function countRows(db: Database, table: SQLiteTable, condition?: SQL): number {
  return db.select({ rows: count() }).from(table).where(condition).get()?.rows ?? 0;
}

/** Makes a function that gives a row by its id, and refuses an id that has none. */
export function finderOf<Table extends SQLiteTable & { id: SQLiteColumn }>(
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
