import fc from "fast-check";
import { expect, it } from "vitest";
import { precisionOf, recallOf, tally, type Vote } from "./judge";

const vote = (component: Vote["component"]): Vote => ({
  verdict: component ? "harness_bug" : "not_harness_bug",
  component,
  confidence: "high",
  rationale: "",
  quotations: [],
  call_id: 1,
});

it.each([
  [["tools"], { verdict: "harness_bug", component: "tools", confidence: "high", split: false }],
  [["tools", "memory", "memory"], { verdict: "harness_bug", component: "memory", confidence: "high", split: false }],
  [[null, "tools"], { verdict: "harness_bug", component: "tools", confidence: "low", split: true }],
  [["tools", null, null], { verdict: "not_harness_bug", component: null, confidence: "low", split: true }],
] as const)("tallies %j", (components, result) => {
  expect(tally(components.map(vote))).toEqual(result);
});

const NONE = { kept: 0, decided: 0 };

it("scales the audit up to all rejections", () => {
  const counts = {
    accepted: 100,
    rejected: 400,
    ofAccepted: { kept: 45, decided: 50 },
    ofAudited: { kept: 2, decided: 40 },
  };
  expect(precisionOf(counts)).toEqual({ value: 0.9, low: expect.closeTo(0.7864, 4), high: expect.closeTo(0.9565, 4) });
  expect(recallOf(counts)?.value).toBeCloseTo(90 / 110);
});

it("gives no figure without the decisions behind it", () => {
  expect(precisionOf({ accepted: 9, rejected: 9, ofAccepted: NONE, ofAudited: NONE })).toBeNull();
  expect(recallOf({ accepted: 9, rejected: 9, ofAccepted: { kept: 9, decided: 9 }, ofAudited: NONE })).toBeNull();
  expect(recallOf({ accepted: 3, rejected: 0, ofAccepted: { kept: 3, decided: 3 }, ofAudited: NONE })).toMatchObject({
    value: 1,
    low: expect.closeTo(0.4385, 4),
  });
});

it("keeps the estimate inside its interval, and that inside 0 to 1", () => {
  const checked = fc.tuple(fc.nat(30), fc.nat(30), fc.nat(300));
  fc.assert(
    fc.property(checked, checked, ([kept, dropped, rest], [missed, right, unseen]) => {
      const recall = recallOf({
        accepted: kept + dropped + rest,
        rejected: missed + right + unseen,
        ofAccepted: { kept, decided: kept + dropped },
        ofAudited: { kept: missed, decided: missed + right },
      });
      fc.pre(recall !== null);
      expect(0 <= recall.low && recall.low <= recall.value && recall.value <= recall.high && recall.high <= 1).toBe(
        true,
      );
    }),
    { seed: 5, numRuns: 1000 },
  );
});

it.each([
  [0.9, 0.95, 0.1],
  [0.6, 0.8, 0.25],
  [0.8, 0.9, 1],
])("covers a true recall of %f in 95 of 100 simulated audits", (recall, specificity, share) => {
  const [SIZE, RUNS] = [200, 300];
  const draws = fc.sample(fc.noBias(fc.nat(999)), { seed: 7, numRuns: 3 * SIZE * RUNS }).map((each) => each / 1000);
  const happens = (chance: number) => (draws.pop() ?? 0) < chance;
  const covered = Array.from({ length: RUNS }).filter(() => {
    const counts = { accepted: 0, rejected: 0, ofAccepted: { ...NONE }, ofAudited: { ...NONE } };
    for (let candidate = 0; candidate < SIZE; candidate++) {
      const isBug = happens(0.4);
      const isAccepted = happens(isBug ? recall : 1 - specificity);
      counts[isAccepted ? "accepted" : "rejected"]++;
      if (!isAccepted && !happens(share)) continue;
      counts[isAccepted ? "ofAccepted" : "ofAudited"].decided++;
      counts[isAccepted ? "ofAccepted" : "ofAudited"].kept += Number(isBug);
    }
    const estimate = recallOf(counts);
    return estimate !== null && estimate.low <= recall && recall <= estimate.high;
  });
  expect(covered.length / RUNS).toBeGreaterThanOrEqual(0.94);
});
