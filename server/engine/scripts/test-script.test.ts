import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { testCommand } from "./test-script";

function run(recipe, files, hasPatch) {
  const root = mkdtempSync(join(tmpdir(), "bugsmith-command-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const folder of ["io", "testbed/$(a) b"]) mkdirSync(join(root, folder), { recursive: true });
  const show = 'show() { echo "$(basename "$PWD") $BUGSMITH_TEST_FILES"; }';
  const script = `${show}; ${testCommand({ runner: "mocha", ...recipe }, files, hasPatch)}`;
  return spawnSync("sh", ["-c", script], { cwd: join(root, "testbed"), encoding: "utf8" });
}

const test_folders = [".", "$(a) b"].map((folder) => ({ folder, test_command: "show" }));

it("gives each file to the deepest folder that holds it, as text", () => {
  const { stdout } = run({ test_folders }, ["$(a) b/x.js", "$(a) bc/y.js"], false);
  expect(stdout).toBe('testbed ["$(a) bc/y.js"]\n$(a) b ["x.js"]\n');
});

it("builds only after a patch, and runs no test if that fails", () => {
  const recipe = { test_folders, rebuild_command: "false" };
  expect(run(recipe, ["x.js"], false)).toMatchObject({ status: 0, stdout: 'testbed ["x.js"]\n' });
  expect(run(recipe, ["x.js"], true)).toMatchObject({ status: 1, stdout: expect.stringMatching(/^Error: .*\n$/) });
});
