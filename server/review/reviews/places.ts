import { z } from "zod";
import { reviewPlaces } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import type { Context } from "../../platform";

export const reviewerSchema = z
  .string()
  .trim()
  .min(1)
  .max(100)
  .optional()
  .describe("Only the operator may name another reviewer");

export function asReviewer(context: Context, name: string = context.actor): Context {
  if (name === context.actor) return context;
  if (context.caller.account_id !== null) throw new Refusal("forbidden", "You can review only in your own name.");
  // An account's name is its email in lower case, and one person must not count as two.
  return { ...context, actor: name.includes("@") ? name.toLowerCase() : name };
}

type PlaceChanges = Partial<Omit<typeof reviewPlaces.$inferSelect, "instance_id" | "reviewer">>;

export function setPlace({ db, actor }: Context, instance_id: string, changes: PlaceChanges, reviewer = actor): void {
  db.insert(reviewPlaces)
    .values({ instance_id, reviewer, ...changes })
    .onConflictDoUpdate({ target: [reviewPlaces.instance_id, reviewPlaces.reviewer], set: changes })
    .run();
}
