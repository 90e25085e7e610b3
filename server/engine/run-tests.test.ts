import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { taskWith } from "../../e2e/support/environments";
import { scratchGit } from "../../e2e/support/scratch-git";
import { runOnce } from "./run-tests";
import { writeInputs } from "./sandbox/exchange";

/** Runs one node:test file in a new folder, as the local sandbox does, and gives each test's status. */
async function statuses(test: string, more = {}) {
  async function run(_environment, request) {
    const { folder, hold } = scratchGit();
    hold({ "testbed/a.test.mjs": `import assert from "node:assert";\nimport { test } from "node:test";\n${test}` });
    await writeInputs(join(folder, "io"), request);
    const out = join(folder, "io/out");
    mkdirSync(out);
    spawnSync("sh", ["../io/run.sh"], { cwd: join(folder, "testbed") });
    const outputs = Object.fromEntries(readdirSync(out).map((name) => [name, readFileSync(join(out, name), "utf8")]));
    return { ending: "finished", log: "", outputs };
  }
  const recipe = { runner: "node:test", test_command: "node --test", ...more };
  const content = { recipe, test_files: ["a.test.mjs"], test_patch_paths: [] };
  const ports = { blobs: { readText: () => "", put: () => "" } };
  const { report } = await runOnce({ target: { content }, sandbox: { kind: "local", run } }, "", ports, taskWith());
  return Object.fromEntries([...report.tests].map(([id, { status }]) => [id, status]));
}

it("a local test whose name holds a whole path has the id that a container gives it", async () => {
  expect(await statuses("test(import.meta.url, () => {});")).toEqual({
    "a.test.mjs > file:///testbed/a.test.mjs": "passed",
  });
});

it("a local test gets the recipe's variables as they are written, with paths into its own workspace", async () => {
  const variables = { GREETING: "it's me; exit", DATA: "/testbed/my data" };
  const test = `test("reads", () => {
  assert.deepEqual([process.env.GREETING, process.env.DATA], ["it's me; exit", process.cwd() + "/my data"]);
});`;
  expect(await statuses(test, { variables })).toEqual({ "a.test.mjs > reads": "passed" });
});
