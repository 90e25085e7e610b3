import { eq } from "drizzle-orm";
import { candidates, instances, verifications, versions } from "../../../db/schema";
import { hashOf } from "../../engine/base";
import type { VersionContent } from "../../engine/task";
import type { Context } from "../../platform";
import { currentHash, type Occasion, recordEdit } from "./edits";
import { requiredTests, type Verification } from "./evidence";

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
