import { and, eq, type SQL, sql } from "drizzle-orm";
import { instances, jobs, reviewPlaces, verifications, versions } from "../../../db/schema";
import { groupBy, steadyNow } from "../../engine/base";
import { type Context, isAmong, readSetting, unknownId } from "../../platform";
import { instanceState } from "../../platform/rules";
import { type Review, reviewsByVersion } from "../reviews/cast";
import { type Consensus, consensusOf, settledAnswer } from "../rules/consensus";
import { REVIEW_POLICY } from "../rules/policy";
import { type Curator, holdersOf, isAssigned, type Seating, turnOf } from "../rules/turn";
import type { InstanceSummary } from "../views/instances";
import type { ProgressView } from "../views/reviews";

/** A version with all that has been said of it, and nothing hidden. It is the same whoever asks, and whenever. */
export interface Dossier extends Omit<Seating, "now"> {
  facts: Omit<InstanceSummary, "progress">;
  /** What a search looks through, in lower case. */
  text: string;
  isCurrent: boolean;
  /** These two are of its newest verification. */
  verification_id: number | null;
  fingerprint: string | null;
  reviews: Review[];
  consensus: Consensus<Review>;
  places: (typeof reviewPlaces.$inferSelect)[];
}

/** As it stands now, for the caller. */
export interface UnderReview extends Dossier {
  summary: InstanceSummary;
  now: number;
}

export const curatorOf = ({ actor, caller }: Context): Curator => ({ name: actor, isAdmin: caller.role === "admin" });

function progressOf(table: Seating, curator: Curator): ProgressView {
  const turn = turnOf(table, curator);
  const holders = turn === "none" ? [] : holdersOf(table);
  const assigned_to = holders.flatMap(({ reviewer, assigned_by }) => (assigned_by ? reviewer : []));
  return {
    turn,
    given: table.consensus.standing.length,
    needed: table.needed,
    assigned_to,
    is_assigned_to_me: turn !== "none" && isAssigned(table, curator.name),
    held_by: holders.flatMap(({ reviewer }) => (reviewer === curator.name ? [] : reviewer)),
  };
}

/** The newest of each kind of evidence, in one query and without the large columns. */
function evidenceRows({ db }: Pick<Context, "db">, condition: SQL | undefined) {
  const field = <Value>(path: string): SQL<Value> => sql<Value>`${versions.content} ->> ${path}`;
  return db
    .select({
      instance_id: versions.instance_id,
      version: versions.hash,
      title: field<string>("$.title"),
      repo: field<string>("$.repo"),
      language: field<InstanceSummary["language"]>("$.recipe.toolchain.language"),
      component: field<InstanceSummary["component"]>("$.component"),
      source_kind: field<InstanceSummary["source_kind"]>("$.source.kind"),
      releases: sql<string>`(select json_group_array(release) from release_instances where instance_id = ${instances.id})`,
      current: instances.current_version,
      job: { state: jobs.state },
      verification: { id: verifications.id, state: verifications.state, fingerprint: verifications.fingerprint },
    })
    .from(instances)
    .innerJoin(versions, eq(versions.instance_id, instances.id))
    .leftJoin(jobs, sql`${jobs.id} = (select max(id) from jobs where kind = 'verify' and subject = ${versions.hash})`)
    .leftJoin(
      verifications,
      sql`${verifications.id} = (
        select id from verifications where version = ${versions.hash} order by state = 'imported', id desc limit 1)`,
    )
    .where(condition)
    .orderBy(sql`${instances}.rowid`)
    .all();
}

/** Of these instances, or of all. */
function dossiers(context: Pick<Context, "db">, ids: readonly string[] | undefined, condition?: SQL): Dossier[] {
  const cast = reviewsByVersion(context, ids && isAmong(versions.instance_id, ids));
  const { reviews_needed: needed, lease_seconds } = readSetting(context, REVIEW_POLICY);
  const wanted = ids && isAmong(reviewPlaces.instance_id, ids);
  const placesOf = groupBy(context.db.select().from(reviewPlaces).where(wanted).all(), (place) => place.instance_id);

  const rows = evidenceRows(context, and(ids && isAmong(instances.id, ids), condition));
  return rows.map(
    ({ instance_id, job, verification, releases, current, version, title, repo, language, source_kind, ...given }) => {
      const verified = verification?.state === "verified";
      const reviews = cast.get(version) ?? [];
      const consensus = consensusOf(reviews, verified ? verification.fingerprint : null, needed);
      const state = instanceState({ job, verification, outcome: consensus.outcome });
      const component = settledAnswer(consensus, "component") ?? given.component;
      // With no spread, which would give each a shape of its own and make a walk through thousands slow.
      return {
        version,
        state,
        consensus,
        places: placesOf.get(instance_id) ?? [],
        needed,
        leaseMs: lease_seconds * 1000,
        facts: {
          instance_id,
          state,
          verified,
          version,
          title,
          repo,
          language,
          component,
          source_kind,
          releases: JSON.parse(releases),
        },
        text: [title, instance_id, repo, component].join(" ").toLowerCase(),
        isCurrent: version === current,
        verification_id: verification?.id ?? null,
        fingerprint: verification?.fingerprint ?? null,
        reviews,
      };
    },
  );
}

/** The current versions of these instances, or of all, oldest instance first. */
export function currentDossiers(context: Pick<Context, "db">, ids?: readonly string[]): Dossier[] {
  return dossiers(context, ids, eq(versions.hash, instances.current_version));
}

export function panelOf({ version, state, consensus, places, needed, leaseMs }: Dossier, now: number): Seating {
  return { version, state, consensus, places, needed, leaseMs, now };
}

export function summaryOf(dossier: Dossier, curator: Curator, now: number): InstanceSummary {
  return { ...dossier.facts, progress: progressOf(panelOf(dossier, now), curator) };
}

/** Every version of one instance, or the current version of every instance. */
export function underReview(context: Context, id?: string): UnderReview[] {
  const now = steadyNow();
  const all = id === undefined ? currentDossiers(context) : dossiers(context, [id]);
  return all.map((dossier) => ({ ...dossier, now, summary: summaryOf(dossier, curatorOf(context), now) }));
}

export function currentUnderReview(context: Context, id: string): UnderReview {
  const standing = underReview(context, id).find(({ isCurrent }) => isCurrent);
  if (!standing) throw unknownId(context, "instance", id);
  return standing;
}

export const isRejected = (context: Context, id: string): boolean =>
  currentUnderReview(context, id).state === "rejected";
