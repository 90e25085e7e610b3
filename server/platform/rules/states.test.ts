import { expect, it } from "vitest";
import { instanceState } from "./states";

const verification = { state: "verified" };

it.each([
  ["an approval", { verification, outcome: "approve" }, "approved"],
  ["a rejection during a new run", { verification, job: { state: "running" }, outcome: "reject" }, "rejected"],
  ["a disagreement", { verification, outcome: "disputed" }, "disputed"],
  ["a new run under way", { verification, job: { state: "running" } }, "running"],
  ["a new run that gave no answer", { verification, job: { state: "failed" } }, "verified"],
  ["no answer at all", { job: { state: "failed" } }, "error"],
])("derives the state from %s", (_, evidence, state) => {
  expect(instanceState({ job: null, verification: null, outcome: null, ...evidence })).toBe(state);
});
