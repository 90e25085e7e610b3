import fc from "fast-check";
import { expect, it } from "vitest";
import { drawSample, isSound } from "./audit-sample";
import { sampleSizeFor, soundInPopulation } from "./sample-size";

const idsUpTo = (count: number) => Array.from({ length: count }, (_none, index) => `id-${index}`);

it.each([
  [0.05, 1_000_000, 384],
  [0.05, 1000, 278],
  [0.05, 100, 80],
  [0.1, 500, 81],
  [0.1, 1, 1],
])("a margin of %d in %i instances takes %i", (margin, population, size) => {
  expect(sampleSizeFor(margin, population)).toBe(size);
});

it("draws the same distinct sample from the same seed, whatever the order of the release", () => {
  fc.assert(
    fc.property(fc.string(), fc.integer({ min: 1, max: 30 }), (seed, size) => {
      const sample = drawSample(idsUpTo(30), seed, size);
      expect(new Set(sample).size).toBe(size);
      expect(drawSample(idsUpTo(30).reverse(), seed, size)).toEqual(sample);
    }),
    { seed: 5 },
  );
});

it.each([
  [20, 17, 19],
  [60, 38, 30],
  [60, 10, 54],
])("in %i instances, a sample of %i brackets the %i sound ones 95 times in 100", (population, size, truth) => {
  const ids = idsUpTo(population);
  const good = new Set(ids.slice(0, truth));
  const covered = idsUpTo(400).filter((seed) => {
    const sound = drawSample(ids, seed, size).filter((id) => good.has(id)).length;
    const { low, high } = soundInPopulation(sound, size, population);
    return low <= truth && truth <= high;
  });
  expect(covered.length).toBeGreaterThanOrEqual(380);
});

it("is exact when all were checked, and never claims what the sample rules out", () => {
  expect(soundInPopulation(18, 20, 20)).toEqual({ low: 18, high: 18 });
  expect(soundInPopulation(17, 19, 20)).toEqual({ low: 17, high: 18 });
});

it("lets an auditor correct their own verdict, but not another's", () => {
  const doubt = { auditor: "a", sound: false };
  expect(isSound([])).toBeNull();
  expect(isSound([doubt, { auditor: "a", sound: true }])).toBe(true);
  expect(isSound([doubt, { auditor: "b", sound: true }])).toBe(false);
});
