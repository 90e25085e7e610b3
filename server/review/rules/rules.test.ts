import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { consensusOf, independentOf, settledAnswer, shownTo } from "./consensus";
import { deal } from "./turn";

const by = (reviewer, decision, more = {}) => ({
  ...{ reviewer, decision, kind: "review", fingerprint: "lists", needed: 2, blind: true, withdrawal: null },
  ...more,
});
const ruling = (decision, more = {}) => by("c", decision, { kind: "adjudication", ...more });
const [alone, stale, undone] = [{ needed: 1 }, { fingerprint: "older lists" }, { withdrawal: { after_reveal: false } }];

it.each([
  ["one review of two", [by("a", "reject")], 2, null],
  ["one reviewer twice", [by("a", "approve"), by("a", "approve")], 2, null],
  ["agreement", [by("a", "approve"), by("b", "approve")], 2, "approve"],
  ["a disagreement", [by("a", "approve"), by("b", "reject")], 2, "disputed"],
  ["a majority", [by("a", "approve"), by("b", "reject"), by("c", "approve")], 2, "disputed"],
  ["a changed mind", [by("a", "approve"), by("b", "reject"), by("b", "approve")], 2, "approve"],
  ["a ruling", [by("a", "approve"), by("b", "reject"), ruling("reject")], 2, "reject"],
  ["a ruling taken back", [by("a", "approve"), by("b", "reject"), ruling("reject", undone)], 2, "disputed"],
  ["a review taken back", [by("a", "approve"), by("b", "approve", undone)], 2, null],
  ["an approval of other test lists", [by("a", "approve", { ...alone, ...stale })], 1, null],
  ["a ruling on other test lists", [by("a", "approve", stale), by("b", "reject"), ruling("approve", stale)], 2, null],
  ["a rejection of other test lists", [by("a", "reject", { ...alone, ...stale })], 1, "reject"],
  ["a correction, where one review is enough", [by("a", "approve", alone), by("b", "reject", alone)], 1, "reject"],
  ["a raised number", [by("a", "approve", alone)], 3, "approve"],
  ["a lowered number", [by("a", "approve")], 1, "approve"],
  ["a dispute under a lowered number", [by("a", "approve"), by("b", "reject")], 1, "disputed"],
])("%s", (_, reviews, needed, outcome) => {
  expect(consensusOf(reviews, "lists", needed).outcome).toBe(outcome);
});

describe("for any reviews of a version that needs two", () => {
  const review = fc
    .tuple(
      fc.constantFrom("a", "b", "c"),
      fc.constantFrom("approve", "reject"),
      fc.constantFrom({}, {}, stale, undone, { withdrawal: { after_reveal: true } }),
    )
    .map((parts) => by(...parts));
  const holds = (check) => fc.assert(fc.property(fc.array(review, { maxLength: 6 }), check), { seed: 5, numRuns: 500 });

  it("an approval takes two people who saw these test lists", () =>
    holds((reviews) => {
      const approvers = reviews.filter((r) => r.decision === "approve" && r.fingerprint === "lists" && !r.withdrawal);
      const isApproved = consensusOf(reviews, "lists", 2).outcome === "approve";
      expect(!isApproved || new Set(approvers.map(({ reviewer }) => reviewer)).size >= 2).toBe(true);
      expect(consensusOf(reviews, null, 2).outcome).not.toBe("approve");
    }));

  it("nobody reads another's review before there is an outcome", () =>
    holds((reviews) => {
      const consensus = consensusOf(reviews, "lists", 2);
      const readsOthers = shownTo(reviews, consensus, "a").some(({ reviewer }) => reviewer !== "a");
      expect(readsOthers).toBe(consensus.outcome !== null);
    }));

  it("each reviewer has at most one opinion in the figures", () =>
    holds((reviews) => {
      const names = independentOf(reviews).map(({ reviewer }) => reviewer);
      expect(new Set(names).size).toBe(names.length);
    }));
});

it("settles an answer by the ruling, or else by a majority of those who answered", () => {
  const settled = (...reviews) => settledAnswer(consensusOf(reviews, "lists", 2), "component");
  const [tools, memory] = [{ rubric: { component: "tools" } }, { rubric: { component: "memory" } }];
  expect(settled(by("a", "approve", tools))).toBeNull();
  expect(settled(by("a", "approve", tools), by("b", "approve"))).toBe("tools");
  expect(settled(by("a", "approve", tools), by("b", "approve", memory))).toBeNull();
  expect(settled(by("a", "approve", tools), by("b", "reject", tools), ruling("approve", memory))).toBe("memory");
});

it("deals every place, to different people, and evenly", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 3 })), fc.integer({ min: 3, max: 7 }), (places, people) => {
      const names = Array.from({ length: people }, (_, index) => `curator-${index}`);
      const hands = places.map((count, index) => ({ id: String(index), places: count, excluded: [] }));
      const dealt = [...deal(hands, names).values()];
      expect(dealt.map((chosen) => new Set(chosen).size)).toEqual(places);
      const loads = names.map((name) => dealt.filter((chosen) => chosen.includes(name)).length);
      expect(Math.max(...loads) - Math.min(...loads)).toBeLessThanOrEqual(1);
    }),
    { seed: 5 },
  );
  expect(deal([{ id: "x", places: 2, excluded: ["a"] }], ["a", "b"]).get("x")).toEqual(["b"]);
});
