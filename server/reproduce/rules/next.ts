import { dollars, listSome, plural } from "../../engine/base";
import { mayNeedServices } from "../../engine/languages";
import type { RoundOutcome, Spending, VersionContent, VersionDraft } from "../../engine/task";
import type { Budget } from "../../platform";
import { otherInstall, type Seen } from "./lean";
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
  if (used.usd >= budget.usd) return spent(dollars(budget.usd), "USD");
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
  seen?: Seen;
}

/** What rules can still try by themselves after a round that fell short. `variables` are an imported Dockerfile's. */
export function fallbackFor(
  { outcome, draft, ran, seen }: RoundsSoFar,
  variables: Record<string, string>,
): { note: string; draft: VersionDraft } | null {
  if (!draft || !ran) return null;
  const { by_rule, content, ...rest } = draft;
  const next = (note: string, changed: VersionContent): ReturnType<typeof fallbackFor> => ({
    note,
    draft: { ...rest, content: changed },
  });
  if (by_rule && outcome !== "verified") {
    return next("The reused recipe didn't verify this fix, so the rules' own is tried.", withRecipe(content, by_rule));
  }
  const other = otherInstall({ ...rest, content }, outcome === "verified", seen);
  if (other) return other;
  if (outcome === "verified" || outcome === "build_failed") return null;
  if (content.test_origin === "model" || content.recipe.revised) return null;

  const names = Object.keys(variables);
  if (names.length > 0 && !content.recipe.variables && outcome !== "test_rejected") {
    const note = `With the variables that its imported Dockerfile sets: ${listSome(names)}.`;
    return next(note, withRecipe(content, { ...content.recipe, variables }));
  }

  // They stay in the test patch, where no patch can change them.
  const needy = content.test_files.filter(mayNeedServices);
  const test_files = content.test_files.filter((file) => !needy.includes(file));
  const wasCutShort = outcome === "smoke_failed" || outcome === "run_error";
  if (!wasCutShort || needy.length === 0 || test_files.length === 0) return null;
  return next(`Without ${listSome(needy)}, which may need a service.`, { ...content, test_files });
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
