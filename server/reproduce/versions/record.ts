import { and, desc, eq, or } from "drizzle-orm";
import { newestRow } from "../../../db/rows";
import { candidates, edits, instances, narrowings, verifications, versions } from "../../../db/schema";
import { hashOf, Refusal } from "../../engine/base";
import { patchForEditing, textDiff } from "../../engine/patch";
import {
  type Narrowing,
  narrowingKey,
  narrowingSchema,
  type Part,
  partSchema,
  runKey,
  type VersionContent,
} from "../../engine/task";
import { type Context, enqueue, type Placing, unknownId } from "../../platform";
import { findVersion, newestVerification, requiredTests, type Verification, type Version } from "./evidence";

export type Edit = typeof edits.$inferSelect;

export interface Occasion extends Pick<Edit, "kind">, Partial<Pick<Edit, "note" | "merged_from">> {
  /** Patches that show a part's change better than a comparison of its stored texts does. */
  diffs?: Partial<Record<Part, string>>;
}

export function currentHash({ db }: Context, id: string): string | undefined {
  return db.select().from(instances).where(eq(instances.id, id)).get()?.current_version;
}

/** Newest first. */
export function versionsOf({ db }: Context, id: string): Version[] {
  return db.select().from(versions).where(eq(versions.instance_id, id)).orderBy(desc(versions.created_at)).all();
}

/** Newest first. */
export function editsOf({ db }: Context, id: string): Edit[] {
  return db.select().from(edits).where(eq(edits.instance_id, id)).orderBy(desc(edits.id)).all();
}

/** The current version, or the one whose name starts so. */
export function versionOf(context: Context, id: string, name?: string): Version {
  const current = currentHash(context, id);
  if (!current) throw unknownId(context, "instance", id);
  if (name === undefined) return findVersion(context, current);
  const version = versionsOf(context, id).find(({ hash }) => hash.startsWith(name));
  if (!version) throw new Refusal("not_found", `${id} has no version ${name}.`);
  return version;
}

function storedDiff({ blobs }: Context, part: Part, before: VersionContent, after: VersionContent): string {
  const compare = (name: string, textOf: (content: VersionContent) => string): string =>
    textDiff(name, textOf(before), textOf(after));
  if (part === "statement") return compare("statement.md", ({ title, statement }) => `# ${title}\n\n${statement}\n`);
  if (part === "dockerfile") return compare("Dockerfile", ({ dockerfile }) => dockerfile);
  const [name, field] =
    part === "patch" ? ["gold.patch", "gold_patch_blob" as const] : ["test.patch", "test_patch_blob" as const];
  return before[field] === after[field] ? "" : compare(name, (each) => patchForEditing(blobs.readText(each[field])));
}

function recordEdit(context: Context, parent: string, version: string, occasion: Occasion): void {
  const { kind, note = "", merged_from, diffs } = occasion;
  const before = findVersion(context, parent).content;
  const after = findVersion(context, version).content;
  const changes: Edit["changes"] = {};
  for (const part of partSchema.options) {
    const diff = diffs?.[part] ?? storedDiff(context, part, before, after);
    if (diffs?.[part] !== undefined || diff !== "") changes[part] = context.blobs.put(diff);
  }
  const editor = kind === "pipeline" || kind === "harden" || kind === "restate" ? null : context.actor;
  context.db
    .insert(edits)
    .values({ instance_id: after.instance_id, kind, version, parent, merged_from, editor, note, changes })
    .run();
}

/** Stores a version under the hash of its content, makes it its instance's current one, and records the step. */
export function recordVersion(
  context: Context,
  candidateId: string,
  content: VersionContent,
  workspaceBlob: string,
  occasion: Occasion = { kind: "pipeline" },
): string {
  const { db } = context;
  const hash = hashOf(content);
  const { instance_id } = content;
  const parent = currentHash(context, instance_id);
  db.insert(versions)
    .values({ hash, instance_id, candidate_id: candidateId, content, workspace_blob: workspaceBlob })
    .onConflictDoNothing()
    .run();
  db.insert(instances)
    .values({ id: instance_id, current_version: hash })
    .onConflictDoUpdate({ target: instances.id, set: { current_version: hash } })
    .run();
  db.update(candidates).set({ version: hash, replacing: false }).where(eq(candidates.id, candidateId)).run();
  if (parent && parent !== hash) recordEdit(context, parent, hash, occasion);
  return hash;
}

/** For an edit that has never run, the verification of one that differs from it only in words. */
export function verifiedAlike(context: Context, { hash, instance_id, content }: Version): Verification | null {
  const isEdit = editsOf(context, instance_id).some(({ version, kind }) => version === hash && kind !== "pipeline");
  if (!isEdit || newestVerification(context, hash)) return null;
  const key = runKey(content);
  const alike = versionsOf(context, instance_id).filter((other) => runKey(other.content) === key);
  const newestFirst = alike
    .flatMap((other) => newestVerification(context, other.hash) ?? [])
    .sort((a, b) => b.id - a.id);
  const verified = newestFirst.find(({ state }) => state === "verified");
  // A later one may have failed for its words alone. If it made runs of its own, those count.
  const isOverruled = newestFirst.some(
    ({ id, runs }) => verified && id > verified.id && hashOf(runs) !== hashOf(verified.runs),
  );
  return verified && !isOverruled ? verified : null;
}

export function recordVerification(
  { db }: Context,
  evidence: Pick<Verification, "version" | "job_id" | "build" | "runs" | "finding"> &
    Partial<Pick<Verification, "suite">>,
): number {
  const fingerprint = hashOf([evidence.version, requiredTests(evidence.finding)]);
  return db
    .insert(verifications)
    .values({ ...evidence, state: evidence.finding.state, fingerprint })
    .returning({ id: verifications.id })
    .get().id;
}

/** What a narrow job works on. It is a blob, since a release's whole difference is no version until someone wants it. */
type ToNarrow = Pick<Version, "candidate_id" | "content" | "workspace_blob"> & { start_patch_blob: string };

/** The narrowing of which this version's gold patch is the whole or the result. */
export function findNarrowing({ db }: Context, content: VersionContent): (Narrowing & { job_id: number }) | null {
  const gold = content.gold_patch_blob;
  const hasIt = or(eq(narrowings.whole_patch_blob, gold), eq(narrowings.narrowed_patch_blob, gold));
  return newestRow(db, narrowings, and(eq(narrowings.key, narrowingKey(content)), hasIt)) ?? null;
}

export function recordNarrowing({ db }: Context, content: VersionContent, job_id: number, narrowing: Narrowing): void {
  db.insert(narrowings)
    .values({ key: narrowingKey(content), job_id, ...narrowing })
    .run();
}

/** For a version that differs from the narrowed one only in its statement, and so has the same choice of patches. */
export function shareNarrowing(context: Context, content: VersionContent, found: Narrowing & { job_id: number }): void {
  if (!findNarrowing(context, content)) recordNarrowing(context, content, found.job_id, narrowingSchema.parse(found));
}

export function queueNarrowing(context: Context, job: Placing, toNarrow: ToNarrow): void {
  enqueue(context, { ...job, kind: "narrow", subject: { json_blob: context.blobs.put(JSON.stringify(toNarrow)) } });
}

export function readToNarrow({ blobs }: Context, subject: { json_blob: string }): ToNarrow {
  return JSON.parse(blobs.readText(subject.json_blob));
}
