import { and, desc, eq } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { healthChecks, healthSteps } from "../../../db/schema";
import type { Steadiness } from "../../engine";
import { type Repeat, testsIn } from "../../engine/task";
import { audit, type Context } from "../../platform";
import { findVerification, findVersion, type Verification } from "../../reproduce";
import { goldSteps } from "../rules/health/check";
import type { SuspectView } from "../views/health";
import { lastChecks } from "./read";
import { storeCheck } from "./record";

export function steadinessOf({ db }: Context, { id, finding, suite }: Verification): Steadiness {
  const goldFailure = db
    .select({ id: healthSteps.id })
    .from(healthChecks)
    .innerJoin(healthSteps, eq(healthSteps.check_id, healthChecks.id))
    .where(and(eq(healthChecks.verification_id, id), eq(healthSteps.kind, "gold"), eq(healthSteps.ok, false)))
    .get();
  if (goldFailure) return "gold_has_failed";
  return [...testsIn(finding, "flaky"), ...(suite?.evidence?.flaky ?? [])].length > 0 ? "has_flaky_tests" : "steady";
}

/** Tells curators that the gold patch failed in these runs, unless they know. Only a check of its own opens an erratum. */
export function recordSuspicion(
  context: Context,
  verificationId: number,
  jobId: number,
  runs: readonly Repeat[],
): void {
  const last = context.db
    .select({ verdict: healthChecks.verdict })
    .from(healthChecks)
    .where(eq(healthChecks.verification_id, verificationId))
    .orderBy(desc(healthChecks.id))
    .get();
  if (last?.verdict === "suspect" || last?.verdict === "rotten") return;
  const check_id = storeCheck(context, verificationId, jobId, { verdict: "suspect", fault: null }, goldSteps(runs));
  const { instance_id } = findVersion(context, findVerification(context, verificationId).version);
  audit(context, "health.suspect", instance_id, { check_id });
}

/** The released instances whose gold patch has failed since they were last checked. */
export function listSuspects(context: Context): SuspectView[] {
  const hasAny = hasRow(context.db, healthChecks, eq(healthChecks.verdict, "suspect"));
  return (hasAny ? lastChecks(context) : [])
    .filter(({ verdict }) => verdict === "suspect")
    .map(({ instance_id, verification_id }) => ({ instance_id, verification_id }));
}
