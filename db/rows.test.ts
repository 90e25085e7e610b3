import fc from "fast-check";
import { expect, it } from "vitest";
import { searchOver } from "./rows";

const textOf = (letters: string, minLength = 0, maxLength = 20) =>
  fc.string({ unit: fc.constantFrom(...letters), minLength, maxLength });

it("finds just the texts that hold the string", () => {
  fc.assert(
    fc.property(fc.array(textOf("aaAbÉ*?[]😀 \n\0")), textOf("aaabé*?[]😀", 1, 4), (texts, part) => {
      const expected = [...texts.keys()].filter((place) => texts[place]?.toLowerCase().includes(part));
      expect([...searchOver(texts)(part)]).toEqual(expected);
    }),
    { seed: 1, numRuns: 1500 },
  );
});
