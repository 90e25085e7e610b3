import { expect, it } from "vitest";
import { instanceState } from "./states";

const verification = { state: "verified", fingerprint: "one" };

it.each([
  [
    "an approval of these test lists",
    { verification, review: { decision: "approve", fingerprint: "one" } },
    "approved",
  ],
  [
    "an approval of other test lists",
    { verification, review: { decision: "approve", fingerprint: "two" } },
    "verified",
  ],
  ["a rejection", { verification, review: { decision: "reject", fingerprint: null } }, "rejected"],
  ["a new run under way", { verification, job: { state: "running" } }, "running"],
  ["a new run that gave no answer", { verification, job: { state: "failed" } }, "verified"],
  ["no answer at all", { job: { state: "failed" } }, "error"],
])("derives the state from %s", (_, evidence, state) => {
  expect(instanceState({ job: null, verification: null, review: null, ...evidence })).toBe(state);
});
