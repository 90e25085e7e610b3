import { sha256 } from "../../engine/base";
import { type Interval, wilsonInterval, Z_95 } from "../../platform/rules";

/** Anyone with the seed and the release can repeat it: the first ids in the order of the SHA-256 of `seed:id`. */
export function drawSample(ids: readonly string[], seed: string, size: number): string[] {
  return ids
    .map((id) => ({ id, lot: sha256(`${seed}:${id}`) }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1))
    .slice(0, size)
    .map(({ id }) => id);
}

/** From one instance's verdicts, oldest first. An auditor can correct their own verdict, but not overrule another's. */
export function isSound(verdicts: readonly { auditor: string; sound: boolean }[]): boolean | null {
  const newest = new Map(verdicts.map(({ auditor, sound }) => [auditor, sound]));
  return newest.size === 0 ? null : [...newest.values()].every(Boolean);
}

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
