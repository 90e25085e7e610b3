import { errata, erratumEndings, healthChecks, healthSteps } from "../../../db/schema";
import { announce, audit, type Context } from "../../platform";
import { NOBODY } from "../../platform/rules";
import { findVerification, findVersion } from "../../reproduce";
import { type OpenErratum, openErrata } from "../errata/open";
import { findErratum } from "../errata/read";
import { type Diagnosis, describeDiagnosis, diagnose, type HealthStep } from "../rules/health/check";

/** The open errata that checks of this verification wrote. */
export function rotOf(context: Context, verificationId: number): OpenErratum[] {
  return openErrata(context).filter(({ verification_id }) => verification_id === verificationId);
}

export function storeCheck(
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
export function announceRot(context: Context, erratum_id: number): void {
  announce(context, "instance.rotten", () => {
    const { instance_id, fault, reason, releases } = findErratum({ ...context, caller: NOBODY }, erratum_id);
    return { instance_id, erratum_id, fault, reason, releases: releases.map(({ name }) => name) };
  });
}
