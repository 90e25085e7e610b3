import { type FailureMatch, isStockLine } from "../../engine/checks";
import type { Cast, Consensus } from "./consensus";
import type { Rubric } from "./rubric";

/** Whose word it takes that a verified bug's test fails for the reported reason. */
export function whoMatches(match: FailureMatch | null): "rules" | "model" | "reviewer" {
  if (match?.verdict === "unclear") return "reviewer";
  if (match?.call_id) return "model";
  // Findings that 0.1.0 stored may rest on a runner's stock text.
  const quoted = /^The issue and the failure both say "(.*)"\.$/.exec(match?.reason ?? "")?.[1];
  return quoted && isStockLine(quoted) ? "reviewer" : "rules";
}

/** Whether an approval with this rubric would leave it unproven that the failure is the reported one. */
export function lacksYes(match: FailureMatch | null, rubric: Rubric | null | undefined): boolean {
  return whoMatches(match) === "reviewer" && rubric?.reported_failure !== "yes";
}

/** The same of an approved version, whose approvals may be older than the question or the newest verification. */
export function allLackYes(
  match: FailureMatch | null,
  { standing, adjudication }: Consensus<Cast & { rubric: Rubric | null }>,
): boolean {
  const approvals = [...standing, ...(adjudication ? [adjudication] : [])].filter(
    (each) => each.decision === "approve",
  );
  return approvals.every(({ rubric }) => lacksYes(match, rubric));
}

export const askForYes = (id: string): string =>
  `It is unclear whether the test of ${id} fails for the reported reason. If it does, approve it with --reported-failure yes, or answer Yes to "Right failure".`;
