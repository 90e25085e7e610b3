import { createHmac } from "node:crypto";
import { sql } from "drizzle-orm";
import { type Context, derived } from "../../platform";
import { withheldFrom } from "./sealed";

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
