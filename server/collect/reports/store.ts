import { eq, sql } from "drizzle-orm";
import { finderOf } from "../../../db/rows";
import { candidateKeys, candidates, judgments, reports, triageDecisions } from "../../../db/schema";
import { changesIn } from "../../engine/task";
import { type Context, unknownId } from "../../platform";
import { hasText, isIncomplete, type Report, statementOf } from "../rules/report";

export type ReportRow = typeof reports.$inferSelect;

/** A candidate that was merged answers with the one that took its place, so its old id and links still work. */
export function findReportRow(context: Context, candidateId: string): ReportRow {
  const row = context.db.select().from(reports).where(eq(reports.candidate_id, candidateId)).get();
  if (!row) throw unknownId(context, "candidate", candidateId);
  return row.merged_into ? findReportRow(context, row.merged_into) : row;
}

export function readReport({ blobs }: Context, { report_blob }: { report_blob: string }): Report {
  return JSON.parse(blobs.readText(report_blob));
}

export type Candidate = typeof candidates.$inferSelect;

export function findCandidate(context: Context, id: string): Candidate {
  const candidate = context.db.select().from(candidates).where(eq(candidates.id, id)).get();
  if (!candidate) throw unknownId(context, "candidate", id);
  return candidate;
}

const findJudgment = finderOf(judgments, "judgment");

const SEARCHED_PATCH_CHARACTERS = 200_000;

/** What names its fix, and the numbers of its issues. */
export function marksOf({ fix, issues }: Report): { ofFix: string[]; ofIssues: string[] } {
  const present = (marks: readonly (string | number | null | undefined)[]): string[] =>
    marks.flatMap((mark) => (mark ? [String(mark)] : []));
  const named = present([fix?.pull, fix?.commit]);
  return {
    ofFix: named.length > 0 ? named : present([fix?.patch_blob]),
    ofIssues: present(issues.map(({ number }) => number)),
  };
}

export function indexForSearch(context: Context, row: ReportRow): void {
  const { db, blobs } = context;
  const report = readReport(context, row);
  const { fix, issues } = report;
  const names = [
    row.candidate_id,
    report.repo,
    fix?.title,
    fix?.pull,
    ...issues.flatMap(({ number, labels }) => [number, ...labels]),
  ];
  const patch = fix?.patch_blob ? blobs.readText(fix.patch_blob).slice(0, SEARCHED_PATCH_CHARACTERS) : "";
  const votes = row.judgment_id === null ? [] : findJudgment(context, row.judgment_id).votes;
  const rationale = votes.map((vote) => vote.rationale).join("\n");
  db.run(sql`
    insert or replace into report_search (rowid, names, issue, patch, rationale)
    values (${BigInt(row.id)}, ${names.join(" ")}, ${statementOf(report)}, ${patch}, ${rationale})`);
}

function saveKeys({ db }: Context, candidate_id: string, report: Report): void {
  const { ofFix, ofIssues } = marksOf(report);
  const repo = report.repo?.toLowerCase();
  db.update(candidateKeys).set({ is_fix: false }).where(eq(candidateKeys.candidate_id, candidate_id)).run();
  if (!repo) return;
  for (const mark of new Set([...ofFix, ...ofIssues])) {
    const is_fix = ofFix.includes(mark);
    db.insert(candidateKeys)
      .values({ repo, mark, is_fix, candidate_id })
      .onConflictDoUpdate({
        target: [candidateKeys.repo, candidateKeys.mark, candidateKeys.candidate_id],
        set: { is_fix },
      })
      .run();
  }
}

/** Stores a candidate's report, with all that is derived from it. A patch that the judge hasn't seen makes it due again. */
export function saveReport(context: Context, candidate_id: string, report: Report): void {
  const { db, blobs } = context;
  const known = db.select().from(reports).where(eq(reports.candidate_id, candidate_id)).get();
  const report_blob = blobs.put(JSON.stringify(report));
  if (known?.report_blob === report_blob) return;

  const hasNewPatch = !known || readReport(context, known).fix?.patch_blob !== report.fix?.patch_blob;
  const derived = {
    report_blob,
    repo: report.repo,
    changes: changesIn(report.fix?.paths ?? []),
    incomplete: isIncomplete(report),
    judge_due: hasText(report) && (hasNewPatch || known.judge_due || known.judgment_id === null),
  };
  const row = db
    .insert(reports)
    .values({ candidate_id, draw: Math.random(), ...derived })
    .onConflictDoUpdate({ target: reports.candidate_id, set: derived })
    .returning()
    .get();
  saveKeys(context, candidate_id, report);
  indexForSearch(context, row);
}

/** The old name is kept too, since files go on using it. */
export function renameInKeys({ db }: Context, from: string, to: string): void {
  db.run(sql`
    insert or ignore into candidate_keys (repo, mark, is_fix, candidate_id)
    select ${to.toLowerCase()}, mark, is_fix, candidate_id from candidate_keys where repo = ${from.toLowerCase()}`);
}

type NewDecision = Omit<typeof triageDecisions.$inferInsert, "candidate_id">;

/** Makes it the decision that holds for a candidate. */
export function recordDecision(db: Context["db"], { id, candidate_id }: ReportRow, decision: NewDecision): void {
  const made = db
    .insert(triageDecisions)
    .values({ ...decision, candidate_id })
    .returning()
    .get();
  db.update(reports).set({ triage_id: made.id }).where(eq(reports.id, id)).run();
}
