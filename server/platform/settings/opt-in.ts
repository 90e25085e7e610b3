import { atomically, authorise, type Context } from "../context";
import { retryStuckJobs } from "../jobs/retry";
import type { Setting } from "../rules/storage";
import { readSetting, writeSetting } from "./stored-settings";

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
