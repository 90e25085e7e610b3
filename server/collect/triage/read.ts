import { desc, eq, inArray, or } from "drizzle-orm";
import { imports, judgments, reports, triageDecisions } from "../../../db/schema";
import { authorise, type Context, newestJobOn, viewJob } from "../../platform";
import { findReportRow, readReport } from "../reports/read";
import { type TriageView, triageView } from "../views/triage";
import { getTriageItem } from "./queue";

/** A candidate with all that a curator needs to decide on it. */
export function getTriage(context: Context, candidateId: string): TriageView {
  authorise(context, "curator");
  const { db } = context;
  const row = findReportRow(context, candidateId);
  const id = row.candidate_id;
  const absorbed = db.select({ id: reports.candidate_id }).from(reports).where(eq(reports.merged_into, id));
  const judgeJob = newestJobOn(context, "judge", id);
  const traceJob = newestJobOn(context, "trace", id);
  return triageView.parse({
    ...getTriageItem(context, id),
    candidate: context.later.getCandidate(context, id),
    report: readReport(context, row),
    judgments: db.select().from(judgments).where(eq(judgments.candidate_id, id)).orderBy(desc(judgments.id)).all(),
    judge_job: judgeJob && viewJob(context, judgeJob),
    trace_job: traceJob && viewJob(context, traceJob),
    decisions: db
      .select()
      .from(triageDecisions)
      .where(or(eq(triageDecisions.candidate_id, id), inArray(triageDecisions.candidate_id, absorbed)))
      .orderBy(desc(triageDecisions.id))
      .all(),
    imports: db
      .select()
      .from(imports)
      .where(or(eq(imports.candidate_id, id), inArray(imports.candidate_id, absorbed)))
      .orderBy(imports.created_at)
      .all(),
  });
}
