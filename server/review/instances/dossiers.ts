import { and, asc, eq, type SQL, sql } from "drizzle-orm";
import {
  instances,
  jobs,
  readiness,
  reviewPlaces,
  reviews,
  reviewWithdrawals,
  verifications,
  versions,
} from "../../../db/schema";
import { groupBy, steadyNow } from "../../engine/base";
import { type Context, derived, isAmong, readSetting, unknownId } from "../../platform";
import { instanceState } from "../../platform/rules";
import { type Cast, type Consensus, consensusOf, settledAnswer } from "../rules/consensus";
import { type Lack, workLeft } from "../rules/fairness/figures";
import {
  type Curator,
  holdersOf,
  isAssigned,
  isMyTurn,
  REVIEW_POLICY,
  type Seating,
  type Turn,
  turnOf,
  turnSchema,
} from "../rules/turn";
import type { InstanceSummary, ProgressView } from "../views/instances";

export type Review = typeof reviews.$inferSelect & Pick<Cast, "withdrawal"> & { instance_id: string };

/** By version, each oldest first. It hides nothing, so its caller must keep reviews blind. */
export function reviewsByVersion({ db }: Pick<Context, "db">, condition?: SQL): Map<string, Review[]> {
  const rows = db
    .select({ review: reviews, instance_id: versions.instance_id, after_reveal: reviewWithdrawals.after_reveal })
    .from(reviews)
    .innerJoin(versions, eq(versions.hash, reviews.version))
    .leftJoin(reviewWithdrawals, eq(reviewWithdrawals.review_id, reviews.id))
    .where(condition)
    .orderBy(asc(reviews.id))
    .all();
  const all = rows.map(({ review, instance_id, after_reveal }) => ({
    ...review,
    instance_id,
    withdrawal: after_reveal === null ? null : { after_reveal },
  }));
  return groupBy(all, ({ version }) => version);
}

/** A version with all that has been said of it, and nothing hidden. It is the same whoever asks, and whenever. */
export interface Dossier extends Omit<Seating, "now"> {
  facts: Omit<InstanceSummary, "progress">;
  /** What a search looks through, in lower case. */
  text: string;
  isCurrent: boolean;
  workLeft: number;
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

function progressOf(seating: Seating, curator: Curator): ProgressView {
  const turn = turnOf(seating, curator);
  const holders = turn === "none" ? [] : holdersOf(seating);
  const assigned_to = holders.flatMap(({ reviewer, assigned_by }) => (assigned_by ? reviewer : []));
  return {
    turn,
    given: seating.consensus.standing.length,
    needed: seating.needed,
    assigned_to,
    is_assigned_to_me: turn !== "none" && isAssigned(seating, curator.name),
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
      lacks: readiness.lacks,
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
    .leftJoin(
      readiness,
      and(eq(readiness.instance_id, instances.id), eq(readiness.fingerprint, verifications.fingerprint)),
    )
    .where(condition)
    .orderBy(sql`${instances}.rowid`)
    .all();
}

const NOT_PROBED: Lack[] = ["probe"];
const NOTHING: Lack[] = [];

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
      const lacks = verified ? (given.lacks ?? NOT_PROBED) : NOTHING;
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
          lacks,
        },
        text: [title, instance_id, repo, component].join(" ").toLowerCase(),
        isCurrent: version === current,
        workLeft: workLeft(lacks),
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

export function seatingOf({ version, state, consensus, places, needed, leaseMs }: Dossier, now: number): Seating {
  return { version, state, consensus, places, needed, leaseMs, now };
}

export function summaryOf(dossier: Dossier, curator: Curator, now: number): InstanceSummary {
  return { ...dossier.facts, progress: progressOf(seatingOf(dossier, now), curator) };
}

/** Every version of one instance, or the current version of every instance. */
export function underReview(context: Context, id?: string): UnderReview[] {
  const now = steadyNow();
  const all = id === undefined ? currentDossiers(context) : dossiers(context, [id]);
  return all.map((dossier) => ({ ...dossier, now, summary: summaryOf(dossier, curatorOf(context), now) }));
}

export function currentUnderReview(context: Context, id: string, all = underReview(context, id)): UnderReview {
  const dossier = all.find(({ isCurrent }) => isCurrent);
  if (!dossier) throw unknownId(context, "instance", id);
  return dossier;
}

export const isRejected = (context: Context, id: string): boolean =>
  currentUnderReview(context, id).state === "rejected";

function takeIn(context: Context, all: Map<string, Dossier>, ids?: readonly string[]): Map<string, Dossier> {
  for (const dossier of currentDossiers(context, ids)) all.set(dossier.facts.instance_id, dossier);
  return all;
}

/** The current version of every instance, by id and oldest first. */
export const currentInstances: (context: Context) => ReadonlyMap<string, Dossier> = derived({
  build: (context) => takeIn(context, new Map()),
  builtFrom: ["release"],
  settings: ["review_policy"],
  follows: { topic: "instance", update: takeIn },
});

export function decisionOn(context: Context, id: string | null): "approved" | "rejected" | null {
  const state = currentInstances(context).get(id ?? "")?.facts.state;
  return state === "approved" || state === "rejected" ? state : null;
}

export function countInstances(context: Context): { verified: number; approved: number } {
  const counts = { verified: 0, approved: 0 };
  for (const { facts } of currentInstances(context).values()) {
    if (facts.verified) counts.verified++;
    if (facts.state === "approved") counts.approved++;
  }
  return counts;
}

/** How many instances ask each thing of the caller. */
export function countTurns(context: Context): Record<Turn, number> {
  const curator = curatorOf(context);
  const now = steadyNow();
  const counts = Object.fromEntries(turnSchema.options.map((turn) => [turn, 0])) as Record<Turn, number>;
  for (const dossier of currentInstances(context).values()) counts[turnOf(seatingOf(dossier, now), curator)]++;
  return counts;
}

export function countMyTurns(context: Context): number {
  const counts = countTurns(context);
  return turnSchema.options.filter(isMyTurn).reduce((sum, turn) => sum + counts[turn], 0);
}
