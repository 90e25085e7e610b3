import { and, eq } from "drizzle-orm";
import { hasRow, newestRow } from "../../../db/rows";
import { errata, erratumEndings, healthChecks, healthSteps } from "../../../db/schema";
import type { Steadiness } from "../../engine";
import { type Repeat, testsIn } from "../../engine/task";
import { announce, audit, type Context } from "../../platform";
import { NOBODY } from "../../platform/rules";
import { findVerification, findVersion, type Verification } from "../../reproduce";
import { findErratum, type OpenErratum, openErrata } from "../errata/errata";
import { type Diagnosis, describeDiagnosis, diagnose, goldSteps, type HealthStep } from "../rules/health/check";
import type { SuspectView } from "../views/health";
import { lastChecks } from "./schedule";

/** The open errata that checks of this verification wrote. */
export function rotOf(context: Context, verificationId: number): OpenErratum[] {
  return openErrata(context).filter(({ verification_id }) => verification_id === verificationId);
}

function storeCheck(
  { db }: Context,
  verification_id: number,
  job_id: number,
  diagnosis: Diagnosis,
  steps: readonly HealthStep[],
): number {
  const { id: check_id } = db
    .insert(healthChecks)
    .values({ verification_id, job_id, ...diagnosis })
    .returning()
    .get();
  for (const step of steps)
    db.insert(healthSteps)
      .values({ check_id, ...step })
      .run();
  return check_id;
}

/** Stores a check. Rot opens an erratum, once for each fault, and health closes those. A curator's stay as they are. */
export function recordCheck(context: Context, verification_id: number, job_id: number, steps: HealthStep[]): void {
  const { db } = context;
  const diagnosis = diagnose(steps);
  const check_id = storeCheck(context, verification_id, job_id, diagnosis, steps);
  const { hash: version, instance_id } = findVersion(context, findVerification(context, verification_id).version);
  const reason = describeDiagnosis(diagnosis);
  const open = rotOf(context, verification_id);
  if (diagnosis.verdict === "rotten" && !open.some(({ fault }) => fault === diagnosis.fault)) {
    const { id } = db.insert(errata).values({ instance_id, version, check_id, reason }).returning().get();
    audit(context, "erratum.write", id, { instance_id, check_id });
    announceRot(context, id);
  }
  for (const { id } of diagnosis.verdict === "healthy" ? open : []) {
    db.insert(erratumEndings).values({ erratum_id: id, check_id, reason }).run();
    audit(context, "erratum.recover", id, { instance_id, check_id });
  }
}

/** It is told as to the public, so it gives nothing sealed away. */
function announceRot(context: Context, erratum_id: number): void {
  announce(context, "instance.rotten", () => {
    const { instance_id, fault, reason, releases } = findErratum({ ...context, caller: NOBODY }, erratum_id);
    return { instance_id, erratum_id, fault, reason, releases: releases.map(({ name }) => name) };
  });
}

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
  const last = newestRow(context.db, healthChecks, eq(healthChecks.verification_id, verificationId));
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
