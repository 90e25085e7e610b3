import { z } from "zod";
import { CouldNotRun } from "../../engine/base";
import { type BugRequestInput, changesIn } from "../../engine/task";
import {
  type CommitMessage,
  commitMessageSchema,
  fixFactsSchema,
  type ReportedIssue,
  reportedIssueSchema,
} from "./lead";

/** All that is known of a candidate before it has run: what triage shows, and what the judge reads. */
export const reportSchema = z.object({
  repo: z.string().nullable(),
  clone_url: z.string().nullable(),
  licence: z.string().nullable(),
  message: commitMessageSchema.optional().describe("The commit message of a mined fix"),
  issues: z.array(reportedIssueSchema),
  fix: fixFactsSchema.extend({ patch_blob: z.string().nullable() }).nullable(),
  linked_pulls: z.array(z.int()),
  test: z.object({ path: z.string(), blob: z.string() }).nullable(),
  traced: z.boolean().describe("Whether GitHub has been asked about it"),
  why_no_fix: z.string().nullable().describe("What GitHub's answer lacked"),
});
export type Report = z.infer<typeof reportSchema>;

const hasTitle = (issue: ReportedIssue): boolean => issue.title !== null;

export const hasText = (report: Report): boolean => report.message !== undefined || report.issues.some(hasTitle);

const isWrittenIssue = (issue: ReportedIssue, { fix }: Report): boolean =>
  hasTitle(issue) && (issue.number === null || issue.number !== fix?.pull);

/** A mined fix's message and pull request tell of the fix, so neither may be what a solver reads. */
export const lacksIssue = (report: Report): boolean =>
  report.message !== undefined && !report.issues.some((issue) => isWrittenIssue(issue, report));

/** GitHub could tell more of it. */
export function isIncomplete(report: Report): boolean {
  return !report.traced && !report.message && !(hasText(report) && report.fix?.patch_blob && report.fix.base_commit);
}

const hasFix = ({ fix }: Report): boolean => Boolean(fix?.commit || (fix?.base_commit && fix.patch_blob));

/** An imported patch that changes no source is often only a part of its pull request. */
export function needsTracingToReproduce(report: Report): boolean {
  // What GitHub lacked when it was last asked, it may have now.
  if (!hasText(report) || !hasFix(report)) return true;
  return isIncomplete(report) || (!report.traced && changesIn(report.fix?.paths ?? []) === "no_source");
}

export function titleOf({ issues, fix, repo }: Report): string {
  return issues.find(hasTitle)?.title ?? fix?.title ?? `${repo} #${issues[0]?.number ?? fix?.pull}`;
}

/** The text of every issue, under the first one's title. With none, it is the fix's message. */
export function statementOf({ issues, message }: Report): string {
  const texts: (ReportedIssue | CommitMessage)[] =
    message && !issues.some(hasTitle) ? [message] : issues.filter(hasTitle);
  return texts.map(({ title, body }) => `# ${title}\n\n${body}`.trim()).join("\n\n");
}

function mergeIssues(preferred: Report, other: Report, pull: number | null | undefined): ReportedIssue[] {
  const all = [...preferred.issues, ...other.issues];
  const best = [...all.filter(hasTitle), ...all].filter(
    (issue, index, ranked) => ranked.findIndex(({ number }) => number === issue.number) === index,
  );
  // A dataset's statement or a pull request's text only stands in for the issues themselves.
  const isIssue = ({ number }: ReportedIssue): boolean => number !== null && number !== pull;
  const real = best.filter(isIssue).sort((a, b) => (a.number ?? 0) - (b.number ?? 0));
  return real.some(hasTitle) ? real : [...best.filter((issue) => !isIssue(issue)).slice(0, 1), ...real];
}

/** Two accounts of one bug as one. GitHub's word beats a file's, and otherwise what was known first stands. */
export function mergeReports(known: Report, news: Report): Report {
  const [preferred, other] = news.traced ? [news, known] : [known, news];
  const fix = [preferred.fix, other.fix].find((each) => each?.commit || each?.patch_blob) ?? preferred.fix ?? other.fix;
  return {
    ...preferred,
    licence: preferred.licence ?? other.licence,
    message: news.message ?? known.message,
    issues: mergeIssues(preferred, other, fix?.pull),
    fix,
    linked_pulls: [...new Set([...preferred.linked_pulls, ...other.linked_pulls])],
    test: preferred.test ?? other.test,
    why_no_fix: fix?.commit ? null : preferred.why_no_fix,
  };
}

/** What `reproduce` would be given for it. */
export function requestOf(report: Report, readBlob: (hash: string) => string): BugRequestInput {
  const { clone_url: repo, fix, test } = report;
  const base = fix?.base_commit;
  const source: BugRequestInput["source"] | null =
    repo && fix?.commit
      ? { kind: "git", repo, fix: fix.commit, base: base ?? undefined }
      : repo && base && fix.patch_blob
        ? { kind: "patch", repo, base, patch: readBlob(fix.patch_blob), fixed_at: fix.fixed_at ?? undefined }
        : null;
  if (!source) throw new CouldNotRun("bad_input", `Its fix is not known. ${report.why_no_fix ?? ""}`.trim());
  if (!hasText(report)) throw new CouldNotRun("bad_input", "The text of its issue is not known.");
  if (changesIn(fix?.paths ?? []) === "no_source") {
    const lookUp = report.why_no_fix ? `${report.why_no_fix} ` : "";
    throw new CouldNotRun("bad_input", `${lookUp}Its patch changes only tests, docs or CI, so it can't be the fix.`);
  }
  return {
    source,
    issue: lacksIssue(report) ? `# ${titleOf(report).replace(/(?<=\S)\s*\(#\d+\)$/, "")}` : statementOf(report),
    test: test ? { name: test.path.replace(/.*\//, ""), path: test.path, content: readBlob(test.blob) } : undefined,
    pull: fix?.pull ?? undefined,
    issue_url: (!lacksIssue(report) && report.issues[0]?.url) || undefined,
  };
}
