import { z } from "zod";
import { memoised } from "../../../engine/base";
import { binomial, lowerTail } from "./intervals";
import { type Sizes, signFlipTest } from "./sign-flip";

export const ALPHA = 0.05;

/** How many of a system's runs resolved each instance. */
export interface Scores {
  runs: number;
  counts: Uint8Array;
}

/** Where two systems' means differ. The differences are scaled to whole numbers. */
interface Differences {
  onlyA: number;
  onlyB: number;
  /** The size of a whole instance. */
  scale: number;
  sum: number;
  sizes: Sizes;
}

/** The two-sided exact McNemar test, from the instances that only one of two systems resolved. */
export function mcnemarExact(onlyA: number, onlyB: number): number {
  if (Math.abs(onlyA - onlyB) <= 1) return 1;
  return 2 * lowerTail(Math.min(onlyA, onlyB), onlyA + onlyB);
}

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** A single run as bits, since a board compares each with hundreds of others. */
const packed = memoised((counts: Uint8Array): Int32Array => {
  const words = new Int32Array(Math.ceil(counts.length / 32));
  for (let at = 0; at < counts.length; at++) (words[at >> 5] as number) |= (counts[at] as number) << (at & 31);
  return words;
}, new WeakMap());

function bitsIn(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const fours = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((fours + (fours >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function singleRunDifferences(countsA: Uint8Array, countsB: Uint8Array): Differences {
  const a = packed(countsA);
  const b = packed(countsB);
  let onlyA = 0;
  let onlyB = 0;
  for (let at = 0; at < a.length; at++) {
    onlyA += bitsIn((a[at] as number) & ~(b[at] as number));
    onlyB += bitsIn((b[at] as number) & ~(a[at] as number));
  }
  return { onlyA, onlyB, scale: 1, sum: onlyA - onlyB, sizes: new Map([[1, onlyA + onlyB]]) };
}

export function differencesOf(a: Scores, b: Scores): Differences {
  if (a.runs === 1 && b.runs === 1) return singleRunDifferences(a.counts, b.counts);
  const scale = (a.runs * b.runs) / gcd(a.runs, b.runs);
  const stepA = (scale / a.runs) | 0;
  const stepB = (scale / b.runs) | 0;
  const countsA = a.counts;
  const countsB = b.counts;
  const tally = new Uint32Array(2 * scale + 1);
  for (let at = 0; at < countsA.length; at++) {
    (tally[scale + (countsA[at] as number) * stepA - (countsB[at] as number) * stepB] as number)++;
  }
  const differences = { onlyA: 0, onlyB: 0, scale, sum: 0, sizes: new Map<number, number>() };
  for (let size = 1; size <= scale; size++) {
    const won = tally[scale + size] as number;
    const lost = tally[scale - size] as number;
    if (won + lost > 0) differences.sizes.set(size, won + lost);
    differences.onlyA += won;
    differences.onlyB += lost;
    differences.sum += size * (won - lost);
  }
  return differences;
}

/** Two-sided. Where all differences have one size, as with single runs, the sign-flip test is McNemar's. */
export function pairedTest({ onlyA, onlyB, sum, sizes }: Differences): number {
  return sizes.size <= 1 ? mcnemarExact(onlyA, onlyB) : signFlipTest(sizes, sum);
}

/** For each k up to the number of runs: the chance that k of them, drawn at random, resolve an instance between them. */
export function passAtK({ runs, counts }: Scores): number[] {
  const instances = new Array<number>(runs + 1).fill(0);
  for (const count of counts) (instances[count] as number)++;
  const allFail = instances.map(() => 1);
  return Array.from({ length: runs }, (_unused, drawn) => {
    let passed = 0;
    for (const [count, weight] of instances.entries()) {
      (allFail[count] as number) *= Math.max(runs - count - drawn, 0) / (runs - drawn);
      passed += weight * (1 - (allFail[count] as number));
    }
    return passed / counts.length;
  });
}

const POWER = 0.8;
/** Five wins and no loss give p = 0.0625. */
export const SMALLEST_LEAD = 6;

export const detectableSchema = z.object({
  disagreement: z
    .int()
    .nullable()
    .describe("On how many instances the median pair of systems differs. A part of one counts as its square"),
  lead: z.int().nullable().describe("The smallest lead, in instances, that the paired test then finds. Null if none"),
  reliable: z.number().nullable().describe("The smallest true difference in rate that it finds four times in five"),
});
export type Detectable = z.infer<typeof detectableSchema>;

function chanceOfAtLeast(wins: number, trials: number, chance: number): number {
  let sum = 0;
  for (let k = wins; k <= trials; k++) sum += binomial(k, trials, chance);
  return sum;
}

/** What the uncorrected exact McNemar test can detect among `total` instances. */
export function detectable(total: number, disagreement: number | null): Detectable {
  if (total < SMALLEST_LEAD) return { disagreement, lead: null, reliable: null };
  const trials = Math.max(disagreement ?? 0, SMALLEST_LEAD);
  let wins = Math.ceil(trials / 2);
  while (mcnemarExact(wins, trials - wins) > ALPHA) wins++;

  let low = 0.5;
  let high = 1;
  while (high - low > 1e-6) {
    const middle = (low + high) / 2;
    if (chanceOfAtLeast(wins, trials, middle) < POWER) low = middle;
    else high = middle;
  }
  return { disagreement, lead: 2 * wins - trials, reliable: (trials * (2 * high - 1)) / total };
}
