import { and, eq, not } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { submissions } from "../../../db/schema";
import { NOBODY } from "../../domain/roles";
import type { Context } from "../context";
import { IS_HIDDEN } from "../entries/visibility";
import { findErratum } from "../errata/read";
import { getSubmission } from "../grading/read";
import { findRelease, summarise } from "../releases/read";
import { announce } from "./outbox";

export function announceRelease(context: Context, name: string): void {
  announce(context, "release.published", () => {
    const { instances, sha256, splits, sealed, imported } = summarise(context, findRelease(context, name));
    return { name, instances, sha256, splits, sealed, imported };
  });
}

/** A private or withdrawn entry is not announced at all. */
export function announceGrading(context: Context, id: number): void {
  announce(context, "grading.finished", () => {
    const isPublic = and(eq(submissions.id, id), not(IS_HIDDEN));
    if (!hasRow(context.db, submissions, isPublic)) return null;
    const { name, release, split, control, carried_from, resolved, total } = getSubmission(context, id);
    return { submission_id: id, name, release, split, control, carried: carried_from !== null, resolved, total };
  });
}

/** It is told as to the public, so it gives nothing sealed away. */
export function announceRot(context: Context, erratum_id: number): void {
  announce(context, "instance.rotten", () => {
    const { instance_id, fault, reason, releases } = findErratum({ ...context, caller: NOBODY }, erratum_id);
    return { instance_id, erratum_id, fault, reason, releases: releases.map(({ name }) => name) };
  });
}
