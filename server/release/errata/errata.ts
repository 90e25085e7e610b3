import { desc, eq, inArray, isNull, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { errata, erratumEndings, healthChecks, releaseInstances } from "../../../db/schema";
import { groupBy, orNotFound, parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, type Context, isAmong, isCurator } from "../../platform";
import { splitSchema } from "../../platform/rules";
import { answeredChecks } from "../health/checks";
import { findRelease, memberships } from "../releases/read";
import { idsFor, withheldFrom } from "../releases/sealed";
import type { Fault } from "../rules/health/check";
import type { ErratumSummary, ErratumView } from "../views/health";

// A curator's words may quote a test or the fix.
const SEALED = "A curator gave a reason, which is sealed with the instance's answers.";

export const errataFilterSchema = z.object({
  release: z.string().optional(),
  split: splitSchema.optional(),
  instance: z.string().optional(),
});

function summaries(context: Context, condition?: SQL): ErratumSummary[] {
  const rows = context.db
    .select({ erratum: errata, ending: erratumEndings, fault: healthChecks.fault })
    .from(errata)
    .leftJoin(healthChecks, eq(healthChecks.id, errata.check_id))
    .leftJoin(erratumEndings, eq(erratumEndings.erratum_id, errata.id))
    .where(condition)
    .orderBy(desc(errata.id))
    .all();
  if (rows.length === 0) return [];
  const hasErratum = inArray(releaseInstances.instance_id, sql`(select instance_id from errata)`);
  const holders = groupBy(memberships(context, hasErratum), ({ version }) => version);
  const withheld = withheldFrom(context);
  const ids = idsFor(context);

  return rows.map(({ erratum, ending, fault }) => {
    const { id, instance_id, version } = erratum;
    const members = holders.get(version) ?? [];
    const shown = (entry: typeof erratum | NonNullable<typeof ending>): NonNullable<ErratumSummary["ending"]> => ({
      reason: entry.check_id === null && withheld.has(instance_id) ? SEALED : entry.reason,
      written_by: isCurator(context) ? entry.written_by : null,
      created_at: entry.created_at,
    });
    return {
      id,
      instance_id: ids.shown(instance_id),
      version,
      title: members[0]?.title ?? ids.shown(instance_id),
      releases: members.map(({ release, split }) => ({ name: release, split })),
      state: !ending ? "open" : ending.check_id === null ? "withdrawn" : "recovered",
      fault,
      ...shown(erratum),
      ending: ending && shown(ending),
    };
  });
}

/** Newest first. */
export function listErrata(
  context: Context,
  { release, split, instance }: z.infer<typeof errataFilterSchema> = {},
): ErratumSummary[] {
  authorise(context, "public");
  const all = summaries(
    context,
    instance === undefined ? undefined : eq(errata.instance_id, idsFor(context).meant(instance)),
  );
  if (release === undefined)
    return all.filter(({ releases }) => !split || releases.some((each) => each.split === split));
  findRelease(context, release);
  return all.filter(({ releases }) =>
    releases.some((each) => each.name === release && (!split || each.split === split)),
  );
}

export function findErratum(context: Context, id: number): ErratumSummary {
  return orNotFound(summaries(context, eq(errata.id, id))[0], `erratum ${id}`);
}

export function getErratum(context: Context, id: number): ErratumView {
  authorise(context, "public");
  const erratum = findErratum(context, id);
  const ids = sql`(select check_id from errata where id = ${id} union select check_id from erratum_endings where erratum_id = ${id})`;
  return {
    ...erratum,
    scores: context.later.touchedScores(context, erratum),
    checks: answeredChecks(context, idsFor(context).meant(erratum.instance_id), inArray(healthChecks.id, ids)),
  };
}

const reason = z
  .string()
  .trim()
  .min(1, "is empty")
  .max(4000)
  .describe("Anyone can read it, unless the instance is sealed");

export const writeErratumSchema = z.object({
  instance_id: z.string(),
  release: z.string().optional().describe("Whose version is meant. By default, the latest that holds the instance"),
  reason,
});

export const withdrawErratumSchema = z.object({ id: z.coerce.number<number>().int().positive(), reason });

export function writeErratum(context: Context, input: unknown): ErratumSummary {
  authorise(context, "curator");
  const { instance_id, release, reason } = parseInput(writeErratumSchema, input);
  return atomically(context, () => {
    const all = memberships(context, eq(releaseInstances.instance_id, instance_id));
    const member = all.findLast((each) => release === undefined || each.release === release);
    if (!member) {
      const where = release === undefined ? "No release holds" : `Release ${release} doesn't hold`;
      throw new Refusal("not_found", `${where} "${instance_id}".`);
    }
    const erratum = { instance_id, version: member.version, reason, written_by: context.actor };
    const { id } = context.db.insert(errata).values(erratum).returning().get();
    audit(context, "erratum.write", id, { instance_id });
    return findErratum(context, id);
  });
}

/** The erratum stays on show, with why it no longer holds. */
export function withdrawErratum(context: Context, input: unknown): ErratumSummary {
  authorise(context, "curator");
  const { id, reason } = parseInput(withdrawErratumSchema, input);
  return atomically(context, () => {
    const { state, instance_id } = findErratum(context, id);
    if (state !== "open") throw new Refusal("conflict", `Erratum ${id} is already closed, as ${state}.`);
    context.db.insert(erratumEndings).values({ erratum_id: id, reason, written_by: context.actor }).run();
    audit(context, "erratum.withdraw", id, { instance_id });
    return findErratum(context, id);
  });
}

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
