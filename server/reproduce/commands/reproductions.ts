import type { CandidateView } from "../../collect";
import { describeLeftOut } from "../../engine/task";
import { BATCH, EXIT, finishWork, remark, type Session } from "../../platform";
import { getCandidate, getReproduction } from "../candidates/read";
import type { ReproductionView } from "../views/candidates";

const STATE_WORDS = {
  verified: "verified",
  not_reproduced: "not reproduced",
  error: "could not run",
  queued: "queued",
  running: "running",
};

export function describeReproduction(result: ReproductionView): string {
  const lists = (["FAIL_TO_PASS", "PASS_TO_PASS", "flaky"] as const).map((list) => `${list} ${result[list].length}`);
  const where = result.dockerfile_built ? `in ${result.sandbox}` : "locally, with its Dockerfile not built";
  return [
    `${result.instance_id ?? result.candidate_id}: ${STATE_WORDS[result.state]}`,
    `  ${result.reason}`,
    ...(result.sandbox ? [`  ${lists.join(", ")}. Ran ${where}.`] : []),
    ...(result.files_left_out_for_time > 0 ? [`  ${describeLeftOut(result.files_left_out_for_time)}`] : []),
  ].join("\n");
}

/** New inputs for a known fix replace its instance's version, and the approval stays with the old one. */
function warnOfReplacedApproval({ context }: Session, { instance_id, version, candidate_id }: ReproductionView): void {
  if (!instance_id || !version) return;
  const approved = context.later.replacedApproval(context, instance_id);
  if (!approved) return;
  const wayBack =
    approved.candidate_id === candidate_id
      ? `redo ${candidate_id} --restore ${approved.version}`
      : `reproduce ${approved.candidate_id}`;
  remark(`This replaces an approved version of ${instance_id}. To go back, run \`bugsmith ${wayBack}\`.`);
}

export async function finishReproductions(
  session: Session,
  candidates: readonly CandidateView[],
): Promise<ReproductionView[]> {
  const ids = candidates.map((candidate) => candidate.id);
  const current = (): CandidateView[] => ids.map((id) => getCandidate(session.context, id));
  const finishCurrent = (): Promise<void> =>
    finishWork(
      session,
      current().flatMap(({ id }) => [BATCH.candidate(id), BATCH.narrowing(id)]),
      () => current().map(({ progress }) => progress),
    );
  await finishCurrent();
  // One that GitHub showed to share another's fix goes on as that other.
  await finishCurrent();
  const results = ids.map((id) => getReproduction(session.context, id));
  for (const result of results) warnOfReplacedApproval(session, result);
  if (results.some((result) => result.state === "error")) process.exitCode = EXIT.couldNotRun;
  return results;
}
