import { Refusal } from "../../engine/base";
import type { TestFile, VersionDraft } from "../../engine/task";
import type { Context } from "../../platform";
import { modelActionFor } from "../rules/next";
import type { ModelAction } from "../rules/round";
import { findVerification } from "../versions/evidence";
import { type Attempt, attemptsAt, draftOf, type Round, roundsOf } from "./record";

export function newestAttempt(context: Context, candidateId: string): Attempt {
  const attempt = attemptsAt(context, candidateId).at(-1);
  if (!attempt) throw new Refusal("conflict", `${candidateId} has not been fetched yet.`);
  return attempt;
}

/** The rounds since the fix was last fetched and given to the rules, which are the ones that build on each other. */
export function roundsSinceStart(context: Context, candidateId: string): Round[] {
  const all = attemptsAt(context, candidateId);
  const start = all.findLastIndex(({ stage }) => stage === "start");
  return all.slice(Math.max(start, 0)).flatMap((attempt) => roundsOf(context, attempt));
}

export function logsOf(context: Context, { end }: Round): { title: string; blob: string }[] {
  if (end?.log_blob) {
    return [{ title: end.outcome === "smoke_failed" ? "the run with the fix" : "the build", blob: end.log_blob }];
  }
  if (!end?.verification_id) return [];
  const { runs } = findVerification(context, end.verification_id);
  return (["before", "after"] as const).flatMap((side) =>
    runs[side].slice(-1).map(({ log_blob }) => ({ title: `the run ${side} the fix`, blob: log_blob })),
  );
}

function rejectedTest({ blobs }: Context, round: Round | undefined): TestFile | null {
  const [path, blob] = Object.entries(round?.files ?? {}).find(([name]) => name !== "Dockerfile") ?? [];
  return round?.end?.outcome === "test_rejected" && path && blob ? { path, content: blobs.readText(blob) } : null;
}

export interface Story {
  action: ModelAction;
  /** The newest, or null while there is no test. */
  draft: VersionDraft | null;
  /** A test of the model's that was rejected since. */
  rejected: TestFile | null;
  /** A line for each round so far. */
  rounds: string[];
  logs: { title: string; blob: string }[];
}

const MOST_ROUNDS_TOLD = 10;

/** What the model is to do next for a candidate, and what it is told of the rounds before. */
export function storySoFar(context: Context, attempt: Attempt): Story {
  const all = roundsSinceStart(context, attempt.candidate_id);
  const last = all.at(-1);
  const lastRun = all.findLast(({ draft_blob }) => draft_blob) ?? null;
  const draft = draftOf(context, lastRun);
  const followsOn =
    last?.end &&
    last.attempt_id === attempt.id &&
    modelActionFor({ action: last.action, outcome: last.end.outcome, draft, ran: last === lastRun });
  return {
    action: followsOn || (attempt.stage === "environment" ? "repair_environment" : "write_test"),
    draft,
    rejected: rejectedTest(context, last),
    rounds: all
      .map(
        ({ action, note, end }, index) =>
          `${index + 1}. ${action}: ${note} → ${end?.outcome ?? "not run"}: ${end?.reason ?? ""}`,
      )
      .slice(-MOST_ROUNDS_TOLD),
    logs: lastRun ? logsOf(context, lastRun) : [],
  };
}
