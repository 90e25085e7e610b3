import { sql } from "drizzle-orm";
import { releases, restoredWorkspaces, versions } from "../../../db/schema";
import type { ImportView } from "../../collect";
import { type ImportedMember, type ReleasePlan, type ReleaseRow, rejectionFor } from "../../collect/rules";
import { CouldNotRun, orRefusal, Refusal } from "../../engine/base";
import { atomically, audit, BATCH, type Context, enqueue, type JobOn, newestJobOn, recordSource } from "../../platform";
import { storeMember } from "../releases/draft";
import { announceRelease, refuseReportedName } from "../releases/read";
import { recordMember } from "./release-member";
import { isImported, planImport } from "./release-plan";

/** Checks a release's rows, and queues the job that fetches its code and then adds it, whole or not at all. */
export function importRelease(context: Context, name: string, rows: readonly ReleaseRow[], result: ImportView): void {
  const where = rows[0]?.where.replace(/, (line|row) \d+(, item \d+)?$/, "") ?? name;
  try {
    refuseReportedName(context, name);
    const plan = planImport(context, name, rows);
    const job_id = atomically(context, () => {
      if (isImported(context, plan)) return null;
      for (const { source } of plan.members.map(({ content }) => content)) {
        if (source.kind !== "git") recordSource(context, source);
        else if (source.url) recordSource(context, { repo: source.url });
      }
      const subject = { release: name, json_blob: context.blobs.put(JSON.stringify(plan)) };
      const batch = BATCH.releaseImport(name);
      enqueue(context, { kind: "restore", subject, batch, title: `Release ${name}` });
      audit(context, "release.import", name, { where, sha256: plan.all_blob });
      return newestJobOn(context, "restore", subject)?.id ?? null;
    });
    result[job_id === null ? "unchanged" : "imported"] += plan.members.length;
    result.releases.push({ name, where, instances: plan.members.length, job_id });
  } catch (error) {
    result.rejected.push(rejectionFor(where, error));
  }
}

type RestoreJob = JobOn<{ json_blob: string }>;

const planOf = ({ blobs }: Context, job: RestoreJob): ReleasePlan => JSON.parse(blobs.readText(job.subject.json_blob));

/** By commit. */
function workspacesHere({ db }: Context): Map<string, string> {
  const base_commit = sql<string>`${versions.content} ->> '$.base_commit'`;
  const ofVersions = db.select({ base_commit, blob: versions.workspace_blob }).from(versions).all();
  const all = [...db.select().from(restoredWorkspaces).all(), ...ofVersions];
  return new Map(all.map((each) => [each.base_commit, each.blob]));
}

/** One member for each workspace that is not here yet. */
export function membersToRestore(context: Context, job: RestoreJob): ImportedMember[] {
  const here = workspacesHere(context);
  const lacking = planOf(context, job).members.filter(({ content }) => !here.has(content.base_commit));
  return [...new Map(lacking.map((member) => [member.content.base_commit, member])).values()];
}

export function keepWorkspaces({ db }: Context, fetched: readonly (typeof restoredWorkspaces.$inferInsert)[]): void {
  for (const each of fetched) db.insert(restoredWorkspaces).values(each).onConflictDoNothing().run();
}

/** Adds the release, and queues its controls, which are the first of it to run here. */
export function recordImportedRelease(context: Context, job: RestoreJob): CouldNotRun | undefined {
  const { db } = context;
  const plan = planOf(context, job);
  // Another release or instance may have taken a name while the code was fetched.
  const isHere = orRefusal(() => isImported(context, plan));
  if (isHere instanceof Refusal) return new CouldNotRun("bad_input", isHere.message);
  if (isHere) return undefined;
  const { members, imported_by, ...release } = plan;
  const workspaces = workspacesHere(context);
  db.insert(releases)
    .values({ ...release, published_by: imported_by, imported: true })
    .run();
  for (const member of members) {
    const workspace = workspaces.get(member.content.base_commit) as string;
    storeMember(context, plan.name, member, recordMember(context, plan.name, member, workspace, job.id));
  }
  announceRelease(context, plan.name);
  context.later.submitControls(context, plan.name);
  return undefined;
}
