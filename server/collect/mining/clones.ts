import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { and, eq, inArray, or, sql } from "drizzle-orm";
import { minedCommits, mines } from "../../../db/schema";
import type { Context } from "../../platform";
import type { Report } from "../rules";

/** The report with what a mined history knows of its fix, so that GitHub need be asked for nothing. */
export function withClone({ db }: Context, report: Report): Report {
  const { fix, repo } = report;
  if (!fix || !repo) return report;
  const hashes = [fix.commit, fix.base_commit].filter((hash) => hash !== null);
  const known = db
    .select({
      place: mines.place,
      commit: minedCommits.commit,
      base_commit: minedCommits.base_commit,
      pull: minedCommits.pull,
    })
    .from(mines)
    .innerJoin(minedCommits, eq(minedCommits.mine_id, mines.id))
    .where(
      and(
        sql`lower(${mines.repo}) = ${repo.toLowerCase()}`,
        or(inArray(minedCommits.commit, hashes), fix.pull ? eq(minedCommits.pull, fix.pull) : undefined),
      ),
    )
    .orderBy(sql`${mines.place} not like '/%'`, minedCommits.position)
    .all()
    .filter(({ place }) => !isAbsolute(place) || existsSync(place));

  const same = known.find(({ commit, base_commit }) => commit === fix.commit && base_commit !== null);
  if (same) return { ...report, clone_url: same.place, traced: true };
  if (fix.commit) return report;
  const landed = known.find(({ pull, base_commit }) => pull !== null && pull === fix.pull && base_commit !== null);
  if (landed) {
    // A file's patch may be only a part of the fix, so its paths say nothing of this commit.
    const { commit, base_commit } = landed;
    return { ...report, clone_url: landed.place, traced: true, fix: { ...fix, commit, base_commit, paths: [] } };
  }
  const buggy = known.find(({ commit }) => commit === fix.base_commit);
  return buggy ? { ...report, clone_url: buggy.place } : report;
}
