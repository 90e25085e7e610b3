import { dollars, plural } from "../../engine/base";
import type { RoundOutcome, Spending, VersionDraft } from "../../engine/task";
import type { Budget } from "../../platform";
import { withRecipe } from "./recipe";
import { type Action, isBrokenEnvironment, isModelAction, type ModelAction } from "./round";

export interface Used extends Spending {
  rounds: number;
  minutes: number;
}

/** Why the model gets no further round, or null while it does. */
export function budgetSpent(used: Used, budget: Budget): string | null {
  const spent = (amount: string, setting: string): string =>
    `The budget of ${amount} is spent (BUGSMITH_REPAIR_${setting}).`;
  if (budget.usd !== null && used.usd >= budget.usd) return spent(dollars(budget.usd), "USD");
  if (used.tokens >= budget.tokens) return spent(`${budget.tokens.toLocaleString("en")} tokens`, "TOKENS");
  if (used.rounds >= budget.rounds) return spent(`${plural(budget.rounds, "round")} with the model`, "ROUNDS");
  return used.minutes >= budget.minutes ? spent(plural(budget.minutes, "minute"), "MINUTES") : null;
}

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
