import { expect, it } from "vitest";
import { tally, type Vote } from "./votes";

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
