import { eq } from "drizzle-orm";
import { releaseInstances, verifications } from "../../../db/schema";
import type { Suite, SuiteEvidence } from "../../engine/task";
import { type Context, enqueue, type Placing } from "../../platform";
import { findVerification, findVersion, newestVerification, type Verification } from "./evidence";

/** Whether its PASS_TO_PASS is not whole yet. A published package comes without its tests. */
export function lacksSuite(context: Context, { state, suite, version }: Verification): boolean {
  return state === "verified" && suite === null && findVersion(context, version).content.source.kind === "git";
}

export function isReleased({ db }: Context, { id }: Verification): boolean {
  return db.select().from(releaseInstances).where(eq(releaseInstances.verification_id, id)).get() !== undefined;
}

/** A link to a verification leads on to the copy that has its suite, unless a release holds it as it was. */
export function verificationToShow(
  context: Context,
  version: string,
  linked: Verification | null,
): Verification | null {
  const newest = newestVerification(context, version);
  if (!linked || linked.state === "imported") return newest;
  return newest?.suite?.evidence?.verification_id === linked.id && !isReleased(context, linked) ? newest : linked;
}

export function queueSuite(context: Context, verificationId: number, job: Placing): void {
  enqueue(context, { ...job, kind: "suite", subject: verificationId });
}

/** Stores a copy of the verification that has the suite, unless a newer one has replaced it meanwhile. */
export function recordSuite(
  context: Context,
  verification_id: number,
  job_id: number,
  { suite, evidence }: { suite: Suite; evidence: SuiteEvidence },
): void {
  const { id, created_at: _verified_at, ...verification } = findVerification(context, verification_id);
  if (newestVerification(context, verification.version)?.id !== id) return;
  context.db
    .insert(verifications)
    .values({ ...verification, suite: { ...suite, evidence: { ...evidence, job_id, verification_id } } })
    .run();
}
