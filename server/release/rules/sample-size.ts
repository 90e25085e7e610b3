import { type Interval, wilsonInterval, Z_95 } from "../../platform/rules";

export const DEFAULT_MARGIN = 0.1;

/** The sample that estimates a share to within `margin` at 95%, in the worst case that the share is a half. */
export function sampleSizeFor(margin: number, population: number): number {
  const unlimited = (Z_95 / (2 * margin)) ** 2;
  return Math.min(population, Math.ceil((unlimited * population) / (unlimited + population - 1)));
}

/** How many of the whole population are sound, at 95%: Wilson with the finite population correction, rounded outwards. */
export function soundInPopulation(sound: number, checked: number, population: number): Interval {
  const unchecked = population - checked;
  if (unchecked === 0) return { low: sound, high: sound };
  const worth = (population - 1) / unchecked;
  const { low, high } = wilsonInterval(sound * worth, checked * worth);
  return {
    low: Math.max(sound, Math.floor(low * population)),
    high: Math.min(sound + unchecked, Math.ceil(high * population)),
  };
}
