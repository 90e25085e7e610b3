import { expect, it } from "vitest";
import { claimants, isMergedAtClosing } from "./closing-pull";

const closing = { at: 1000, reopenedAt: 500 };

it("keeps claims from the last time the issue was open, the latest first", () => {
  const claims = [400, 600, 999, 1100].map((mergedAt) => ({ number: mergedAt, mergedAt, hasKeyword: true }));
  const mention = { number: 1, mergedAt: 1000, hasKeyword: false };
  expect(claimants([...claims, mention], closing).map(({ number }) => number)).toEqual([999, 600]);
});

it("allows a few seconds between the merge and the close", () => {
  expect([984, 985, 1002, 1003].map((at) => isMergedAtClosing(at, closing))).toEqual([false, true, true, false]);
});
