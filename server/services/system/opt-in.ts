import { eq } from "drizzle-orm";
import { settings } from "../../../db/schema";
import { atomically, audit, type Context } from "../context";
import { retryStuckJobs } from "../jobs/retry";

export function allowsUnisolated({ db }: Context): boolean {
  return db.select().from(settings).where(eq(settings.name, "allow_unisolated")).get()?.value ?? false;
}

/** The operator's word that, with no container engine, any code may run on this machine. Work that waited for it starts. */
export function setAllowUnisolated(context: Context, value: boolean): void {
  atomically(context, () => {
    context.db
      .insert(settings)
      .values({ name: "allow_unisolated", value })
      .onConflictDoUpdate({ target: settings.name, set: { value } })
      .run();
    audit(context, "setting.change", "allow_unisolated", { value });
    if (value) retryStuckJobs(context, { cause: "needs_opt_in" });
  });
}
