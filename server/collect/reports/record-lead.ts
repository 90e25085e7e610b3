import { randomUUID } from "node:crypto";
import { and, eq, inArray, isNull, sql } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { candidateKeys, candidates, reports, triageDecisions } from "../../../db/schema";
import { pick } from "../../engine/base";
import { audit, type Context } from "../../platform";
import { redact, redactPatch } from "../../platform/rules";
import { awaitsKeeping, type Lead, mergeReports, type Report, titleOf } from "../rules";
import { type Candidate, marksOf, type ReportRow, readReport, recordDecision, saveReport } from "./store";

/**
 * Puts a candidate back in the queue if curators disagreed on those that were merged into it, or found it unusable
 * before its patch arrived. A reproduction that is under way goes on.
 */
function reopenIfInDoubt({ db }: Context, row: ReportRow, absorbed: readonly ReportRow[], gotPatch: boolean): void {
  const ids = [row, ...absorbed].flatMap(({ triage_id }) => triage_id ?? []);
  const held = db.select().from(triageDecisions).where(inArray(triageDecisions.id, ids)).all();
  const own = held.find(({ id }) => id === row.triage_id);
  const isDisputed = ["keep", "drop"].every((side) => held.some(({ decision }) => decision === side));
  if (!own || !(isDisputed || (gotPatch && own.decision === "unusable"))) return;
  recordDecision(db, row, { action_id: randomUUID(), component: own.component, curator: "Bugsmith" });
}

export interface Arrival {
  origin: "discovered" | "imported" | "mined";
  /** Set where it is GitHub's own answer. */
  traced?: { why_no_fix: string | null };
  /** The candidate that GitHub was asked about. */
  about?: string;
  /** A new candidate stays off the lists until it proves to have a fix. */
  hidden?: boolean;
}

function reportOf({ blobs }: Context, lead: Lead, { traced }: Arrival): Report {
  const { patch, ...fix } = lead.fix ?? { patch: null };
  return {
    ...pick(lead, "repo", "clone_url", "licence"),
    ...(lead.message && { message: { title: redact(lead.message.title), body: redact(lead.message.body) } }),
    issues: lead.issues.map((issue) => ({
      ...issue,
      title: issue.title && redact(issue.title),
      body: redact(issue.body),
    })),
    fix:
      "pull" in fix
        ? { ...fix, title: fix.title && redact(fix.title), patch_blob: patch ? blobs.put(redactPatch(patch)) : null }
        : null,
    linked_pulls: lead.linked_pulls,
    test: lead.test && { path: lead.test.path, blob: blobs.put(lead.test.content) },
    traced: traced !== undefined,
    why_no_fix: traced?.why_no_fix ?? null,
  };
}

/**
 * The candidates that are this same bug: those with its fix, and those that have one of its issues and no fix yet.
 * An issue that two pull requests each claim to fix is two candidates.
 */
function sameBugAs(
  { db }: Context,
  report: Report,
  about: string | undefined,
): { candidate: Candidate; row: ReportRow }[] {
  const { ofFix, ofIssues } = marksOf(report);
  const keys = db
    .select({
      id: candidateKeys.candidate_id,
      mark: candidateKeys.mark,
      is_fix: candidateKeys.is_fix,
      has_fix: sql<number>`exists (select 1 from candidate_keys own where own.candidate_id = candidate_keys.candidate_id and own.is_fix)`,
    })
    .from(candidateKeys)
    .where(
      and(
        eq(candidateKeys.repo, report.repo?.toLowerCase() ?? ""),
        inArray(candidateKeys.mark, [...ofFix, ...ofIssues]),
      ),
    )
    .all();
  const same =
    ofFix.length === 0
      ? keys.slice(0, 1)
      : keys.filter((key) => !key.has_fix || (key.is_fix && ofFix.includes(key.mark)));
  const ids = [...same.map(({ id }) => id), ...(about ? [about] : [])];
  return (
    db
      .select({ candidate: candidates, row: reports })
      .from(candidates)
      .innerJoin(reports, eq(reports.candidate_id, candidates.id))
      .where(and(inArray(candidates.id, ids), isNull(reports.merged_into)))
      // The one that has come furthest stays.
      .orderBy(
        sql`${candidates.version} is null`,
        sql`not ${candidates.wanted}`,
        sql`${reports.triage_id} is null`,
        reports.id,
      )
      .all()
  );
}

function freeId({ db }: Context, report: Report): string {
  const { fix, issues, repo } = report;
  const name = fix?.pull ?? (issues[0]?.number ? `issue-${issues[0].number}` : marksOf(report).ofFix[0]?.slice(0, 7));
  const wanted = `${repo?.replace("/", "__")}-${name}`;
  for (let copy = 1; ; copy++) {
    const id = copy === 1 ? wanted : `${wanted}-${copy}`;
    if (!hasRow(db, candidates, eq(candidates.id, id))) return id;
  }
}

function headingOf(report: Report): { title: string; url: string | null; source_label: string } {
  const { repo, fix, issues } = report;
  const number = fix?.pull ?? issues[0]?.number;
  return {
    title: titleOf(report),
    url: issues[0]?.url ?? fix?.url ?? null,
    source_label: [repo, number ? `#${number}` : fix?.commit && `@ ${fix.commit.slice(0, 12)}`]
      .filter(Boolean)
      .join(" "),
  };
}

export function absorb(context: Context, duplicate: string, into: string): void {
  const { db } = context;
  db.update(reports)
    .set({ merged_into: into, judge_due: false, incomplete: false })
    .where(eq(reports.candidate_id, duplicate))
    .run();
  db.update(reports).set({ merged_into: into }).where(eq(reports.merged_into, duplicate)).run();
  db.update(candidates).set({ wanted: false }).where(eq(candidates.id, duplicate)).run();
  db.run(
    sql`update or ignore candidate_keys set candidate_id = ${into}, is_fix = false where candidate_id = ${duplicate}`,
  );
  db.delete(candidateKeys).where(eq(candidateKeys.candidate_id, duplicate)).run();
  audit(context, "candidate.merge", duplicate, { into });
}

/** Makes a candidate of a lead, or adds it to the one that has the same fix. Call it in a transaction. */
export function recordLead(context: Context, lead: Lead, arrival: Arrival): { id: string; is_new: boolean } {
  const { db } = context;
  const news = reportOf(context, lead, arrival);
  const [first, ...others] = sameBugAs(context, news, arrival.about);
  if (!first) {
    const id = freeId(context, news);
    db.insert(candidates)
      .values({ id, origin: arrival.origin, wanted: false, dismissed: arrival.hidden, ...headingOf(news) })
      .run();
    saveReport(context, id, news);
    return { id, is_new: true };
  }

  const { id, origin } = first.candidate;
  const duplicates = others.filter(({ candidate }) => awaitsKeeping(candidate.origin) && candidate.version === null);
  for (const { candidate } of duplicates) absorb(context, candidate.id, id);
  if (awaitsKeeping(origin)) {
    // A version that has been made keeps its statement, even if that is only its pull request's text.
    const added = first.candidate.version ? { ...news, message: undefined } : news;
    const merged = [...[first, ...duplicates].map(({ row }) => readReport(context, row)), added].reduce(mergeReports);
    const comesToLight = !first.candidate.wanted && (news.fix !== null || arrival.origin === "imported");
    db.update(candidates)
      .set({ ...headingOf(merged), ...(comesToLight && { dismissed: false }) })
      .where(eq(candidates.id, id))
      .run();
    const gotPatch = readReport(context, first.row).fix?.patch_blob !== merged.fix?.patch_blob;
    saveReport(context, id, merged);
    reopenIfInDoubt(
      context,
      first.row,
      duplicates.map(({ row }) => row),
      gotPatch,
    );
    if (merged.message) context.later.catchUpOnIssue(context, id);
  }
  return { id, is_new: false };
}
