import { sha256 } from "../../engine/base";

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
