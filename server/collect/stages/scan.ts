import { z } from "zod";
import { CouldNotRun, Paused } from "../../engine/base";
import { type Context, defineStage, PRIORITY, readSetting, type Stage } from "../../platform";
import { advance, findRepository, learnFacts, settle, updateRepository } from "../discovery/repositories";
import { recordLead } from "../reports/record-lead";
import { DISCOVERY_RULES } from "../rules/discovery";
import { type Lead, leadByNumber } from "../rules/lead";
import type { RepositoryFacts } from "../rules/repository";
import { GONE, repositoryLink } from "./screen";

/** A job that is killed loses no more than this. */
const ISSUES_A_JOB = 20;

interface Scanned {
  /** Null where the repository is gone. */
  facts: RepositoryFacts | null;
  leads: Lead[];
  /** Issues that GitHub failed to answer for. They are asked about again, and hold up no others. */
  untraced: Lead[];
  /** As it was given, since the rule may change while this runs. */
  since: string | null;
  cursor: string | null;
  more: boolean;
}

function issuesSince(context: Context): string | null {
  const day = readSetting(context, DISCOVERY_RULES).issues_since;
  return day && `${day}T00:00:00Z`;
}

/** The next few closed issues of a repository, each with its fix. */
export const scanStage: Stage<"scan", number> = defineStage({
  kind: "scan",
  label: "Scan",
  needs: ["server"],
  limit: "github",
  priority: PRIORITY.discovery + 3,
  subject: z.int(),
  link: repositoryLink,
  prepare(context, job) {
    const { name, issues_cursor } = findRepository(context, job.subject);
    return { name, cursor: issues_cursor, since: issuesSince(context) };
  },
  async run({ name, cursor, since }, { github }, task) {
    task.step("Listing closed issues", 0.05);
    const facts = await github.getRepository(name, task);
    const done: Scanned = { facts, leads: [], untraced: [], since, cursor, more: false };
    if (!facts) return done;

    const listed = await github.listClosedIssues(facts, { cursor, since }, task);
    const now = listed.issues.slice(0, ISSUES_A_JOB);
    for (const [index, issue] of now.entries()) {
      task.step(`Tracing issue ${issue.number}`, 0.1 + (0.9 * index) / now.length);
      try {
        if (!done.leads.some(({ issues }) => issues.some(({ number }) => number === issue.number))) {
          const { lead, why_no_fix } = await github.trace(facts, issue.number, task);
          if (why_no_fix === null) done.leads.push(lead);
          task.log(`${why_no_fix ?? `Fixed by pull request ${lead.fix?.pull}.`}\n`);
        }
      } catch (error) {
        if (!(error instanceof CouldNotRun)) throw error;
        // What was paid for in requests is kept. The next job meets the trouble at its first issue.
        if (index > 0) return { ...done, more: true };
        if (error instanceof Paused) throw error;
        // This throws if GitHub as a whole is down, or refuses the token.
        await github.getRepository(name, task);
        task.log(`${error.message}\n`);
        done.untraced.push(leadByNumber(facts, issue.number));
      }
      done.cursor = issue.cursor;
    }
    return now.length < listed.issues.length
      ? { ...done, more: true }
      : { ...done, cursor: listed.cursor, more: listed.more };
  },
  commit(context, job, { facts, leads, untraced, since, cursor, more }) {
    const asked = findRepository(context, job.subject);
    if (!facts && asked.decided_by === "curator")
      throw new CouldNotRun("bad_input", `${GONE} If it is gone for good, drop it.`);
    if (!facts) return void settle(context, asked.id, "dropped", { decided_by: "rules", reason: GONE });
    const { id, scanned_at } = learnFacts(context, asked, facts);
    for (const lead of leads) recordLead(context, lead, { origin: "discovered", traced: { why_no_fix: null } });
    for (const lead of untraced) recordLead(context, lead, { origin: "discovered", hidden: true });
    const startsOver = (issuesSince(context) ?? "") < (since ?? "");
    const progress = {
      issues_cursor: startsOver ? null : cursor,
      scanned_at: more ? scanned_at : new Date().toISOString(),
    };
    const repository = updateRepository(context, id, progress);
    if (more || startsOver) advance(context, repository);
  },
});
