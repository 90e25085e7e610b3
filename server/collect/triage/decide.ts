import { randomUUID } from "node:crypto";
import { and, eq, lt } from "drizzle-orm";
import { z } from "zod";
import { finderOf, newestRow } from "../../../db/rows";
import { candidates, triageDecisions } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import { componentSchema } from "../../engine/task";
import { atomically, audit, authorise, BATCH, type Context, cancelJob, newestJobIn } from "../../platform";
import { isOpen } from "../../platform/rules";
import { findCandidate, findReportRow, type ReportRow, recordDecision } from "../reports/store";
import { awaitsKeeping, MOST_IN_TRIAGE, triageDecisionSchema } from "../rules/triage";
import type { ActionView } from "../views/triage";

export const decideSchema = z
  .object({
    ids: z.array(z.string()).min(1).max(MOST_IN_TRIAGE),
    decision: triageDecisionSchema.optional(),
    component: componentSchema.optional().describe("Relabels them"),
  })
  .refine(({ decision, component }) => decision ?? component, "give a decision, a component or both");

type Held = Pick<typeof triageDecisions.$inferSelect, "decision" | "component">;

const UNDECIDED: Held = { decision: null, component: null };

const findDecision = finderOf(triageDecisions, "decision");

const heldOf = (context: Context, { triage_id }: ReportRow): Held =>
  triage_id === null ? UNDECIDED : findDecision(context, triage_id);

/** Keeping starts its reproduction, and taking that back stops it. Evidence that it has already given stays. */
function followDecision(context: Context, id: string, before: Held, after: Held): void {
  const { origin, wanted } = findCandidate(context, id);
  if (!awaitsKeeping(origin) || before.decision === after.decision) return;
  if (after.decision === "keep") return void (wanted || context.later.reproduceCandidate(context, id));
  const job = newestJobIn(context, BATCH.candidate(id));
  if (job && isOpen(job.state)) cancelJob(context, job.id);
  context.db.update(candidates).set({ wanted: false, dismissed: false }).where(eq(candidates.id, id)).run();
}

function hold(context: Context, row: ReportRow, action_id: string, { decision, component }: Held): void {
  const { db, actor } = context;
  const before = heldOf(context, row);
  recordDecision(db, row, { action_id, decision, component, curator: actor });
  followDecision(context, row.candidate_id, before, { decision, component });
}

/** Keeps, drops or relabels all of them, or none. */
export function decide(context: Context, { ids, decision, component }: z.infer<typeof decideSchema>): ActionView {
  authorise(context, "curator");
  return atomically(context, () => {
    const action_id = randomUUID();
    const rows = new Map(ids.map((id) => findReportRow(context, id)).map((row) => [row.candidate_id, row]));
    for (const row of rows.values()) {
      const held = heldOf(context, row);
      hold(context, row, action_id, { decision: decision ?? held.decision, component: component ?? held.component });
    }
    audit(context, "triage.decide", action_id, { ids: [...rows.keys()], decision, component });
    return { action_id, ids: [...rows.keys()] };
  });
}

/** Puts back what was held before an action, unless something else has been decided since. */
export function undo(context: Context, actionId: string): ActionView {
  authorise(context, "curator");
  const { db } = context;
  return atomically(context, () => {
    const made = db.select().from(triageDecisions).where(eq(triageDecisions.action_id, actionId)).all();
    if (made.length === 0) throw new Refusal("not_found", `There is no decision ${actionId}.`);
    const action_id = randomUUID();
    for (const { id, candidate_id, decision, component } of made) {
      const row = findReportRow(context, candidate_id);
      // One that has since been merged into another has no decision of its own to take back.
      if (row.candidate_id !== candidate_id) continue;
      const held = heldOf(context, row);
      if (held.decision !== decision || held.component !== component) {
        throw new Refusal("conflict", `${candidate_id} has been decided again since, so nothing was undone.`);
      }
      const isEarlier = and(eq(triageDecisions.candidate_id, candidate_id), lt(triageDecisions.id, id));
      const earlier = newestRow(db, triageDecisions, isEarlier);
      hold(context, row, action_id, earlier ?? UNDECIDED);
    }
    audit(context, "triage.undo", actionId);
    return { action_id, ids: made.map(({ candidate_id }) => candidate_id) };
  });
}
