import fc from "fast-check";
import { expect, it } from "vitest";
import { assignSplits } from "./splits";

const mapOf = (object) => new Map(Object.entries(object));
const bench = fc.uniqueArray(fc.tuple(fc.stringMatching(/^[a-z]\/[a-z]{1,3}$/), fc.integer({ min: 1, max: 9 })), {
  selector: ([repo]) => repo,
  minLength: 2,
});

it("makes a bench of one repository a test set", () => {
  expect(assignSplits(mapOf({ "a/a": 3 }), new Map())).toEqual(mapOf({ "a/a": "test" }));
});

it("aims for two fifths of the instances in the test split", () => {
  expect(assignSplits(mapOf({ a: 5, b: 3, c: 1 }), new Map())).toEqual(mapOf({ a: "train", b: "test", c: "test" }));
});

it("refuses a release that earlier splits would leave one-sided", () => {
  expect(() => assignSplits(mapOf({ a: 1, b: 1 }), mapOf({ a: "train", b: "train" }))).toThrow(
    "The test split would be empty",
  );
});

it("puts each repository in one split, and leaves neither empty", () => {
  fc.assert(
    fc.property(bench, (counts) => {
      const splits = assignSplits(new Map(counts), new Map());
      expect([...splits.keys()].sort()).toEqual(counts.map(([repo]) => repo).sort());
      expect(new Set(splits.values())).toEqual(new Set(["train", "test"]));
    }),
    { seed: 1 },
  );
});

it("doesn't depend on the order of repositories", () => {
  fc.assert(
    fc.property(bench, (counts) => {
      expect(assignSplits(new Map(counts.toReversed()), new Map())).toEqual(assignSplits(new Map(counts), new Map()));
    }),
    { seed: 1 },
  );
});

it("never moves a repository as the bench grows", () => {
  fc.assert(
    fc.property(bench, fc.integer({ min: 1, max: 5 }), (counts, size) => {
      const first = assignSplits(new Map(counts.slice(0, size)), new Map());
      const grown = assignSplits(new Map(counts.map(([repo, count], index) => [repo, count + index * 7])), first);
      expect(Object.fromEntries(grown)).toMatchObject(Object.fromEntries(first));
      expect(new Set(grown.values()).size).toBe(2);
    }),
    { seed: 1 },
  );
});
