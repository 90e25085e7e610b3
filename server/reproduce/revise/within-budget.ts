import type { Ledger } from "../../engine/ports";
import type { Budget } from "../../platform";
import { budgetSpent, type Used } from "../rules/next";

const NOTHING_USED: Used = { tokens: 0, usd: 0, rounds: 0, minutes: 0 };

export class BudgetSpent extends Error {}

/** The same ledger, which also holds the calls of one round to the attempt's budget. */
export function withinBudget(ledger: Ledger, budget: Budget, before = NOTHING_USED): Ledger {
  const used = { ...before };
  const started = performance.now();
  return {
    ...ledger,
    async requireBudget() {
      const spent = budgetSpent({ ...used, minutes: before.minutes + (performance.now() - started) / 60_000 }, budget);
      if (spent) throw new BudgetSpent(spent);
      await ledger.requireBudget();
    },
    record(call) {
      used.tokens += call.counted.tokens;
      used.usd += call.counted.usd;
      return ledger.record(call);
    },
  };
}
