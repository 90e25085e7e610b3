import { eq, isNull, sql } from "drizzle-orm";
import { errata, erratumEndings, healthChecks } from "../../../db/schema";
import { type Context, isAmong } from "../../platform";
import type { Fault } from "../rules/health/check";

export interface OpenErratum {
  id: number;
  version: string;
  /** These two are null where a curator wrote it. */
  verification_id: number | null;
  fault: Fault | null;
}

export function openErrata({ db }: Context): OpenErratum[] {
  const { verification_id, fault } = healthChecks;
  return db
    .select({ id: errata.id, version: errata.version, verification_id, fault })
    .from(errata)
    .leftJoin(healthChecks, eq(healthChecks.id, errata.check_id))
    .leftJoin(erratumEndings, eq(erratumEndings.erratum_id, errata.id))
    .where(isNull(erratumEndings.erratum_id))
    .all();
}

/** Those of these instances that have an open erratum on the version that a release holds. */
export function withOpenErratum({ db }: Context, release: string, ids: readonly string[]): Set<string> {
  const rows = db.all<{ id: string }>(sql`
    select member.instance_id id from release_instances member
    join verifications verification on verification.id = member.verification_id
    join errata erratum on erratum.version = verification.version
    where member.release = ${release} and ${isAmong(sql`member.instance_id`, ids)}
      and not exists (select 1 from erratum_endings where erratum_id = erratum.id)`);
  return new Set(rows.map(({ id }) => id));
}

/** Why a version may not be in a new release, if it has an open erratum. */
export function erratumObjection(context: Context): (planned: { verification: { version: string } }) => string | null {
  const ids = new Map(openErrata(context).map(({ version, id }) => [version, id]));
  return ({ verification: { version } }) => (ids.has(version) ? `Erratum ${ids.get(version)} is open.` : null);
}
