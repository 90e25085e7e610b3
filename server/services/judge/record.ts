import { eq } from "drizzle-orm";
import { judgments, reports } from "../../../db/schema";
import { tally, type Vote } from "../../domain/judge/votes";
import type { Context } from "../context";
import { findReportRow, readReport } from "../reports/read";
import { indexForSearch } from "../reports/save";

export function recordJudgment(
  context: Context,
  candidateId: string,
  judged: { report_blob: string; prompt_version: string; model: string; votes: Vote[] },
): void {
  const { db } = context;
  const row = findReportRow(context, candidateId);
  const { id: judgment_id } = db
    .insert(judgments)
    .values({ candidate_id: row.candidate_id, ...judged, ...tally(judged.votes) })
    .returning({ id: judgments.id })
    .get();
  // Its patch may have arrived while the judge was reading.
  const judge_due = readReport(context, row).fix?.patch_blob !== readReport(context, judged).fix?.patch_blob;
  db.update(reports).set({ judgment_id, judge_due }).where(eq(reports.id, row.id)).run();
  indexForSearch(context, { ...row, judgment_id });
}
