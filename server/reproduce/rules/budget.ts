import { plural } from "../../engine/base";
import { dollars, type Spending } from "../../engine/task";
import type { Budget } from "../../platform";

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
