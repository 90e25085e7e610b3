import { sum } from "../../../platform/rules";
import type { BoardInstance, Measure, Run } from "./board";

function joinRuns(train: Run, test: Run, instances: readonly BoardInstance[]): Run {
  const owners = instances.map(({ split }) => (split === "train" ? train : test));
  const figures = (measure: Measure): (number | null)[] | null =>
    (train.sheet[measure] ?? test.sheet[measure]) && owners.map(({ sheet }, place) => sheet[measure]?.[place] ?? null);
  const costs = [train, test].flatMap(({ stated_cost }) =>
    stated_cost ? stated_cost.usd_each * stated_cost.instances : [],
  );
  return {
    ...test,
    train_id: train.id,
    sheet: {
      outcomes: owners.map(({ sheet }, place) => sheet.outcomes[place]).join(""),
      located: owners.map(({ sheet }, place) => sheet.located[place]).join(""),
      prediction_ids: owners.map(({ sheet }, place) => sheet.prediction_ids[place] ?? 0),
      near_copies: [...train.sheet.near_copies, ...test.sheet.near_copies],
      cost_usd: figures("cost_usd"),
      tokens: figures("tokens"),
      seconds: figures("seconds"),
    },
    stated_cost: costs.length === 2 ? { usd_each: sum(costs) / instances.length, instances: instances.length } : null,
    verdicts: new Map([...train.verdicts, ...test.verdicts]),
  };
}

/** Whole runs out of those on each split, paired from the newest back. One without a partner is left out. */
export function joinSplits(train: readonly Run[], test: readonly Run[], instances: readonly BoardInstance[]): Run[] {
  return test.flatMap((run, at) => {
    const partner = train[at + train.length - test.length];
    return partner ? joinRuns(partner, run, instances) : [];
  });
}
