import { and, eq, not } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { submissions } from "../../../db/schema";
import { announce, type Context } from "../../platform";
import { fileSheetIfComplete } from "../boards/score-sheets";
import { IS_HIDDEN } from "../entries/visibility";
import { getSubmission } from "./read";

/** Call it in each transaction that may give a submission its last result. */
export function finishIfComplete(context: Context, submissionId: number): void {
  if (fileSheetIfComplete(context, submissionId)) announceGrading(context, submissionId);
}

/** A private or withdrawn entry is not announced at all. */
export function announceGrading(context: Context, id: number): void {
  announce(context, "grading.finished", () => {
    const isPublic = and(eq(submissions.id, id), not(IS_HIDDEN));
    if (!hasRow(context.db, submissions, isPublic)) return null;
    const { name, release, split, control, carried_from, resolved, total } = getSubmission(context, id);
    return { submission_id: id, name, release, split, control, carried: carried_from !== null, resolved, total };
  });
}
