import { binomial, type Interval } from "./intervals";

/** The differences that are not 0 times the sum of their sizes. Past it, the exact sum takes too long. */
const MOST_EXACT_WORK = 10_000_000;
const NEGLIGIBLE = 1e-20;

/** How many differences have each size, which is a whole number above 0. */
export type Sizes = ReadonlyMap<number, number>;

export function sumOver(sizes: Sizes, term: (size: number) => number): number {
  let sum = 0;
  for (const [size, count] of sizes) sum += count * term(size);
  return sum;
}

/** The chance that the sizes which get a plus by a fair toss add up to at most `most`. */
function exactTail(sizes: Sizes, most: number): number {
  let chances = new Float64Array(most + 1);
  chances[0] = 1;
  for (const [size, count] of sizes) {
    const next = new Float64Array(most + 1);
    const first = chances.findIndex(isLikely);
    const last = chances.findLastIndex(isLikely);
    if (first < 0) return 0;
    for (let plusses = 0; plusses <= count; plusses++) {
      const weight = binomial(plusses, count);
      const shift = plusses * size;
      if (!isLikely(weight)) continue;
      for (let sum = first, end = Math.min(last, most - shift); sum <= end; sum++) {
        (next[sum + shift] as number) += weight * (chances[sum] as number);
      }
    }
    chances = next;
  }
  return chances.reduce((sum, chance) => sum + chance, 0);
}

const isLikely = (chance: number): boolean => chance > NEGLIGIBLE;

/** The standard normal's upper tail, by Simpson's rule. */
function normalTail(z: number): number {
  const steps = 400;
  const width = 0.025;
  let sum = 0;
  for (let step = 0; step <= steps; step++) {
    sum += (step % steps === 0 ? 1 : 2 + 2 * (step % 2)) * Math.exp(-((z + step * width) ** 2) / 2);
  }
  return (sum * width) / 3 / Math.sqrt(2 * Math.PI);
}

/** The two-sided p-value of differences with these sizes adding up to `sum`, if each sign were a fair toss. */
export function signFlipTest(sizes: Sizes, sum: number): number {
  const total = sumOver(sizes, (size) => size);
  const tail =
    sumOver(sizes, () => 1) * total <= MOST_EXACT_WORK
      ? exactTail(sizes, (total - Math.abs(sum)) / 2)
      : normalTail((Math.abs(sum) - 1) / Math.sqrt(sumOver(sizes, (size) => size * size)));
  return Math.min(1, 2 * tail);
}

/** No sum of fair signs has a tail over this many times the normal curve's (Bentkus and Dzindzalieva). */
const MOST_OVER_NORMAL = 3.18;
/** Room for the terms that the lower bound's series leaves out. */
const MARGIN = 1.5;
/** As a multiple of the lean that a normal curve would need. */
const MOST_LEAN = 1.25;

/** By Mills' ratio, the normal curve's two tails are between z / (1 + z²) and 1 / z of this. */
const density = (z: number): number => Math.sqrt(2 / Math.PI) * Math.exp(-(z * z) / 2);

/** From Cramér's series for how much thinner the tails are than the normal curve's, or 0 where that doesn't serve. */
function lowerBound(sizes: Sizes, sum: number, variance: number): number {
  // The sums come in steps, and this one may lie just past a step.
  const reach = Math.abs(sum) + Math.max(...sizes.keys());
  const z = reach / Math.sqrt(variance);
  const thinning = (z ** 4 * sumOver(sizes, (size) => size ** 4)) / (12 * variance * variance);
  // Where a few large sizes make up the variance, leaning the signs a little doesn't reach the sum.
  const lean = (MOST_LEAN * reach) / variance;
  if (thinning > 1 || sumOver(sizes, (size) => size * Math.tanh(lean * size)) < reach) return 0;
  return (density(z) * z * Math.exp(-thinning)) / (1 + z * z) / MARGIN;
}

/** Brackets the sign-flip test's p-value, far faster than it can be summed. */
export function signFlipBounds(sizes: Sizes, sum: number): Interval {
  const variance = sumOver(sizes, (size) => size * size);
  const z = Math.abs(sum) / Math.sqrt(variance);
  // Within one standard deviation, p is at least 3/16 (Dvořák and Klein).
  if (!(z > 1)) return { low: 3 / 16, high: 1 };
  return { low: lowerBound(sizes, sum, variance), high: (MOST_OVER_NORMAL * density(z)) / z };
}
