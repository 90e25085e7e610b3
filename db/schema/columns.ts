import { type AnySQLiteColumn, integer, text } from "drizzle-orm/sqlite-core";

export const serialId = () => integer().primaryKey({ autoIncrement: true });

export const createdAt = () =>
  text()
    .notNull()
    .$defaultFn(() => new Date().toISOString());

export const json = <Value>() => text({ mode: "json" }).$type<Value>();

/** A foreign key that every row has. */
export const integerKeyTo = (target: () => AnySQLiteColumn) => integer().notNull().references(target);
export const textKeyTo = (target: () => AnySQLiteColumn) => text().notNull().references(target);
