import { z } from "zod";
import { plural } from "../../../engine/base";
import { effectOf, fewestWins, oneSidedTest } from "../../../platform/rules";
import { contrastOf, measure, type Trial } from "./measure";
import type { Plan } from "./plan";

/** The chance that any try on one held-out set promotes a change which does nothing. */
const GATE_ALPHA = 0.05;

export const rulingSchema = z.object({
  verdict: z.enum(["promoted", "rejected", "inconclusive"]),
  reasons: z.array(z.string()),
  test: z
    .object({ instances: z.int(), won: z.int(), lost: z.int(), p: z.number().describe("One-sided"), alpha: z.number() })
    .nullable()
    .describe("Null where no test could be made"),
});
export type Ruling = z.infer<typeof rulingSchema>;

/**
 * Try k gets 1/(k(k+1)) of alpha, and these add up to 1. A try counts from when it is planned, and not from when it is
 * taken to the gate, or a curator could run many and bring the luckiest.
 */
export function shareOfAlpha(
  plan: Pick<Plan, "split" | "instances" | "arms" | "alpha">,
  earlier: readonly Pick<Plan, "instances" | "gate">[],
): Plan["gate"] {
  if (plan.split !== "test") return null;
  const ids = new Set(plan.instances.map(({ instance_id }) => instance_id));
  const k =
    1 + earlier.filter(({ gate, instances }) => gate && instances.some((one) => ids.has(one.instance_id))).length;
  return { try: k, alpha: Math.min(plan.alpha, GATE_ALPHA) / (k * (k + 1)) / (plan.arms.length - 1) };
}

const figure = (value: number): string => String(Number(value.toPrecision(2)));

/** Rules on one arm. All that it may weigh was fixed in the plan before the run, or stored by the run. */
export function gate(plan: Plan, trials: readonly Trial[], index: number, currentHash: string): Ruling {
  const measured = measure(plan, trials);
  const baseline = measured[0];
  const arm = measured[index];
  const learned = new Set(plan.arms[index]?.learned_from);
  const isHeldOut = plan.instances.map(({ repo }) => !learned.has(repo.toLowerCase()));
  const whole = contrastOf([arm], [baseline]);
  const obstacles = [
    ...(plan.gate ? [] : ["It ran on the train split, which is not held out."]),
    ...(plan.gate && !isHeldOut.includes(true) ? ["It learned from every repository that it ran on."] : []),
    ...(plan.arms[0]?.hash === currentHash ? [] : ["The baseline that it ran against is no longer current."]),
    ...(baseline?.faults.map((fault) => `The baseline is not scored. ${fault}`) ?? []),
    ...(arm?.faults.map((fault) => `It is not scored. ${fault}`) ?? []),
    ...(arm?.doubts ?? []),
  ];
  if (obstacles.length > 0 || !whole || !plan.gate) return { verdict: "inconclusive", reasons: obstacles, test: null };

  const contrast = { ...whole, differences: whole.differences.filter((_difference, at) => isHeldOut[at]) };
  const instances = contrast.differences.length;
  const { alpha } = plan.gate;
  const { won, lost, difference } = effectOf(contrast);
  const p = oneSidedTest(contrast);
  const leftOut = isHeldOut.length - instances;
  const ruling = (verdict: Ruling["verdict"], ...why: string[]): Ruling => ({
    verdict,
    reasons: [
      `It won ${won} and lost ${lost} of ${plural(instances, "held-out instance")}.`,
      ...(leftOut > 0 ? [`${plural(leftOut, "instance")} of repositories that it learned from did not count.`] : []),
      ...why,
    ],
    test: { instances, won, lost, p, alpha },
  });
  const share = `${figure(alpha)}, its share of alpha on try ${plan.gate.try}`;
  const within = `That holds at limits of ${plural(plan.limits.steps, "step")} and ${plural(plan.limits.minutes, "minute")}.`;
  if (p <= alpha) return ruling("promoted", `The one-sided exact p is ${figure(p)}, which is within ${share}.`, within);
  if (difference <= 0) return ruling("rejected", "It did no better than the baseline.");
  return ruling(
    "inconclusive",
    `A lead like that could be chance: the one-sided exact p is ${figure(p)}, which is above ${share}.`,
    ...(won < fewestWins(alpha) ? [`It takes at least ${fewestWins(alpha)} wins, with no loss.`] : []),
  );
}
