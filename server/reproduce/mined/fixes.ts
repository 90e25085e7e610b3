import { and, desc, eq, type SQL, sql } from "drizzle-orm";
import { minedCommits, reports } from "../../../db/schema";
import type { Context } from "../../platform";
import { type CandidateWithMiss, withMisses } from "../candidates/read";

export type MinedFix = Pick<typeof minedCommits.$inferSelect, "commit" | "title" | "committed_at"> & {
  candidate: CandidateWithMiss;
};

/** A mined repository's fixes, the newest first. Where two have proved to be one candidate, that is listed once. */
export function fixesOf(context: Context, mineId: number, condition?: SQL): MinedFix[] {
  const { commit, title, committed_at } = minedCommits;
  const rows = context.db
    .select({ commit, title, committed_at, id: sql<string>`coalesce(${reports.merged_into}, ${reports.candidate_id})` })
    .from(minedCommits)
    .innerJoin(reports, eq(reports.candidate_id, minedCommits.candidate_id))
    .where(and(eq(minedCommits.mine_id, mineId), condition))
    .orderBy(desc(minedCommits.position))
    .all();
  const ids = rows.map(({ id }) => id);
  const found = new Map(withMisses(context, ids).map((each) => [each.id, each]));
  return rows.flatMap(({ id, ...row }) => {
    const candidate = found.get(id);
    found.delete(id);
    return candidate ? { ...row, candidate } : [];
  });
}

/** With no tests of its own, a fix can be verified only where a model can write one. */
export const isUntried = ({ config }: Context, { state, changes, dismissed }: CandidateWithMiss): boolean =>
  state === "new" && !dismissed && (changes === "source_and_tests" || config.connections.hasModel());
