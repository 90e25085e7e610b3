import type { RoundOutcome, VersionDraft } from "../../engine/task";
import { withRecipe } from "./neighbour";
import { type Action, isBrokenEnvironment, isModelAction, type ModelAction } from "./round";

export interface RoundsSoFar {
  action: Action;
  outcome: RoundOutcome;
  /** The newest draft, which is an earlier round's if this one made none. */
  draft: VersionDraft | null;
  /** False where the round's proposal was turned down before it ran. */
  ran: boolean;
}

/** What rules can still try by themselves after a round that didn't verify: their own recipe, in place of a reused one. */
export function fallbackFor({ outcome, draft, ran }: RoundsSoFar): VersionDraft | null {
  if (!draft?.by_rule || !ran || outcome === "verified") return null;
  const { by_rule, ...rest } = draft;
  return { ...rest, content: withRecipe(draft.content, by_rule) };
}

/** What to ask the model for next, or null where it has nothing to offer. */
export function modelActionFor({ action, outcome, draft, ran }: RoundsSoFar): ModelAction | null {
  if (outcome === "verified") return null;
  if (outcome === "no_test") return "write_test";
  if (!ran || !draft) return isModelAction(action) ? action : null;

  const origin = draft.content.test_origin;
  if (isBrokenEnvironment(outcome)) {
    return outcome === "smoke_failed" && origin === "model" ? "revise_both" : "repair_environment";
  }
  // A curator's test is theirs to change.
  if (origin === "given") return outcome === "fail_fail" || outcome === "run_error" ? "repair_environment" : null;
  return "revise_both";
}
