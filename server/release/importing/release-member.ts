import { desc, eq } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { candidates, instances, reports, verifications, versions } from "../../../db/schema";
import { saveReport } from "../../collect";
import type { ImportedMember } from "../../collect/rules";
import { hashOf } from "../../engine/base";
import { portableSuite, type TestGroup, type TestRow } from "../../engine/task";
import type { Context } from "../../platform";
import { redact } from "../../platform/rules";
import { requiredTests } from "../../reproduce";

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
export function recordMember(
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
