export const Z_95 = 1.959963984540054;
export const RESAMPLES = 2000;

export interface Interval {
  low: number;
  high: number;
}

/** The 95% Wilson score interval of a proportion. */
export function wilsonInterval(successes: number, total: number): Interval {
  if (total === 0) return { low: 0, high: 1 };
  const squared = Z_95 * Z_95;
  const centre = (successes + squared / 2) / (total + squared);
  const margin = (Z_95 * Math.sqrt((successes * (total - successes)) / total + squared / 4)) / (total + squared);
  return { low: successes === 0 ? 0 : centre - margin, high: successes === total ? 1 : centre + margin };
}

/** Each value that occurs, lowest first, and where its stretch ends among the sorted values. */
function levelsOf(sample: ArrayLike<number>): { value: number; end: number }[] {
  const sorted = Float64Array.from(sample).sort();
  const levels: { value: number; end: number }[] = [];
  sorted.forEach((value, at) => {
    if (value !== sorted[at + 1]) levels.push({ value, end: at + 1 });
  });
  return levels;
}

/**
 * The 95% percentile bootstrap interval of each sample's mean. The samples are of one size and share their draws. The
 * seed is fixed and the values are sorted, so an interval depends only on which values there are.
 */
export function bootstrapIntervals(samples: readonly ArrayLike<number>[]): Interval[] {
  const size = samples[0]?.length ?? 0;
  const tracks = samples.map((sample) => ({ levels: levelsOf(sample), means: new Float64Array(RESAMPLES) }));
  const drawn = new Uint32Array(size);
  let state = 0x2545f491;
  for (let resample = 0; resample < RESAMPLES; resample++) {
    drawn.fill(0);
    for (let draw = 0; draw < size; draw++) {
      // xorshift32
      state ^= state << 13;
      state ^= state >>> 17;
      state ^= state << 5;
      (drawn[Math.floor(((state >>> 0) / 2 ** 32) * size)] as number)++;
    }
    for (let at = 1; at < size; at++) (drawn[at] as number) += drawn[at - 1] as number;
    for (const { levels, means } of tracks) {
      let sum = 0;
      let below = 0;
      for (const { value, end } of levels) {
        const upTo = drawn[end - 1] as number;
        sum += value * (upTo - below);
        below = upTo;
      }
      means[resample] = sum / size;
    }
  }
  const tail = RESAMPLES * 0.025;
  return tracks.map(({ means }) => ({
    low: means.sort()[tail - 1] as number,
    high: means[RESAMPLES - tail] as number,
  }));
}

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

const logFactorials = [0];

function logFactorial(n: number): number {
  for (let k = logFactorials.length; k <= n; k++) logFactorials.push((logFactorials[k - 1] as number) + Math.log(k));
  return logFactorials[n] as number;
}

/** The chance of exactly k successes in n trials. In logarithms, because 2^-n underflows past a thousand. */
export function binomial(k: number, n: number, chance = 0.5): number {
  if (chance === 1) return Number(k === n);
  const ways = logFactorial(n) - logFactorial(k) - logFactorial(n - k);
  return Math.exp(ways + k * Math.log(chance) + (n - k) * Math.log(1 - chance));
}

/** The chance of at most k heads in n fair tosses, for k up to half of n. */
export function lowerTail(k: number, n: number): number {
  let term = binomial(k, n);
  let sum = term;
  for (let heads = k; heads > 0 && term > sum * Number.EPSILON; heads--) {
    term *= heads / (n - heads + 1);
    sum += term;
  }
  return sum;
}
