import fc from "fast-check";
import { expect, it } from "vitest";
import { agreementOf, type Comparison, coefficientLabel, pairsOf } from "./agreement";

/** Each item is its raters' answers, a letter each. */
const compare = (items: readonly string[]): Comparison[] =>
  items.flatMap((answers) => pairsOf([...answers].map((answer, rater) => ({ rater: `r${rater}`, answer }))));
const times = (counts: Record<string, number>) =>
  compare(Object.entries(counts).flatMap(([answers, count]) => Array<string>(count).fill(answers)));

it("gives the AgentBug-Smith authors' labels their reference values", () => {
  const { n, observed, kappa, ac1 } = agreementOf(times({ yy: 127, nn: 1, yn: 2, ny: 2 }), 2);
  expect([n, ...[observed, kappa, ac1].map(coefficientLabel)]).toEqual([132, "0.9697", "0.3178", "0.9683"]);
});

it("takes chance from each rater's own shares, as Cohen does and Scott doesn't", () => {
  // Chance is 0.6 × 0.3 + 0.4 × 0.7 = 0.46.
  expect(agreementOf(times({ yy: 25, yn: 35, ny: 5, nn: 35 }), 2).kappa).toBeCloseTo(0.14 / 0.54);
});

it("counts answers that nobody gave among AC1's choices", () => {
  // Half agree, and chance is (2 × 0.75 × 0.25) / 3.
  expect(agreementOf(times({ "00": 1, "01": 1 }), 4).ac1).toBeCloseTo(0.375 / 0.875);
});

it("pools three raters as Conger does", () => {
  // Their shares of yes are 3/4, 2/4 and 1/4, so the pairs' chances are 1/2, 3/8 and 1/2.
  const chance = (1 / 2 + 3 / 8 + 1 / 2) / 3;
  expect(agreementOf(compare(["yyy", "yyn", "ynn", "nnn"]), 2)).toMatchObject({
    n: 12,
    kappa: expect.closeTo((8 / 12 - chance) / (1 - chance)),
  });
});

it("leaves undefined what can't be known", () => {
  expect(agreementOf([], 2)).toMatchObject({ observed: null, kappa: null, ac1: null });
  expect(agreementOf(times({ yy: 49 }), 2)).toMatchObject({ observed: 1, kappa: null, ac1: 1 });
  expect([null, -1e-17].map(coefficientLabel)).toEqual(["undefined", "0.0000"]);
});

it("is finite, never above what was observed, and the same in either order", () => {
  const items = fc.array(fc.string({ unit: fc.constantFrom("a", "b", "c"), minLength: 2, maxLength: 4 }), {
    minLength: 1,
  });
  fc.assert(
    fc.property(items, (answers) => {
      const comparisons = compare(answers);
      const result = agreementOf(comparisons, 3);
      const swapped = agreementOf(comparisons.map(([a, b]) => [b, a] as const).reverse(), 3);
      expect(result.kappa === null).toBe(new Set(answers.join("")).size === 1);
      for (const name of ["kappa", "ac1"] as const) {
        const value = result[name] ?? 0;
        expect(Number.isFinite(value)).toBe(true);
        expect(value).toBeLessThanOrEqual((result.observed ?? 0) + 1e-9);
        expect(swapped[name] ?? 0).toBeCloseTo(value, 9);
      }
    }),
    { seed: 5 },
  );
});
