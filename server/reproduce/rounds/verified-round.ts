import type { VersionDraft } from "../../engine/task";
import type { Context, Job } from "../../platform";
import { setupKey } from "../rules/edited";
import type { Version } from "../versions/evidence";
import type { Attempt, Round } from "./record";
import { attemptsAt, draftOf, newestRound, recordAttempt, recordRound, roundsOf } from "./record";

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
