import { eq } from "drizzle-orm";
import { z } from "zod";
import { candidates } from "../../../db/schema";
import { BATCH, type Context, defineStage, PRIORITY, type Stage } from "../../platform";
import { recordLead } from "../reports/record-lead";
import { findCandidate, findReportRow, readReport, renameInKeys, saveReport } from "../reports/store";
import { awaitsKeeping, type Fix, hasText, type Report, type Traced } from "../rules";
import { GONE } from "./repository";

/** A cherry-pick, a follow-up or a fork's commit can name a number whose fix on GitHub is another commit. */
function isOtherThanMined(told: Fix, { message, traced, fix }: Report): boolean {
  // Of a pull request that was rebased, each commit was mined alone and with no number.
  const mayHoldIt = told.merge_method === "rebase" && !fix?.pull;
  return message !== undefined && !traced && told.commit !== fix?.commit && !mayHoldIt;
}

/** Gives the candidate that holds the answer, which is another if the two turn out to share a fix. */
function recordTrace(context: Context, candidateId: string, { lead, why_no_fix }: Traced): string {
  const row = findReportRow(context, candidateId);
  const { id, origin, wanted } = findCandidate(context, row.candidate_id);
  const report = readReport(context, row);
  if (!awaitsKeeping(origin)) return id;
  if (lead?.fix && isOtherThanMined(lead.fix, report)) {
    saveReport(context, id, { ...report, traced: true });
    return id;
  }
  if (lead) {
    renameInKeys(context, report.repo ?? "", lead.repo);
    return recordLead(context, lead, { origin: "discovered", traced: { why_no_fix }, about: id }).id;
  }
  const isMistyped = origin === "discovered" && !wanted && !hasText(report);
  // A missing repository may only be hidden from this token, so later runs ask again.
  saveReport(context, id, { ...report, traced: isMistyped || why_no_fix !== GONE, why_no_fix });
  if (isMistyped) context.db.update(candidates).set({ dismissed: true }).where(eq(candidates.id, id)).run();
  return id;
}

/** Asks GitHub for what a pasted address or an imported record lacks. */
export const traceStageThen = (reproduce: (context: Context, candidateId: string) => void): Stage<"trace", string> =>
  defineStage({
    kind: "trace",
    label: "Trace",
    needs: ["server"],
    limit: "github",
    priority: PRIORITY.single,
    subject: z.string(),
    link: ({ subject, batch }) => ({
      noun: "candidate",
      url: batch === BATCH.candidate(subject) ? `/candidates/${subject}` : `/triage?show=all&id=${subject}`,
    }),
    prepare: (context, job) => readReport(context, findReportRow(context, job.subject)),
    async run({ repo, issues, fix }, { github }, task): Promise<Traced> {
      task.step("Asking GitHub", 0.3);
      const pull = fix?.pull;
      const issue = issues.find(({ number }) => number !== null && number !== pull)?.number;
      const number = issue ?? pull;
      if (!repo || !number) return { lead: null, why_no_fix: "It names no issue or pull request to ask GitHub about." };
      const facts = await github.getRepository(repo, task);
      if (!facts) return { lead: null, why_no_fix: GONE };
      const traced = await github.trace(facts, number, task, issue && pull ? pull : null);
      task.log(`${traced.why_no_fix ?? `Fixed by pull request ${traced.lead.fix?.pull}.`}\n`);
      return traced;
    },
    commit(context, job, traced) {
      const id = recordTrace(context, job.subject, traced);
      if (job.batch === BATCH.candidate(job.subject)) reproduce(context, id);
    },
  });
