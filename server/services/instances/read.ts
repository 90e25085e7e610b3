import { desc, eq, type SQL, sql } from "drizzle-orm";
import { instances, jobs, releaseInstances, reviews, verifications, versions } from "../../../db/schema";
import { Refusal } from "../../domain/errors";
import { instanceState } from "../../domain/states";
import type { InstanceSummary, InstanceView } from "../../views/instances";
import { findCandidate } from "../candidates/read";
import type { Context } from "../context";
import { newestJobOn, viewJob } from "../jobs/read";
import { findVerification, findVersion, newestVerification, viewVerification } from "./evidence";
import { findNarrowing } from "./narrowing";

/** Each matching version with the newest of each kind of evidence, in one query and without the large columns. */
function summaries({ db }: Context, condition: SQL): InstanceSummary[] {
  const field = <Value>(path: string): SQL<Value> => sql<Value>`${versions.content} ->> ${path}`;
  const rows = db
    .select({
      instance_id: versions.instance_id,
      version: versions.hash,
      title: field<string>("$.title"),
      repo: field<string>("$.repo"),
      language: field<InstanceSummary["language"]>("$.recipe.toolchain.language"),
      component: field<InstanceSummary["component"]>("$.component"),
      source_kind: field<InstanceSummary["source_kind"]>("$.source.kind"),
      releases: sql<string>`(select json_group_array(release) from release_instances where instance_id = ${instances.id})`,
      job: { state: jobs.state },
      verification: { state: verifications.state, fingerprint: verifications.fingerprint },
      review: { decision: reviews.decision, fingerprint: reviews.fingerprint },
    })
    .from(instances)
    .innerJoin(versions, eq(versions.instance_id, instances.id))
    .leftJoin(jobs, sql`${jobs.id} = (select max(id) from jobs where kind = 'verify' and subject = ${versions.hash})`)
    .leftJoin(
      verifications,
      sql`${verifications.id} = (select max(id) from verifications where version = ${versions.hash})`,
    )
    .leftJoin(reviews, sql`${reviews.id} = (select max(id) from reviews where version = ${versions.hash})`)
    .where(condition)
    .orderBy(sql`${instances}.rowid`)
    .all();

  return rows.map(({ instance_id, job, verification, review, releases, ...rest }) => ({
    instance_id,
    state: instanceState({ job, verification, review }),
    verified: verification?.state === "verified",
    ...rest,
    releases: JSON.parse(releases),
  }));
}

export function listInstances(context: Context): InstanceSummary[] {
  return summaries(context, eq(versions.hash, instances.current_version));
}

/** The current version with its newest verification, or the version that an earlier verification ran. */
export function getInstance(context: Context, id: string, verificationId?: number): InstanceView {
  const { db } = context;
  const instance = db.select().from(instances).where(eq(instances.id, id)).get();
  if (!instance) throw new Refusal("not_found", `There is no instance "${id}".`);

  const verification = verificationId
    ? findVerification(context, verificationId)
    : newestVerification(context, instance.current_version);
  const version = findVersion(context, verification?.version ?? instance.current_version);
  const all = summaries(context, eq(instances.id, id));
  const summary = all.find((each) => each.version === version.hash);
  if (!summary) throw new Refusal("not_found", `Verification ${verificationId} is not of "${id}".`);

  const job = newestJobOn(context, "verify", version.hash);
  const { decision, reviewer, note, created_at } = reviews;
  return {
    ...summary,
    is_current:
      version.hash === instance.current_version && verification?.id === newestVerification(context, version.hash)?.id,
    candidate_id: version.candidate_id,
    origin: findCandidate(context, version.candidate_id).origin,
    content: version.content,
    workspace_blob: version.workspace_blob,
    verification: verification && viewVerification(verification),
    narrowing: findNarrowing(context, version.content),
    job: job && viewJob(job),
    reviews: db
      .select({ id: reviews.id, decision, reviewer, note, created_at })
      .from(reviews)
      .where(eq(reviews.version, version.hash))
      .orderBy(desc(reviews.id))
      .all(),
    other_versions: all
      .filter((each) => each !== summary)
      .map((each) => ({
        version: each.version,
        state: each.state,
        candidate_id: findVersion(context, each.version).candidate_id,
      })),
    released_in: db
      .select({ release: releaseInstances.release, split: releaseInstances.split, version: verifications.version })
      .from(releaseInstances)
      .innerJoin(verifications, eq(verifications.id, releaseInstances.verification_id))
      .where(eq(releaseInstances.instance_id, id))
      .all(),
  };
}
