import { createHmac } from "node:crypto";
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

const DIGITS = 12;

/**
 * An id names the fix, so each instance that a release has sealed has a second one, both ways round here. A secret of
 * this installation goes into it, so that nobody can try ids until one fits.
 */
const aliases = derived({
  build({ db }) {
    const rows = db.all<{ id: string; repo: string; secret: string }>(sql`
      select member.instance_id id, version.content ->> '$.repo' repo, min(member.rowid),
        (select value from settings where name = 'public_id_key') secret
      from releases join release_instances member on member.release = releases.name and member.split = 'test'
      join verifications verification on verification.id = member.verification_id
      join versions version on version.hash = verification.version
      where releases.sealed group by member.instance_id`);
    const pairs = rows.map(({ id, repo, secret }): [string, string] => {
      const mark = createHmac("sha256", secret).update(id).digest("hex").slice(0, DIGITS);
      return [id, `${repo.replace("/", "__")}-sealed-${mark}`];
    });
    return { byId: new Map(pairs), byAlias: new Map(pairs.map(([id, alias]) => [alias, id])) };
  },
  builtFrom: ["release"],
});

/** The ids by which one caller knows instances. */
export interface Ids {
  shown(id: string): string;
  /** Of a sealed instance, whoever the caller is. */
  publicOf(id: string): string;
  /** The same of anything that holds an instance's id. */
  on<Item extends { instance_id: string }>(item: Item): Item;
  /** The id to look up. A withheld instance's own id finds nothing, or a guess at it could be confirmed. */
  meant(given: string): string;
}

export function idsFor(context: Context): Ids {
  // In this order, so that a release which is published in between has its aliases here.
  const withheld = withheldFrom(context);
  const { byId, byAlias } = aliases(context);
  const publicOf = (id: string): string => byId.get(id) as string;
  const shown = (id: string): string => (withheld.has(id) ? publicOf(id) : id);
  return {
    shown,
    publicOf,
    on: (item) => (withheld.has(item.instance_id) ? { ...item, instance_id: shown(item.instance_id) } : item),
    meant: (given) => byAlias.get(given) ?? (withheld.has(given) ? "" : given),
  };
}
