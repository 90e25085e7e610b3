import { desc, eq, sql } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import {
  candidates,
  instances,
  releases,
  reports,
  restoredWorkspaces,
  verifications,
  versions,
} from "../../../db/schema";
import { type ImportView, saveReport } from "../../collect";
import { type ImportedMember, type ReleasePlan, type ReleaseRow, rejectionFor } from "../../collect/rules";
import { CouldNotRun, hashOf, orRefusal, Refusal } from "../../engine/base";
import { portableSuite, type TestGroup, type TestRow } from "../../engine/task";
import { atomically, audit, BATCH, type Context, enqueue, type JobOn, newestJobOn, recordSource } from "../../platform";
import { redact } from "../../platform/rules";
import { requiredTests } from "../../reproduce";
import { storeMember } from "../releases/draft";
import { announceRelease, refuseReportedName } from "../releases/read";
import { isImported, planImport } from "./release-plan";

const NOT_RUN_HERE = "Not verified here. Its test lists came with an imported release.";

/** Its own candidate, never a starter's, so it doesn't run unisolated without the opt-in. It needs no triage. */
function addCandidate(context: Context, release: string, { version, content }: ImportedMember): string {
  const { db } = context;
  const id = `imported-${version.slice(0, 16)}`;
  const { repo, licence, issue_url: url } = content;
  const title = redact(content.title);
  db.insert(candidates)
    .values({ id, origin: "imported", title, url, source_label: `Release ${release}`, dismissed: true, wanted: false })
    .run();
  saveReport(context, id, {
    repo,
    clone_url: null,
    licence,
    issues: [{ number: null, url, title, body: redact(content.statement), labels: [], closed_at: null }],
    fix: null,
    linked_pulls: [],
    test: null,
    traced: true,
    why_no_fix: "It came whole, with an imported release.",
  });
  db.update(reports).set({ judge_due: false }).where(eq(reports.candidate_id, id)).run();
  return id;
}

/** An instance that is here already keeps its current version. */
function addVersion(context: Context, release: string, member: ImportedMember, workspace_blob: string): void {
  const { db } = context;
  const { version: hash, content } = member;
  if (hasRow(db, versions, eq(versions.hash, hash))) return;
  const candidate_id = addCandidate(context, release, member);
  db.insert(versions).values({ hash, instance_id: content.instance_id, candidate_id, content, workspace_blob }).run();
  db.update(candidates).set({ version: hash }).where(eq(candidates.id, candidate_id)).run();
  db.insert(instances).values({ id: content.instance_id, current_version: hash }).onConflictDoNothing().run();
}

/**
 * Stores a member, and gives the verification that it is graded by: one that found these very lists here, or else a
 * record in the state "imported", which holds the lists, and has no build and no runs.
 */
function recordMember(
  context: Context,
  release: string,
  member: ImportedMember,
  workspaceBlob: string,
  job_id: number,
): number {
  const { db } = context;
  const { version, required, suite, platform } = member;
  addVersion(context, release, member, workspaceBlob);
  const lists = hashOf([required, suite ?? null]);
  const earlier = db
    .select()
    .from(verifications)
    .where(eq(verifications.version, version))
    .orderBy(desc(verifications.id));
  const same = earlier
    .all()
    .find((each) => hashOf([requiredTests(each.finding), portableSuite(each.suite) ?? null]) === lists);
  if (same) return same.id;

  const rows = (ids: readonly string[], group: TestGroup): TestRow[] =>
    ids.map((id) => ({ id, group, before: [], after: [], match: null }));
  const tests = [...rows(required.failToPass, "fail_to_pass"), ...rows(required.passToPass, "pass_to_pass")];
  const log_blob = context.blobs.put(`${NOT_RUN_HERE}\n`);
  return db
    .insert(verifications)
    .values({
      version,
      job_id,
      state: "imported",
      fingerprint: `imported:${lists}`,
      build: { sandbox: "local", environment: "", built_on: "", platform, reused: false, log_blob, duration_ms: 0 },
      runs: { before: [], after: [] },
      finding: { state: "verified", cause: null, reason: NOT_RUN_HERE, match: null, tests },
      suite,
    })
    .returning({ id: verifications.id })
    .get().id;
}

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
