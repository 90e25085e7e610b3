import { eq } from "drizzle-orm";
import { candidates } from "../../../db/schema";
import type { CandidateView } from "../../collect";
import { Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context } from "../../platform";
import { getCandidate } from "./read";

/** Takes a mistyped or hopeless candidate off the lists. Its jobs and evidence stay. */
export function dismissCandidate(context: Context, id: string): CandidateView {
  authorise(context, "curator");
  return atomically(context, () => {
    const candidate = getCandidate(context, id);
    if (candidate.state !== "error" && candidate.state !== "not_reproduced") {
      throw new Refusal("conflict", `${id} is ${candidate.state}. Only a candidate that led nowhere can be dismissed.`);
    }
    context.db.update(candidates).set({ dismissed: true }).where(eq(candidates.id, id)).run();
    audit(context, "candidate.dismiss", id);
    return candidate;
  });
}
