import { dollars, groupBy, plural } from "../../../engine/base";
import { ASSUMED_LOSSES } from "../../../platform/rules";
import { flagsFrom } from "../agents/definition";
import type { ExperimentRequest, Forecast } from "./plan";

export const signed = (difference: number): string =>
  `${difference < 0 ? "−" : difference > 0 ? "+" : ""}${Math.abs(difference * 100).toFixed(1)}`;

export const spentInWords = ({ tokens, usd }: Forecast["cost"]["most"]): string =>
  `${Math.round(tokens).toLocaleString("en")} tokens${usd ? ` (${dollars(usd)})` : ""}`;

function finds({ gain, fewest_wins }: Forecast["detects"]): string {
  const least = `It takes at least ${fewest_wins} wins, with no loss.`;
  return gain === null
    ? `There are too few instances to find any gain reliably. ${least}`
    : `A true gain of ${Math.round(gain * 100)} points is found four times in five. ${least}`;
}

export const FORECAST_ASSUMES = `This assumes one run each, and that an arm loses ${ASSUMED_LOSSES * 100}% of the instances by chance.`;

export function costInWords({ expected, most, from_runs }: Forecast["cost"]): string {
  const likely = expected
    ? `About ${spentInWords(expected)}, going by ${plural(from_runs, "earlier run")}.`
    : "There is no earlier run to go by.";
  return `${likely} The limits allow about ${spentInWords(most)}.`;
}

export function forecastInWords({ runs, cost, detects, gate }: Forecast): Record<string, string> {
  return {
    Cost: `${plural(runs, "run")}. ${costInWords(cost)}`,
    "It can detect": finds(detects),
    "At the gate": gate
      ? `This is try ${gate.try} on these instances, so each arm gets an alpha of ${Number(gate.alpha.toPrecision(2))}. ${finds(gate)}`
      : "Nothing can be promoted from the train split, and it spends no alpha.",
  };
}

export const STEP_TITLES = {
  survey: "Looking for failures on train",
  propose: "Proposed edits",
  screen: "Screening on train",
  test: "Testing on held-out repositories",
};

/** From NAME=VALUE,VALUE. */
export function gridFrom(lines: readonly string[]): ExperimentRequest["grid"] {
  const assignments = lines.flatMap((line) => {
    const [, name, values = ""] = /^([^=]*)=(.*)$/s.exec(line) ?? [];
    return name === undefined ? [line] : values.split(",").map((value) => `${name}=${value}`);
  });
  const byFlag = groupBy(
    assignments.flatMap((assignment) => Object.entries(flagsFrom([assignment]))),
    ([flag]) => flag,
  );
  return Object.fromEntries([...byFlag].map(([flag, pairs]) => [flag, pairs.map(([, value]) => value)]));
}
