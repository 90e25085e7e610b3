import { CouldNotRun, Paused } from "../../domain/errors";
import { type Lead, leadByNumber } from "../../domain/lead";
import type { RepositoryFacts } from "../../domain/repository";
import type { Ports } from "../../ports";
import type { Task } from "../../ports/task";

/** A job that is killed loses no more than this. */
const ISSUES_A_JOB = 20;

export interface Scanned {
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

/** The next few closed issues of a repository, each with its fix. */
export async function scan(
  { name, cursor, since }: { name: string; cursor: string | null; since: string | null },
  { github }: Ports,
  task: Task,
): Promise<Scanned> {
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
}
