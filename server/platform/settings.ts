import { eq } from "drizzle-orm";
import { settings } from "../../db/schema";
import { atomically, audit, authorise, type Context } from "./context";
import { retryStuckJobs } from "./jobs/control";
import type { Setting } from "./rules/storage";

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

const ALLOW_UNISOLATED: Setting<boolean> = { name: "allow_unisolated", initial: false };

export function allowsUnisolated(context: Context): boolean {
  return readSetting(context, ALLOW_UNISOLATED);
}

/** The operator's word that, with no container engine, any code may run on this machine. Work that waited for it starts. */
export function setAllowUnisolated(context: Context, value: boolean): void {
  authorise(context, "admin");
  atomically(context, () => {
    writeSetting(context, ALLOW_UNISOLATED, value);
    if (value) retryStuckJobs(context, { cause: "needs_opt_in" });
  });
}
