import { z } from "zod";
import { binomial, sum, Z_95 } from "./intervals";
import { signFlipTest } from "./sign-flip";

/** Paired differences, one for each instance, as whole numbers of which `scale` make a whole instance. */
export interface Contrast {
  differences: readonly number[];
  scale: number;
}

export const effectSchema = z.object({
  difference: z.number(),
  ci_low: z.number(),
  ci_high: z.number(),
  won: z.int(),
  lost: z.int(),
  p: z.number().describe("Exact and two-sided"),
});
export type Effect = z.infer<typeof effectSchema>;

/** The two-sided p-value of these differences' sizes adding up to `total`. */
function twoSided(differences: readonly number[], total: number): number {
  const sizes = new Map<number, number>();
  for (const size of differences.map(Math.abs)) if (size > 0) sizes.set(size, (sizes.get(size) ?? 0) + 1);
  return Math.abs(total) > sum(differences.map(Math.abs)) ? 0 : signFlipTest(sizes, total);
}

/** The exact chance of a lead this large or larger, if each difference's sign were a fair toss. */
export function oneSidedTest({ differences }: Contrast): number {
  const total = sum(differences);
  // Flipping a sign moves the sum by an even number.
  return total > 0 ? twoSided(differences, total) / 2 : 1 - twoSided(differences, 2 - total) / 2;
}

/** The interval is Bonett and Price's: a win and a loss are added, so that it has width where all instances agree. */
export function effectOf({ differences, scale }: Contrast): Effect {
  const padded = [...differences.map((difference) => difference / scale), 1, -1];
  const centre = sum(padded) / padded.length;
  const margin = (Z_95 * Math.sqrt(sum(padded.map((value) => (value - centre) ** 2)))) / padded.length;
  const total = sum(differences);
  return {
    difference: total / scale / (differences.length || 1),
    ci_low: Math.max(-1, centre - margin),
    ci_high: Math.min(1, centre + margin),
    won: differences.filter((difference) => difference > 0).length,
    lost: differences.filter((difference) => difference < 0).length,
    p: twoSided(differences, total),
  };
}

/** Holm's correction, in the order given. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  let highest = 0;
  for (const [rank, [index, p]] of [...pValues.entries()].sort(([, a], [, b]) => a - b).entries()) {
    highest = Math.max(highest, Math.min(1, p * (pValues.length - rank)));
    adjusted[index] = highest;
  }
  return adjusted;
}

/** The share of instances that an arm is assumed to lose by chance, in working out what can be detected. */
export const ASSUMED_LOSSES = 0.05;

function powerOf(instances: number, alpha: number, gain: number): number {
  const differing = Math.min(1, gain + 2 * ASSUMED_LOSSES);
  let power = 0;
  for (let tosses = 1; tosses <= instances; tosses++) {
    const weight = binomial(tosses, instances, differing);
    if (weight < 1e-9) continue;
    for (let wins = tosses, tail = binomial(wins, tosses); tail <= alpha; tail += binomial(--wins, tosses)) {
      power += weight * binomial(wins, tosses, (gain + ASSUMED_LOSSES) / differing);
    }
  }
  return power;
}

/** The smallest true gain in rate that a one-sided test of single runs finds four times in five. Null if none. */
export function smallestGain(instances: number, alpha: number): number | null {
  let low = 0;
  let high = 1 - 2 * ASSUMED_LOSSES;
  if (powerOf(instances, alpha, high) < 0.8) return null;
  while (high - low > 0.001) {
    const middle = (low + high) / 2;
    if (powerOf(instances, alpha, middle) < 0.8) low = middle;
    else high = middle;
  }
  return high;
}

/** How many wins, with no loss, a one-sided test needs. */
export const fewestWins = (alpha: number): number => Math.ceil(Math.log2(1 / alpha));
