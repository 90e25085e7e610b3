import { expect, it } from "vitest";
import { requestOf } from "./report";

it("says what GitHub lacked, when the patch at hand changes only tests", () => {
  const report = {
    clone_url: "https://git.invalid/acme/agent.git",
    issues: [{ number: 7, title: "No step", body: "It stops." }],
    fix: { commit: null, base_commit: "a1".repeat(20), patch_blob: "blob", paths: ["tests/test_loop.py"] },
    why_no_fix: "acme/agent has no issue #7.",
  };
  expect(() => requestOf(report, () => "")).toThrow(/has no issue #7\. Its patch changes only tests/);
});
