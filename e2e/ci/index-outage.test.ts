import { expect, test } from "vitest";
import { answers, check, UNANSWERED, verifyWith } from "../integration/index-outage-setup";

test("an outage is no rot where an installer hides the status, or goes on without an optional package", async () => {
  answers.statusOf = () => 503;
  await expect(check("node", "npm view ms >/dev/null 2>&1")).rejects.toMatchObject(UNANSWERED);
  await expect(check("node", "npm view ms >/dev/null 2>&1 || true")).rejects.toMatchObject(UNANSWERED);
});

test("a verification could not run where a package is missing from an index that is down, and only there", async () => {
  const lost = `echo 'error Couldn'"'"'t find package "tools" on the "npm" registry.'; false`;
  answers.statusOf = () => 503;
  await expect(verifyWith("node", lost)).rejects.toMatchObject(UNANSWERED);
  expect(await verifyWith("node", "false")).toMatchObject({ outcome: "build_failed" });
  answers.statusOf = () => 404;
  expect(await verifyWith("node", lost)).toMatchObject({ outcome: "build_failed" });
});

test.for([
  ["error: HTTP status server error (503 Service Unavailable) for url", "network"],
  ["go: reading https://proxy.example/m/@v/v1.0.0.mod: 429 Too Many Requests", "network"],
  ["[ERROR] Could not transfer artifact: status code: 502", "network"],
  ["error: HTTP status client error (403 Forbidden) for url", "build_failed"],
])("a verification whose install says %s ends as %s", async ([said, ending]) => {
  const failing = verifyWith("node", `echo '${said}'; false`);
  expect(await failing.catch(({ why }) => ({ outcome: why }))).toMatchObject({ outcome: ending });
});
