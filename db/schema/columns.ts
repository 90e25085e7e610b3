import { type AnySQLiteColumn, integer, real, text } from "drizzle-orm/sqlite-core";

export const serialId = () => integer().primaryKey({ autoIncrement: true });

export const createdAt = () =>
  text()
    .notNull()
    .$defaultFn(() => new Date().toISOString());

export const idAndTime = () => ({ id: serialId(), created_at: createdAt() });

/** What an agent spent on one instance, as far as that is known. */
export const usage = () => ({
  cost_usd: real(),
  input_tokens: integer(),
  output_tokens: integer(),
  model_calls: integer(),
  duration_seconds: real(),
});

export const json = <Value>() => text({ mode: "json" }).$type<Value>();

/** A foreign key that every row has. */
export const integerKeyTo = (target: () => AnySQLiteColumn) => integer().notNull().references(target);
export const textKeyTo = (target: () => AnySQLiteColumn) => text().notNull().references(target);
