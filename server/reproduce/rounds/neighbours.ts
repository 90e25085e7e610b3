import { and, eq, ne, sql } from "drizzle-orm";
import { instances, versions } from "../../../db/schema";
import type { UnusableFile, VersionContent } from "../../engine/task";
import type { Context } from "../../platform";
import { isSameEnvironment, NEARBY_DAYS } from "../rules/recipe";
import { newestVerification, type Verification, type Version } from "../versions/evidence";

const MOST_TRIED = 10;

/** The repository's verified fixes that are nearest to this one in time. */
export function verifiedNeighbours({ db }: Context, content: VersionContent): Pick<Version, "hash" | "content">[] {
  if (content.source.kind !== "git") return [];
  const daysApart = sql`abs(julianday(${versions.content} ->> '$.fixed_at') - julianday(${content.fixed_at}))`;
  return db
    .select({ hash: versions.hash, content: versions.content })
    .from(instances)
    .innerJoin(versions, eq(versions.hash, instances.current_version))
    .where(
      and(
        // An id begins with its repository, so this reads no other repository's rows.
        sql`${instances.id} glob ${`${content.repo.replace("/", "__")}-*`}`,
        ne(instances.id, content.instance_id),
        sql`${versions.content} ->> '$.repo' = ${content.repo} and ${versions.content} ->> '$.source.kind' = 'git'`,
        sql`${daysApart} <= ${NEARBY_DAYS}`,
        sql`(select state from verifications where version = ${versions.hash} order by id desc limit 1) = 'verified'`,
      ),
    )
    .orderBy(daysApart)
    .limit(MOST_TRIED)
    .all();
}

/** The test files that the suites of nearby fixes found unusable, where those had the same environment. */
export function knownUnusable(context: Context, content: VersionContent, { build }: Verification): UnusableFile[] {
  return verifiedNeighbours(context, content).flatMap(({ hash, content: { recipe } }) => {
    const theirs = newestVerification(context, hash);
    if (theirs?.build.sandbox !== build.sandbox || !isSameEnvironment(content.recipe, recipe)) return [];
    return theirs.suite?.evidence?.unusable_files.filter(({ seen }) => seen) ?? [];
  });
}
