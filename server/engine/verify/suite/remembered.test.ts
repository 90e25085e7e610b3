import { gzipSync } from "node:zlib";
import { create } from "tar";
import { expect, it } from "vitest";
import { taskWith } from "../../../../e2e/support/environments";
import { scratchGit } from "../../../../e2e/support/scratch-git";
import { workOutSuite } from "./find-suite";

const FILES = { "test/sound.test.js": "", "tests_integ/a.test.js": "crash", "tests_integ/b.test.js": "crash" };
const GOLD = "--- a/src/loop.js\n+++ b/src/loop.js\n@@ -1 +1 @@\n-1\n+2\n";

/** With a runner that reports nothing once it meets a file of `tests_integ`. */
async function suiteOf(files: Record<string, string>, known_unusable = []) {
  const { folder, hold } = scratchGit();
  hold(files);
  const archive = gzipSync(create({ cwd: folder, sync: true }, Object.keys(files)).read());
  const tried = new Set<string>();
  async function run(_environment, { script }) {
    const named = Object.keys(files).filter((file) => script.includes(`./${file}`));
    for (const file of named) tried.add(file);
    const reported = named.some((file) => file.startsWith("tests_integ")) ? [] : named;
    const report = reported.map((file) => JSON.stringify({ id: `${file} > passes`, file, status: "passed" }));
    return { ending: "finished", log: "", outputs: { "report.jsonl": report.join("\n"), "exit-code": "0" } };
  }
  const recipe = { toolchain: { language: "node" }, runner: "node:test", test_command: "node --test" };
  const source = { kind: "git" };
  const content = { instance_id: "a__b-7", source, recipe, test_files: [], test_patch_paths: [], gold_patch_blob: "a" };
  const ports = {
    blobs: { open: async () => new Blob([archive]), readText: () => GOLD, put: () => "" },
    sandboxes: { pick: async () => ({ kind: "local", build: async () => ({}), run }) },
  };
  const input = { target: { content, timeout_seconds: 120 }, own_tests: [], known_unusable };
  const { suite, evidence } = await workOutSuite(input, ports, taskWith());
  return { tried: [...tried].sort(), kept: suite.parts.flatMap((part) => part.files), left: evidence.unusable_files };
}

it("a file that ends the run is left out alone, and the next fix tries it only if it has changed", async () => {
  const first = await suiteOf(FILES);
  expect(first).toMatchObject({ tried: Object.keys(FILES), kept: ["test/sound.test.js"] });

  const next = await suiteOf({ ...FILES, "tests_integ/b.test.js": "edited" }, first.left);
  expect(next).toMatchObject({
    tried: ["test/sound.test.js", "tests_integ/b.test.js"],
    kept: ["test/sound.test.js"],
    left: [{ file: "tests_integ/b.test.js" }, { reason: expect.stringContaining("unusable for a__b-7") }],
  });
  // What was only recalled is not passed on.
  expect((await suiteOf(FILES, next.left)).tried).toEqual(Object.keys(FILES));
});

it("a file that tests the changed code is tried every time", async () => {
  const files = { "tests_integ/a.test.js": 'import "../src/loop.js";' };
  expect((await suiteOf(files, (await suiteOf(files)).left)).tried).toEqual(Object.keys(files));
});
