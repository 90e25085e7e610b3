import { roundOutcomes } from "../../../db/schema";
import { findCandidate } from "../../collect";
import { CouldNotRun } from "../../engine/base";
import {
  mayRevise,
  type Narrowing,
  NEEDS_A_CONTAINER,
  narrowingKey,
  type RoundEnding,
  type SandboxKind,
  type VersionContent,
  type VersionDraft,
} from "../../engine/task";
import { type Context, enqueue, type Job, type Placing } from "../../platform";
import { reportGivenBug } from "../candidates/read";
import { isBrokenEnvironment, keepEditedStatement, setupKey } from "../rules";
import type { Seen } from "../rules/lean";
import { budgetSpent, fallbackFor, modelActionFor, type RoundsSoFar } from "../rules/next";
import { findVersion, type Version } from "../versions/evidence";
import { findNarrowing, queueNarrowing, recordVersion, shareNarrowing } from "../versions/record";
import { importedVariables } from "./imported-environment";
import {
  type Attempt,
  attemptsAt,
  draftOf,
  type NewRound,
  newestRound,
  type Round,
  recordAttempt,
  recordRound,
  roundsOf,
  usedBy,
} from "./record";

/** The starter set is known to work by rule, and must cost nothing. */
export function mayAskModel(context: Context, candidateId: string): boolean {
  return context.config.connections.hasModel() && findCandidate(context, candidateId).origin !== "starter";
}

/** The version that the next one follows on from. New inputs follow on from none. */
export function versionOfCandidate(context: Context, candidateId: string): Version | null {
  const { version, replacing } = findCandidate(context, candidateId);
  return version && !replacing ? findVersion(context, version) : null;
}

/** Which of the whole and the narrowed patch is gold now, so that running a bug again keeps a curator's choice. */
function chosenPatch(
  context: Context,
  current: VersionContent | undefined,
  content: VersionContent,
): string | undefined {
  const isSameFix = current && narrowingKey(current) === narrowingKey(content);
  return isSameFix && findNarrowing(context, current)?.whole_patch_blob === content.gold_patch_blob
    ? current.gold_patch_blob
    : undefined;
}

/** Stores it as its instance's current version, with the narrowed patch as gold if one is given, and verifies it. */
export function queueVerification(
  context: Context,
  job: Placing,
  { candidate_id, content: drafted, workspace_blob }: Pick<Version, "candidate_id" | "content" | "workspace_blob">,
  narrowing: Narrowing | null,
): void {
  const current = versionOfCandidate(context, candidate_id)?.content;
  const content = current ? keepEditedStatement(drafted, current) : drafted;
  const known = findNarrowing(context, drafted);
  if (known) shareNarrowing(context, content, known);
  const gold_patch_blob =
    chosenPatch(context, current, content) ?? narrowing?.narrowed_patch_blob ?? content.gold_patch_blob;
  const version = recordVersion(context, candidate_id, { ...content, gold_patch_blob }, workspace_blob);
  reportGivenBug(context, candidate_id);
  enqueue(context, { ...job, kind: "verify", subject: version });
}

/** Records a round, and queues the job that will put its draft to the test. */
export function beginRound(
  context: Context,
  job: Job,
  attempt: Attempt,
  round: NewRound & { draft: VersionDraft },
): void {
  recordRound(context, attempt, round);
  const { content, workspace_blob, start_patch_blob } = round.draft;
  const toRun = { candidate_id: attempt.candidate_id, content, workspace_blob };
  const known = start_patch_blob ? findNarrowing(context, content) : null;
  if (start_patch_blob && !known) queueNarrowing(context, job, { ...toRun, start_patch_blob });
  else queueVerification(context, job, toRun, known);
}

interface RoundResult extends RoundEnding {
  log_blob?: string;
  verification_id?: number;
  sandbox?: SandboxKind;
  stopped?: string;
  seen?: Seen;
}

const NO_TEST = "Give a test that shows the bug. A model can write one, once it is configured.";

/** An attempt that ends with no test run has no answer about the bug, so its last job fails. */
function failureOf({ outcome, reason }: RoundEnding, stopped: string | null): CouldNotRun | undefined {
  const message = [reason, stopped].filter(Boolean).join(" ");
  if (outcome === "no_test") return new CouldNotRun("unsupported", stopped ? message : `${reason} ${NO_TEST}`);
  return isBrokenEnvironment(outcome) ? new CouldNotRun("build_failed", message) : undefined;
}

/** Records how a round ended and starts the next, if there is one. Gives the failure that its job should end with. */
export function endRound(
  context: Context,
  job: Job,
  attempt: Attempt,
  round: Round,
  { sandbox, stopped: gaveUp, seen, ...result }: RoundResult,
): CouldNotRun | undefined {
  const lastRun = roundsOf(context, attempt).findLast(({ draft_blob }) => draft_blob);
  const ran = round.draft_blob !== null;
  const soFar: RoundsSoFar = {
    action: round.action,
    outcome: result.outcome,
    draft: draftOf(context, round),
    ran,
    seen,
  };
  // A curator who runs a version again wants that version's answer.
  const goesOn = attempt.stage !== "verify";
  const fallback = goesOn ? fallbackFor(soFar, importedVariables(context, attempt.candidate_id)) : null;
  const action = goesOn && !fallback && mayAskModel(context, attempt.candidate_id) ? modelActionFor(soFar) : null;
  const lacksContainer = action === "repair_environment" && sandbox && !mayRevise(sandbox);
  const stopped =
    action &&
    (gaveUp ?? (lacksContainer ? NEEDS_A_CONTAINER : budgetSpent(usedBy(context, attempt), context.config.repair)));
  const end = { round_id: round.id, job_id: job.id, ...result, stopped };
  context.db.insert(roundOutcomes).values(end).run();

  if (fallback) {
    const { language, fix_has_tests } = round;
    beginRound(context, job, attempt, { language, fix_has_tests, action: "rules", ...fallback });
  } else if (action && !stopped) enqueue(context, { ...job, kind: "revise", subject: attempt.candidate_id });
  else return failureOf((!ran && lastRun?.end) || result, stopped);
  return ran ? failureOf(result, null) : undefined;
}

/** The round that a verification ends. One that no round was waiting for, such as a curator's, is a round of its own. */
export function roundVerifiedBy(
  context: Context,
  job: Job,
  candidate_id: string,
  { content, workspace_blob }: Version,
): { attempt: Attempt; round: Round } {
  const newest = attemptsAt(context, candidate_id).at(-1);
  const last = newestRound(context, candidate_id);
  const isSame = (draft: VersionDraft | null): boolean =>
    draft !== null && setupKey(draft.content) === setupKey(content);
  if (newest && last?.attempt_id === newest.id && !last.end && isSame(draftOf(context, last)))
    return { attempt: newest, round: last };

  const isAskedFor = newest?.stage === "verify" && roundsOf(context, newest).length === 0;
  const attempt = isAskedFor ? newest : recordAttempt(context, { candidate_id, stage: "verify", first_job_id: job.id });
  const drafts = attemptsAt(context, candidate_id).flatMap((each) =>
    roundsOf(context, each).map((one) => draftOf(context, one)),
  );
  const round = recordRound(context, attempt, {
    action: "verify_again",
    note: "",
    language: content.recipe.toolchain.language,
    fix_has_tests: last?.fix_has_tests ?? content.test_origin === "fix",
    draft: drafts.findLast(isSame) ?? { content, workspace_blob, start_patch_blob: null, test: null },
  });
  return { attempt, round };
}
