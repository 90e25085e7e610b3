import { integer, text } from "drizzle-orm/sqlite-core";

export const serialId = () => integer().primaryKey({ autoIncrement: true });

export const createdAt = () =>
  text()
    .notNull()
    .$defaultFn(() => new Date().toISOString());

export const json = <Value>() => text({ mode: "json" }).$type<Value>();
