import type { CouldNotRun } from "../../engine/base";
import type { Recipe } from "../../engine/languages";
import { editedCode, listParts, type VersionContent, type VersionDraft } from "../../engine/task";
import type { Context, Job } from "../../platform";
import { withInstallOf } from "../rules/lean";
import { borrowRecipe, withRecipe } from "../rules/recipe";
import type { Version } from "../versions/evidence";
import { beginRound, endRound, versionOfCandidate } from "./advance";
import { verifiedNeighbours } from "./neighbours";
import {
  type Attempt,
  attemptsAt,
  draftOf,
  hasVerified,
  type NewRound,
  newestRound,
  recordAttempt,
  recordRound,
  roundsOf,
} from "./record";

/** A recipe that verified for one of the repository's nearest fixes, and that this one can use. */
function neighbourRecipe(context: Context, content: VersionContent): { recipe: Recipe; instance_id: string } | null {
  for (const { content: neighbour } of verifiedNeighbours(context, content)) {
    if (context.later.isRejected(context, neighbour.instance_id)) continue;
    const recipe = borrowRecipe(content.recipe, neighbour.recipe);
    if (recipe && !(recipe.revised && context.config.sandbox === "local"))
      return { recipe, instance_id: neighbour.instance_id };
  }
  return null;
}

/** A curator's retry from the start that has no round yet. */
function pendingRetry(context: Context, candidateId: string): Attempt | null {
  const attempt = attemptsAt(context, candidateId).at(-1);
  return attempt?.stage === "start" && roundsOf(context, attempt).length === 0 ? attempt : null;
}

/** What verified for this candidate before. Running it again then gives the same version, and asks no model. */
export function earlierDraft(context: Context, candidateId: string): VersionDraft | null {
  const attempt = attemptsAt(context, candidateId).at(-1);
  const isUnfinished = attempt && !roundsOf(context, attempt).some(({ draft_blob }) => draft_blob);
  const isFreshStart = attempt?.stage === "start" && attempt.asked_by !== null && isUnfinished;
  return isFreshStart ? null : draftOf(context, newestRound(context, candidateId, hasVerified));
}

/** The draft in an environment that is known to work, if there is one, with the rules' own to fall back on. */
export function withReuse(
  context: Context,
  candidateId: string,
  planned: VersionDraft,
): { draft: VersionDraft; borrowed_from?: string } {
  if (planned.content.recipe.revised) return { draft: planned };
  const verified = earlierDraft(context, candidateId);
  const earlier = verified?.content;
  const draft = withInstallOf(verified, planned);
  const { content } = draft;
  const found = earlier
    ? { recipe: borrowRecipe(content.recipe, earlier.recipe), instance_id: earlier.instance_id }
    : neighbourRecipe(context, content);
  if (!found?.recipe) return { draft };
  return {
    draft: { ...draft, content: withRecipe(content, found.recipe), by_rule: content.recipe },
    borrowed_from: found.instance_id,
  };
}

const NOTES = {
  fix: "With the fix's own tests.",
  given: "With the test that was given.",
  model: "With the test that the model wrote before.",
};

type Facts = Pick<NewRound, "language" | "fix_has_tests">;

/** Running a candidate again verifies what a curator made of it, in place of the rules' draft. */
function verifyEdited(context: Context, job: Job, facts: Facts, { content, workspace_blob }: Version): undefined {
  const attempt = recordAttempt(context, { candidate_id: job.subject, stage: "verify", first_job_id: job.id });
  beginRound(context, job, attempt, {
    ...facts,
    action: "verify_again",
    note: `With the ${listParts(editedCode(content))} that a curator edited.`,
    draft: { content, workspace_blob, start_patch_blob: null, test: null },
  });
}

export function firstRound(
  context: Context,
  job: Job,
  { draft, ...facts }: Facts & Pick<NewRound, "draft">,
): CouldNotRun | undefined {
  const candidate_id = job.subject;
  const current = versionOfCandidate(context, candidate_id);
  if (current && editedCode(current.content).length > 0) return verifyEdited(context, job, facts, current);
  const toRun = draft && withReuse(context, candidate_id, draft);
  const attempt =
    pendingRetry(context, candidate_id) ??
    recordAttempt(context, { candidate_id, stage: "start", first_job_id: job.id });
  const note = draft ? NOTES[draft.content.test_origin] : "";
  if (toRun) {
    beginRound(context, job, attempt, { ...facts, ...toRun, note, action: toRun.borrowed_from ? "reuse" : "rules" });
    return undefined;
  }
  const round = recordRound(context, attempt, { ...facts, action: "rules", note, draft: null });
  const noTest = { outcome: "no_test", reason: "The fix has no tests of its own." } as const;
  return endRound(context, job, attempt, round, noTest);
}
