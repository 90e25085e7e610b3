import { and, eq, inArray, isNotNull, sql } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { candidates, minedCommits, mines } from "../../../db/schema";
import { type Context, isAmong } from "../../platform";
import { recordLead } from "../reports/record-lead";
import { findCandidate, findReportRow, readReport, saveReport } from "../reports/store";
import type { Lead } from "../rules";

/** It has a lead if it is a fix that this history had no candidate for. */
export type MinedCommit = Omit<typeof minedCommits.$inferInsert, "mine_id"> & { lead?: Lead };

/** Another clone of the repository may have been mined, under another name. */
function candidateOfCommit({ db }: Context, commit: string): string | undefined {
  const inAnyMine = inArray(minedCommits.mine_id, db.select({ id: mines.id }).from(mines));
  const isIt = and(inAnyMine, eq(minedCommits.commit, commit), isNotNull(minedCommits.candidate_id));
  return db.select().from(minedCommits).where(isIt).get()?.candidate_id ?? undefined;
}

/**
 * Forgets commits that have left the branch or been reverted. A candidate that rests on nothing else goes off the
 * lists and loses its fix, so that it takes the commit that its pull request lands as next.
 */
export function forgetCommits(context: Context, mineId: number, commits: readonly string[]): void {
  const { db } = context;
  const isGone = and(eq(minedCommits.mine_id, mineId), isAmong(minedCommits.commit, commits));
  for (const { candidate_id: id } of db.delete(minedCommits).where(isGone).returning().all()) {
    if (!id || hasRow(db, minedCommits, eq(minedCommits.candidate_id, id))) continue;
    const { origin, wanted, version } = findCandidate(context, id);
    const row = findReportRow(context, id);
    if (origin !== "mined" || wanted || version || row.candidate_id !== id) continue;
    saveReport(context, id, { ...readReport(context, row), fix: null });
    db.update(candidates).set({ dismissed: true }).where(eq(candidates.id, id)).run();
  }
}

/** Gives the candidates of these commits, the newest first. */
export function storeCommits(context: Context, mine_id: number, commits: readonly MinedCommit[]): string[] {
  const { placeholder } = sql;
  const upsert = context.db
    .insert(minedCommits)
    .values({
      mine_id,
      commit: placeholder("commit"),
      base_commit: placeholder("base_commit"),
      pull: placeholder("pull"),
      position: placeholder("position"),
      title: placeholder("title"),
      committed_at: placeholder("committed_at"),
      passed_over: placeholder("passed_over"),
      candidate_id: placeholder("candidate_id"),
    })
    .onConflictDoUpdate({
      target: [minedCommits.mine_id, minedCommits.commit],
      set: {
        position: sql`excluded.position`,
        candidate_id: sql`coalesce(candidate_id, excluded.candidate_id)`,
        passed_over: sql`iif(candidate_id is null, excluded.passed_over, null)`,
      },
    })
    .returning({ id: minedCommits.candidate_id })
    .prepare();
  return commits.toReversed().flatMap(({ lead, base_commit = null, ...row }) => {
    const candidate_id = lead
      ? (candidateOfCommit(context, row.commit) ?? recordLead(context, lead, { origin: "mined" }).id)
      : null;
    const id = upsert.get({ ...row, base_commit, candidate_id })?.id;
    return id && !row.passed_over ? findReportRow(context, id).candidate_id : [];
  });
}
