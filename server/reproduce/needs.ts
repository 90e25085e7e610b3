import type { Context } from "../platform";

declare module "../platform" {
  interface Later {
    isRejected(context: Context, instanceId: string): boolean;
    /** Its evidence has changed, so it may be due for probing. */
    assessFairness(context: Context, instanceId: string): void;
    /** The approved version that the instance's current one replaces, unless that is approved too. */
    replacedApproval(context: Context, instanceId: string): { version: string; candidate_id: string } | undefined;
  }
}
