import { and, desc, eq, or } from "drizzle-orm";
import { narrowings } from "../../../db/schema";
import { type Narrowing, narrowingKey, narrowingSchema, type VersionContent } from "../../engine/task";
import { type Context, enqueue, type Placing } from "../../platform";

/** What a narrow job works on. It is a blob, since a release's whole difference is no version until someone wants it. */
export interface ToNarrow {
  candidate_id: string;
  content: VersionContent;
  workspace_blob: string;
  start_patch_blob: string;
}

/** The narrowing of which this version's gold patch is the whole or the result. */
export function findNarrowing({ db }: Context, content: VersionContent): (Narrowing & { job_id: number }) | null {
  const gold = content.gold_patch_blob;
  const hasIt = or(eq(narrowings.whole_patch_blob, gold), eq(narrowings.narrowed_patch_blob, gold));
  return (
    db
      .select()
      .from(narrowings)
      .where(and(eq(narrowings.key, narrowingKey(content)), hasIt))
      .orderBy(desc(narrowings.id))
      .get() ?? null
  );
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
