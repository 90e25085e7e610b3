import fc from "fast-check";
import { expect, it } from "vitest";
import { estimateSimilarity, sketchOf } from "./similarity";
import { SketchIndex } from "./sketch-index";

// From few values, so that texts overlap, and many of them in one bucket.
const shingles = fc
  .uniqueArray(fc.nat(200), { maxLength: 180, size: "max" })
  .map((numbers) => Uint32Array.from(numbers, (number) => (number % 50) + 2 ** 16 * number).sort());

it("finds what a comparison with every sketch finds", () => {
  fc.assert(
    fc.property(fc.array(shingles), shingles, (others, own) => {
      const index = new SketchIndex<number>();
      for (const [place, other] of others.entries()) index.add(place, sketchOf(other));
      const expected = others.flatMap((other, place) =>
        estimateSimilarity(own, sketchOf(other)) >= 0.35 ? place : [],
      );
      expect(index.alike(own, 0.35).sort((a, b) => a - b)).toEqual(expected);
    }),
    { seed: 1 },
  );
});
