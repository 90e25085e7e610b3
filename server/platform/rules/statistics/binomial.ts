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
