import { and, desc, eq, isNotNull, isNull, ne, or, sql } from "drizzle-orm";
import { z } from "zod";
import { hasRow } from "../../../db/rows";
import { candidates, jobs, reports } from "../../../db/schema";
import {
  absorb,
  type Candidate,
  type CandidateView,
  findCandidate,
  findReportRow,
  readReport,
  withClone,
} from "../../collect";
import { awaitsKeeping, needsTracingToReproduce, type Origin } from "../../collect/rules";
import { CouldNotRun, parseInput, Refusal, WouldReplace } from "../../engine/base";
import { type BugRequest, bugRequestSchema, isRelease, listParts, parseIssue } from "../../engine/task";
import {
  atomically,
  audit,
  authorise,
  BATCH,
  type Context,
  cancelJob,
  enqueue,
  newestJobIn,
  PRIORITY,
  recordSource,
  tryAtOnce,
} from "../../platform";
import { isOpen } from "../../platform/rules";
import { hashIn, isSameFix } from "../rules/same-fix";
import { STARTER_BUGS, starterRequest } from "../starter/catalogue";
import { findVersion, type Version } from "../versions/evidence";
import { currentHash, versionsOf } from "../versions/record";
import { getCandidate, getCandidateRequest, listStarters, reportGivenBug } from "./read";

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
function candidateWithFix(context: Context, request: BugRequest): string | undefined {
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

function currentVersionOf(context: Context, instanceId: string): Version | null {
  const hash = currentHash(context, instanceId);
  return hash ? findVersion(context, hash) : null;
}

/** What must be asked before other inputs take this version's place, if anything. */
function questionBeforeReplacing({ content: { edited = [], instance_id } }: Version): WouldReplace | null {
  if (edited.length === 0) return null;
  const loss = "Other inputs make a new version without that edit, which needs a new review.";
  return new WouldReplace(`A curator edited the ${listParts(edited)} of ${instance_id}. ${loss}`);
}

function labelOf({ source }: BugRequest): string {
  if (source.kind === "patch") return `${source.repo} @ ${source.base.slice(0, 12)} with a patch`;
  return isRelease(source)
    ? `${source.package} ${source.buggy} → ${source.fixed}`
    : `${source.repo} @ ${source.fix.slice(0, 12)}`;
}

const headingOf = (request: BugRequest): Pick<Candidate, "title" | "url" | "source_label"> => {
  const { title, url } = parseIssue(request.issue);
  return { title, url: request.issue_url ?? url, source_label: labelOf(request) };
};

/** Stores a request under this id, in place of any that it had. */
function store(context: Context, id: string, origin: Origin, request: BugRequest, replacing?: true): string {
  const heading = headingOf(request);
  const given = { request_blob: context.blobs.put(JSON.stringify(request)), replacing };
  context.db
    .insert(candidates)
    .values({ id, origin, ...heading, ...given })
    // One that was found keeps the heading of its report.
    .onConflictDoUpdate({ target: candidates.id, set: awaitsKeeping(origin) ? given : { ...heading, ...given } })
    .run();
  reportGivenBug(context, id);
  return id;
}

/** Whatever was under way with its old inputs gives way. */
function changeInputs(context: Context, { id, origin }: Candidate, request: BugRequest): void {
  const job = newestJobIn(context, BATCH.candidate(id));
  if (job && isOpen(job.state)) cancelJob(context, job.id);
  store(context, id, origin, request, true);
  audit(context, "candidate.change_inputs", id);
}

function priorityOf(id: string, origin: Origin): number {
  if (awaitsKeeping(origin)) return PRIORITY.kept;
  // Each starter's jobs outrank the next one's, so the first result comes as soon as it can.
  return origin === "starter" ? PRIORITY.starter + STARTER_BUGS.findIndex((bug) => bug.slug === id) : PRIORITY.single;
}

/** Queues its first job, unless it is already under way. */
export function queueReproduction(
  context: Context,
  id: string,
  { first = "assemble", inBulk = false }: { first?: "trace" | "assemble"; inBulk?: boolean } = {},
): void {
  const { title, origin } = findCandidate(context, id);
  const batch = BATCH.candidate(id);
  context.db.update(candidates).set({ dismissed: false, wanted: true }).where(eq(candidates.id, id)).run();
  audit(context, "candidate.reproduce", id);
  tryAtOnce(context, eq(jobs.batch, batch));
  if (isOpen(newestJobIn(context, batch)?.state)) return;
  const priority = inBulk ? PRIORITY.mined : priorityOf(id, origin);
  enqueue(context, { kind: first, subject: id, batch, title, priority }, { isLast: inBulk });
}

/** Starts a candidate from the top, which for one that is only partly known is to ask GitHub. */
export function reproduceCandidate(context: Context, id: string): CandidateView {
  authorise(context, "curator");
  return atomically(context, () => {
    const row = findReportRow(context, id);
    const hasInputs = findCandidate(context, row.candidate_id).request_blob !== null;
    const needsTracing = !hasInputs && needsTracingToReproduce(withClone(context, readReport(context, row)));
    queueReproduction(context, row.candidate_id, { first: needsTracing ? "trace" : "assemble" });
    return getCandidate(context, id);
  });
}

export const addBugSchema = bugRequestSchema.extend({
  replace: z.boolean().optional().describe("Without it, other inputs for a fix that a curator edited are a conflict"),
});

/** A fix has one candidate, which takes the newest inputs. The first ones name it. */
export function addBug(context: Context, input: unknown): CandidateView {
  authorise(context, "curator");
  const { replace, ...request } = parseInput(addBugSchema, input);
  if (isRelease(request.source) && request.source.buggy === request.source.fixed) {
    throw new Refusal("bad_input", "The buggy and the fixed version are the same.");
  }
  return atomically(context, () => {
    recordSource(context, request.source);
    const request_blob = context.blobs.put(JSON.stringify(request));
    const named = `bug-${request_blob.slice(0, 10)}`;
    const isAskedBefore = context.db.select().from(candidates).where(eq(candidates.id, named)).get();
    const id = isAskedBefore ? findReportRow(context, named).candidate_id : candidateWithFix(context, request);
    if (!id) return reproduceCandidate(context, store(context, named, "added", request, replace || undefined));

    const known = findCandidate(context, id);
    if (replace || known.request_blob !== request_blob) {
      const current = known.version && currentVersionOf(context, findVersion(context, known.version).instance_id);
      const question = current && !replace && questionBeforeReplacing(current);
      if (question) throw question;
      changeInputs(context, known, request);
    }
    return reproduceCandidate(context, id);
  });
}

/** Queues each starter bug that is not verified yet, and those verified ones that `again` picks. */
export function queueStarterSet(
  context: Context,
  again: (verified: CandidateView) => boolean = () => false,
): CandidateView[] {
  authorise(context, "curator");
  return atomically(context, () => {
    const known = new Map(listStarters(context).map((candidate) => [candidate.id, candidate]));
    return STARTER_BUGS.map((bug) => {
      const candidate = known.get(bug.slug);
      if (candidate?.state === "verified" && !again(candidate)) return candidate;
      return reproduceCandidate(
        context,
        store(context, bug.slug, "starter", starterRequest(bug, context.config.packageRoot)),
      );
    });
  });
}

export const hasCandidates = ({ db }: Context): boolean => hasRow(db, candidates);

export function seedEmptyDataFolder(context: Context): void {
  atomically(context, () => {
    if (!hasCandidates(context)) queueStarterSet(context);
  });
}

/**
 * Only fetching shows that a tag, or another address, leads to a fix that is already here. The candidate then hands its
 * inputs to the one that has the fix, or fails rather than replace a curator's edit unasked.
 */
export function giveWayToSameFix(context: Context, id: string, instanceId: string): "gave_way" | CouldNotRun | null {
  const own = findCandidate(context, id);
  const current = currentVersionOf(context, instanceId);
  if (!current) return null;
  const holder = findCandidate(context, findReportRow(context, current.candidate_id).candidate_id);
  if (holder.id === id) return null;
  const hasOwnVersion = versionsOf(context, instanceId).some(({ candidate_id }) => candidate_id === id);
  const isOfRelease = !newestJobIn(context, BATCH.candidate(holder.id));
  // Starters are trusted, and an imported release's candidates can't be run, so those stay as they are.
  const mayJoin = !hasOwnVersion && own.origin !== "starter" && holder.origin !== "starter" && !isOfRelease;

  const bringsInputs = own.request_blob !== null || !mayJoin;
  const isItsOwnEdit = hasOwnVersion && own.version === current.hash;
  if (own.origin === "mined" && !own.request_blob && !hasOwnVersion && !mayJoin) {
    context.db.update(candidates).set({ dismissed: true, version: current.hash }).where(eq(candidates.id, id)).run();
    return new CouldNotRun("bad_input", `${instanceId} already has this fix, and stays as it is.`);
  }
  const question = bringsInputs && !own.replacing && !isItsOwnEdit && questionBeforeReplacing(current);
  if (question) {
    // Its page says why. It is off the lists, and its version tells the yield that it is no further fix.
    const setAside = { dismissed: true, version: current.hash };
    if (mayJoin) context.db.update(candidates).set(setAside).where(eq(candidates.id, id)).run();
    return new CouldNotRun("bad_input", question.message);
  }
  if (!mayJoin) return null;
  if (bringsInputs) changeInputs(context, holder, getCandidateRequest(context, id));
  absorb(context, id, holder.id);
  queueReproduction(context, holder.id);
  return "gave_way";
}

/** Takes a mistyped or hopeless candidate off the lists. Its jobs and evidence stay. */
export function dismissCandidate(context: Context, id: string): CandidateView {
  authorise(context, "curator");
  return atomically(context, () => {
    const candidate = getCandidate(context, id);
    if (candidate.state !== "error" && candidate.state !== "not_reproduced") {
      throw new Refusal("conflict", `${id} is ${candidate.state}. Only a candidate that led nowhere can be dismissed.`);
    }
    context.db.update(candidates).set({ dismissed: true }).where(eq(candidates.id, id)).run();
    audit(context, "candidate.dismiss", id);
    return candidate;
  });
}
