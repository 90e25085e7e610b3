import type { Report } from "../../domain/report";
import type { Ports } from "../../ports";
import type { Traced } from "../../ports/github";
import type { Task } from "../../ports/task";
import { GONE } from "./screen";

/** Asks GitHub for what a pasted address or an imported record lacks. */
export async function trace({ repo, issues, fix }: Report, { github }: Ports, task: Task): Promise<Traced> {
  task.step("Asking GitHub", 0.3);
  const pull = fix?.pull;
  const issue = issues.find(({ number }) => number !== null && number !== pull)?.number;
  const number = issue ?? pull;
  if (!repo || !number) return { lead: null, why_no_fix: "It names no issue or pull request to ask GitHub about." };
  const facts = await github.getRepository(repo, task);
  if (!facts) return { lead: null, why_no_fix: GONE };
  const traced = await (issue && pull ? github.tracePair(facts, issue, pull, task) : github.trace(facts, number, task));
  task.log(`${traced.why_no_fix ?? `Fixed by pull request ${traced.lead.fix?.pull}.`}\n`);
  return traced;
}
