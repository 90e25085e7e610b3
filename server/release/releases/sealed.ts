import { eq, type SQL, sql } from "drizzle-orm";
import { releaseInstances, releases, verifications, versions } from "../../../db/schema";
import { type Context, derived, isCurator } from "../../platform";
import { assessSealing, type Planned, type Sealing } from "../rules/sealing";

/** The instances whose answers no release has made public. */
export const sealedInstances: (context: Context) => ReadonlySet<string> = derived({
  build({ db }) {
    const rows = db
      .select({ id: releaseInstances.instance_id })
      .from(releaseInstances)
      .innerJoin(releases, eq(releases.name, releaseInstances.release))
      .groupBy(releaseInstances.instance_id)
      .having(sql`min(${releases.sealed} and ${releaseInstances.split} = 'test')`)
      .all();
    return new Set(rows.map(({ id }) => id));
  },
  builtFrom: ["release"],
});

/** The instances whose answers this caller may not see. */
export function withheldFrom(context: Context): ReadonlySet<string> {
  return isCurator(context) ? new Set() : sealedInstances(context);
}

/** The rule of `sealedInstances`, for the one instance that a query names. */
export function isSealedSql(instanceId: SQL): SQL {
  return sql`((select min(holder.sealed and holding.split = 'test')
    from release_instances holding join releases holder on holder.name = holding.release
    where holding.instance_id = ${instanceId}) is 1)`;
}

export function isSealed({ db }: Context, id: string): boolean {
  return db.get(sql`select 1 where ${isSealedSql(sql`${id}`)}`) !== undefined;
}

/** What a release of these members would hide and give away, given all that is released already. */
export function sealingOf({ db }: Context, planned: readonly Planned[]): Sealing {
  const opened_by = sql<string | null>`(select holder.name
    from release_instances holding join releases holder on holder.name = holding.release
    where holding.instance_id = versions.instance_id and not (holder.sealed and holding.split = 'test')
    order by holder.rowid limit 1)`;
  const released = db
    .select({ version: verifications.version })
    .from(releaseInstances)
    .innerJoin(verifications, eq(verifications.id, releaseInstances.verification_id));
  const held = db
    .select({ content: versions.content, opened_by })
    .from(versions)
    .where(sql`${versions.hash} in ${released}`)
    .all();
  return assessSealing(planned, held);
}
