import { and, eq, ne, sql } from "drizzle-orm";
import { instances, versions } from "../../../db/schema";
import type { Recipe } from "../../engine/languages";
import type { VersionContent } from "../../engine/task";
import type { Context } from "../../platform";
import { borrowRecipe, NEARBY_DAYS } from "../rules/neighbour";

const MOST_TRIED = 10;

/** A recipe that verified for one of the repository's nearest fixes, and that this one can use. */
export function neighbourRecipe(
  context: Context,
  content: VersionContent,
): { recipe: Recipe; instance_id: string } | null {
  if (content.source.kind !== "git") return null;
  const { db, config } = context;
  const daysApart = sql`abs(julianday(${versions.content} ->> '$.fixed_at') - julianday(${content.fixed_at}))`;
  const neighbours = db
    .select({ content: versions.content })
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
  for (const { content: neighbour } of neighbours) {
    if (context.later.isRejected(context, neighbour.instance_id)) continue;
    const recipe = borrowRecipe(content.recipe, neighbour.recipe);
    if (recipe && !(recipe.revised && config.sandbox === "local"))
      return { recipe, instance_id: neighbour.instance_id };
  }
  return null;
}
