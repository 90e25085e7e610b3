import { and, desc, eq, inArray } from "drizzle-orm";
import { jobs, scoreSheets, submissions } from "../../../db/schema";
import { authorise, BATCH, type Context, derived } from "../../platform";
import { ACTIVE_STATES } from "../../platform/rules";
import { sizeOfRelease } from "../../release";
import { fileSheetIfComplete, readSheet } from "../boards/score-sheets";
import { LETTERS } from "../rules/board/board";
import type { SubmissionSummary } from "../views/grading";
import { listingOf } from "./read";

/** Nothing of a finished submission changes. */
const resolvedIn = derived({
  build: (context, id: number) => readSheet(context, id).sheet.outcomes.split(LETTERS.resolved).length - 1,
  most: 10_000,
});

export function isBeingGraded({ db }: Context, id: number): boolean {
  const isUnderWay = and(eq(jobs.batch, BATCH.submission(id)), inArray(jobs.state, ACTIVE_STATES));
  // Grading goes in order, so from the end it finds one at once.
  return db.select({ id: jobs.id }).from(jobs).where(isUnderWay).orderBy(desc(jobs.id)).limit(1).get() !== undefined;
}

/** The same submissions as `listSubmissions`, without a result for each instance. */
export function summariseSubmissions(context: Context, release?: string, onlyControls = false): SubmissionSummary[] {
  authorise(context, release ? "public" : "submitter");
  const { id, name, split, control } = submissions;
  const { condition, limit } = listingOf(context, release, onlyControls);
  return context.db
    .select({ id, name, release: submissions.release, split, control, filed: scoreSheets.submission_id })
    .from(submissions)
    .leftJoin(scoreSheets, eq(scoreSheets.submission_id, id))
    .where(condition)
    .orderBy(desc(id))
    .limit(limit)
    .all()
    .map(({ filed, ...submission }) => {
      const size = sizeOfRelease(context, submission.release);
      const known = { ...submission, total: submission.split ? size[submission.split] : size.train + size.test };
      if (!filed && isBeingGraded(context, submission.id)) return { ...known, state: "grading", resolved: null };
      return filed || fileSheetIfComplete(context, submission.id)
        ? { ...known, state: "graded", resolved: resolvedIn(context, submission.id) }
        : { ...known, state: "could_not_run", resolved: null };
    });
}
