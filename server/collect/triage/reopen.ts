import { randomUUID } from "node:crypto";
import { eq, inArray } from "drizzle-orm";
import { reports, triageDecisions } from "../../../db/schema";
import type { Context } from "../../platform";
import type { ReportRow } from "../reports/read";

/**
 * Puts a candidate back in the queue if curators disagreed on those that were merged into it, or found it unusable
 * before its patch arrived. A reproduction that is under way goes on.
 */
export function reopenIfInDoubt(
  { db }: Context,
  row: ReportRow,
  absorbed: readonly ReportRow[],
  gotPatch: boolean,
): void {
  const ids = [row, ...absorbed].flatMap(({ triage_id }) => triage_id ?? []);
  const held = db.select().from(triageDecisions).where(inArray(triageDecisions.id, ids)).all();
  const own = held.find(({ id }) => id === row.triage_id);
  const isDisputed = ["keep", "drop"].every((side) => held.some(({ decision }) => decision === side));
  if (!own || !(isDisputed || (gotPatch && own.decision === "unusable"))) return;
  const { id: triage_id } = db
    .insert(triageDecisions)
    .values({ action_id: randomUUID(), candidate_id: row.candidate_id, component: own.component, curator: "Bugsmith" })
    .returning({ id: triageDecisions.id })
    .get();
  db.update(reports).set({ triage_id }).where(eq(reports.id, row.id)).run();
}
