import { eq } from "drizzle-orm";
import { settings } from "../../../db/schema";
import { audit, type Context } from "../context";
import type { Setting } from "../rules/storage";

export function readSetting<Value>({ db }: Pick<Context, "db">, { name, initial }: Setting<Value>): Value {
  const stored = db.select().from(settings).where(eq(settings.name, name)).get();
  return stored ? (stored.value as Value) : initial;
}

export function writeSetting<Value>(context: Context, { name }: Setting<Value>, value: Value): void {
  context.db
    .insert(settings)
    .values({ name, value })
    .onConflictDoUpdate({ target: settings.name, set: { value } })
    .run();
  audit(context, "setting.change", name, { value });
}
