import { eq } from "drizzle-orm";
import { candidates, reports } from "../../../db/schema";
import { type Context, unknownId } from "../../platform";
import type { Report } from "../rules/report";

export type ReportRow = typeof reports.$inferSelect;

/** A candidate that was merged answers with the one that took its place, so its old id and links still work. */
export function findReportRow(context: Context, candidateId: string): ReportRow {
  const row = context.db.select().from(reports).where(eq(reports.candidate_id, candidateId)).get();
  if (!row) throw unknownId(context, "candidate", candidateId);
  return row.merged_into ? findReportRow(context, row.merged_into) : row;
}

export function readReport({ blobs }: Context, { report_blob }: { report_blob: string }): Report {
  return JSON.parse(blobs.readText(report_blob));
}

export type Candidate = typeof candidates.$inferSelect;

export function findCandidate(context: Context, id: string): Candidate {
  const candidate = context.db.select().from(candidates).where(eq(candidates.id, id)).get();
  if (!candidate) throw unknownId(context, "candidate", id);
  return candidate;
}
