import { desc, eq } from "drizzle-orm";
import { finderOf } from "../../../db/rows";
import { guardReports, guards } from "../../../db/schema";
import { authorise, type Context, newestJobOn, viewJob } from "../../platform";
import { isActive } from "../../platform/rules";
import { countResults, describeGuard, guardOutcome, guardPasses, guardResultSchema } from "../rules/guard/result";
import { type GuardSummary, type GuardView, guardSummary } from "../views/health";

export type Guard = typeof guards.$inferSelect;

const LISTED = 50;
const ORDER = guardResultSchema.shape.state.options;

export const findGuard = finderOf(guards, "guard");

function viewGuard(context: Context, { bugs_blob: _bugs, ...guard }: Guard): GuardView {
  const report = context.db.select().from(guardReports).where(eq(guardReports.guard_id, guard.id)).get();
  const job = newestJobOn(context, "guard", guard.id);
  const results = report?.results.toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state)) ?? [];
  const view = {
    ...guard,
    commit: report?.commit ?? null,
    counts: countResults(results),
    results,
    job: job && viewJob(context, job),
  };
  if (report) {
    const passed = guardPasses(results, guard.strict);
    return { ...view, state: guardOutcome(results), passed, reason: describeGuard(results) };
  }
  if (job && isActive(job.state))
    return { ...view, state: job.state, passed: null, reason: job.step ?? "Waiting its turn" };
  return { ...view, state: "could_not_run", passed: false, reason: job?.error ?? "It was never queued." };
}

export function getGuard(context: Context, id: number): GuardView {
  authorise(context, "curator");
  return viewGuard(context, findGuard(context, id));
}

/** The latest, newest first. */
export function listGuards(context: Context): GuardSummary[] {
  authorise(context, "curator");
  const latest = context.db.select().from(guards).orderBy(desc(guards.id)).limit(LISTED).all();
  return latest.map((guard) => guardSummary.parse(viewGuard(context, guard)));
}
