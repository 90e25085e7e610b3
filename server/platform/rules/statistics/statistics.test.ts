import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { bootstrapIntervals, wilsonInterval } from "./intervals";
import { detectable, differencesOf, mcnemarExact, pairedTest, passAtK } from "./paired";
import { rankLabel, rankSystems } from "./ranks";
import { signFlipBounds, signFlipTest } from "./sign-flip";

const scores = (runs, counts) => ({ runs, counts: Uint8Array.from(counts) });
const rankRanges = (systems) => rankSystems(systems.map((resolved) => scores(1, resolved))).ranges;
const anyScores = (instances) =>
  fc.record({ runs: fc.integer({ min: 1, max: 4 }), skill: fc.nat(4) }).chain(({ runs, skill }) =>
    fc.array(fc.nat(runs + 2), { minLength: instances, maxLength: instances }).map((rolls) =>
      scores(
        runs,
        rolls.map((roll) => Math.max(0, Math.min(runs, roll + skill - 3))),
      ),
    ),
  );

// The expected numbers are from SciPy's binomtest.
it.each([
  [372, 500, 0.70399, 0.78029],
  [18, 200, 0.05769, 0.13777],
  [0, 79, 0, 0.04637],
  [79, 79, 0.95363, 1],
  [0, 0, 0, 1],
])("gives %i of %i the Wilson interval %d to %d", (resolved, total, low, high) => {
  expect(wilsonInterval(resolved, total)).toEqual({ low: expect.closeTo(low, 5), high: expect.closeTo(high, 5) });
});

it.each([
  [29, 28, 1],
  [42, 23, 0.024812],
  [5, 0, 0.0625],
  [6, 1, 0.125],
  [2, 0, 0.5],
  [0, 0, 1],
  [3000, 3000, 1],
])("gives %i against %i the McNemar p-value %d, either way round", (a, b, p) => {
  expect(mcnemarExact(a, b)).toBeCloseTo(p, 6);
  expect(mcnemarExact(b, a)).toBeCloseTo(p, 6);
});

describe("rank ranges", () => {
  const resolving = (...counts) => counts.map((count) => Array.from({ length: 20 }, (_, index) => index < count));
  const ranks = (systems) => rankRanges(systems).map(({ low, high }) => rankLabel({ rank_low: low, rank_high: high }));

  it("separates only systems that the evidence separates", () => {
    expect(ranks(resolving(11, 10, 0, 20))).toEqual(["2–3", "2–3", "4", "1"]);
  });

  it("corrects for the number of pairs", () => {
    expect(ranks(resolving(6, 0))).toEqual(["1", "2"]);
    expect(ranks(resolving(6, 0, 3))).toEqual(["1–3", "1–3", "1–3"]);
  });

  it("always includes the rank by score, in any order of systems", () => {
    const system = fc.integer({ min: 0, max: 10 }).chain((skill) =>
      fc.array(
        fc.nat(9).map((roll) => roll < skill),
        { minLength: 30, maxLength: 30 },
      ),
    );
    fc.assert(
      fc.property(fc.array(system, { minLength: 1, maxLength: 6 }), (systems) => {
        const scores = systems.map((each) => each.filter(Boolean).length);
        const ranges = rankRanges(systems);
        for (const [index, { low, high }] of ranges.entries()) {
          const rank = 1 + scores.filter((score) => score > scores[index]).length;
          expect(low).toBeLessThanOrEqual(rank);
          expect(high).toBeGreaterThanOrEqual(rank);
        }
        expect(rankRanges(systems.toReversed())).toEqual(ranges.toReversed());
      }),
      { seed: 1 },
    );
  });
});

describe("repeated runs", () => {
  it("get the p-value of trying every flip of the signs", () => {
    fc.assert(
      fc.property(anyScores(10), anyScores(10), (a, b) => {
        const leads = [...a.counts].map((count, at) => count * b.runs - b.counts[at] * a.runs);
        const sumUnder = (flips) =>
          Math.abs(leads.reduce((sum, lead, at) => sum + ((flips >> at) & 1 ? -lead : lead), 0));
        const asLarge = Array.from({ length: 1024 }, (_none, flips) => sumUnder(flips)).filter(
          (sum) => sum >= sumUnder(0),
        );
        expect(pairedTest(differencesOf(a, b))).toBeCloseTo(asLarge.length / 1024, 10);
      }),
      { seed: 2 },
    );
  });

  it("are no more instances: five wins stay undecided, however often they are repeated", () => {
    const repeated = differencesOf(scores(20, [20, 20, 20, 20, 20]), scores(20, [0, 0, 0, 0, 0]));
    expect(pairedTest(repeated)).toBeCloseTo(0.0625, 10);
  });

  it("agree with the exact sum where that would take too long", () => {
    const sizes = (count) =>
      new Map([
        [1, count],
        [2, 1],
      ]);
    // The first is within the exact sum's limit, and the second is past it.
    const [exact, approximate] = [3150, 3170].map((count) => signFlipTest(sizes(count), 150));
    expect(approximate).toBeCloseTo(exact, 3);
    expect(approximate).toBeGreaterThan(exact);
  });

  it("have bounds that hold every p-value, and are close where many instances differ", () => {
    const anySizes = fc.uniqueArray(fc.tuple(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 12 })), {
      minLength: 2,
      maxLength: 3,
      selector: ([size]) => size,
    });
    fc.assert(
      fc.property(anySizes, (entries) => {
        const sizes = new Map(entries);
        const total = entries.reduce((sum, [size, count]) => sum + size * count, 0);
        const sums = Array.from({ length: Math.floor(total / 2) }, (_none, lost) => total - 2 * lost);
        const outside = sums.filter((sum) => {
          const [p, { low, high }] = [signFlipTest(sizes, sum), signFlipBounds(sizes, sum)];
          return p < low || p > high;
        });
        expect(outside).toEqual([]);
      }),
      {
        seed: 4,
        examples: [
          [
            [
              [1, 39],
              [40, 3],
            ],
          ],
        ],
      },
    );
    const { low, high } = signFlipBounds(
      new Map([
        [1, 600],
        [2, 300],
      ]),
      190,
    );
    expect(high / low).toBeLessThan(7);
  });

  it("are ranked as by Holm's steps over every pair's own test", () => {
    fc.assert(
      fc.property(fc.array(anyScores(40), { minLength: 2, maxLength: 7 }), (systems) => {
        const expected = systems.map(() => ({ low: 1, high: systems.length }));
        const pairs = systems
          .flatMap((a, i) => systems.slice(0, i).map((b, j) => ({ i, j, differences: differencesOf(a, b) })))
          .map((pair) => ({ ...pair, p: pairedTest(pair.differences) }))
          .sort((x, y) => x.p - y.p);
        const firstKept = pairs.findIndex(({ p }, step) => p > 0.05 / (pairs.length - step));
        for (const { i, j, differences } of pairs.slice(0, firstKept < 0 ? undefined : firstKept)) {
          expected[differences.sum > 0 ? i : j].high--;
          expected[differences.sum > 0 ? j : i].low++;
        }
        expect(rankSystems(systems).ranges).toEqual(expected);
      }),
      { seed: 3 },
    );
  });

  it("give pass@k, from the mean up to what any run resolved", () => {
    // One of three runs is among two of them two times in three.
    expect(passAtK(scores(3, [0, 1, 3, 2]))).toEqual(
      [0.5, (2 / 3 + 2) / 4, 0.75].map((rate) => expect.closeTo(rate, 10)),
    );
  });

  it("get a bootstrap interval as wide as theory says, in any order", () => {
    const means = Array.from({ length: 900 }, (_none, at) => (at % 3) / 2);
    const [interval, reversed] = bootstrapIntervals([means, means.toReversed()]);
    const margin = (1.96 * Math.sqrt(1 / 6)) / 30;
    expect(interval).toEqual({ low: expect.closeTo(0.5 - margin, 2), high: expect.closeTo(0.5 + margin, 2) });
    expect(reversed).toEqual(interval);
  });
});

describe("the smallest detectable difference", () => {
  it("is none under six instances, and six wins where systems seldom disagree", () => {
    expect(detectable(5, 5)).toMatchObject({ lead: null, reliable: null });
    expect(detectable(8, null).lead).toBe(6);
  });

  it("is near the lead that the sign-flip test accepts, with repeated runs", () => {
    // Each instance differs by one run of four, so 220 wins and 180 losses are a lead of 10.
    const leading = (wins) =>
      [0, 1].map((side) =>
        scores(
          4,
          Array.from({ length: 400 }, (_none, at) => (at < wins ? 2 - side : 1 + side)),
        ),
      );
    const p = (wins) => pairedTest(differencesOf(...leading(wins)));
    expect([p(220) < 0.05, p(221) < 0.05]).toEqual([false, true]);
    expect(detectable(400, rankSystems(leading(200)).disagreement).lead).toBe(11);
  });

  it("is the first lead that the exact test accepts, and a true gap near the textbook's", () => {
    const { lead, reliable } = detectable(500, 100);
    expect([lead, mcnemarExact(61, 39) < 0.05, mcnemarExact(60, 40) < 0.05]).toEqual([22, true, false]);
    expect(reliable).toBeCloseTo((2.8 * Math.sqrt(100)) / 500, 2);
  });
});
