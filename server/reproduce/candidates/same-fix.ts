import { and, desc, eq, isNotNull, isNull, ne, or, sql } from "drizzle-orm";
import { candidates, reports } from "../../../db/schema";
import { CouldNotRun, Refusal, WouldReplace } from "../../engine/base";
import { type BugRequest, isRelease, listParts } from "../../engine/task";
import type { Context } from "../../platform";
import { hashIn, isSameFix } from "../rules/same-fix";
import { findVersion, type Version } from "../versions/evidence";
import { currentHash } from "../versions/record";
import { getCandidateRequest } from "./read";

/** A found candidate has no request until enough is known of it. */
function requestIfKnown(context: Context, id: string): BugRequest | null {
  try {
    return getCandidateRequest(context, id);
  } catch (error) {
    if (error instanceof CouldNotRun || error instanceof Refusal) return null;
    throw error;
  }
}

/** The candidate that already has this request's fix. It is never a starter, whose code is trusted to run unisolated. */
export function candidateWithFix(context: Context, request: BugRequest): string | undefined {
  const { source, pull } = request;
  const hash = source.kind === "git" ? hashIn(source.fix) : null;
  // These only narrow the search, so that few requests have to be read.
  const inLabel = isRelease(source) ? source.package : hash ? ` @ ${hash.slice(0, 7)}` : source.repo;
  const mayHaveIt = or(
    and(isNotNull(candidates.request_blob), sql`instr(lower(${candidates.source_label}), lower(${inLabel})) > 0`),
    sql`${candidates.id} in (select candidate_id from candidate_keys where is_fix
      and (mark = ${String(pull)} or mark like ${hash && `${hash}%`}))`,
  );
  return context.db
    .select({ id: candidates.id })
    .from(candidates)
    .innerJoin(reports, eq(reports.candidate_id, candidates.id))
    .where(and(mayHaveIt, ne(candidates.origin, "starter"), isNull(reports.merged_into)))
    .orderBy(isNull(candidates.version), desc(candidates.created_at))
    .all()
    .find(({ id }) => {
      const known = requestIfKnown(context, id);
      return known && isSameFix(known, request);
    })?.id;
}

export function currentVersionOf(context: Context, instanceId: string): Version | null {
  const hash = currentHash(context, instanceId);
  return hash ? findVersion(context, hash) : null;
}

/** What must be asked before other inputs take this version's place, if anything. */
export function questionBeforeReplacing({ content: { edited = [], instance_id } }: Version): WouldReplace | null {
  if (edited.length === 0) return null;
  const loss = "Other inputs make a new version without that edit, which needs a new review.";
  return new WouldReplace(`A curator edited the ${listParts(edited)} of ${instance_id}. ${loss}`);
}
