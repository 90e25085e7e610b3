import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { pathsInPatch } from "./patch-paths";

const CHANGES = {
  edit: (path) => writeFileSync(path, "++ b/not-a-file\n"),
  binary: (path) => writeFileSync(path, Buffer.from([0, 1, 2])),
  remove: (path) => rmSync(path),
  rename: (path) => renameSync(path, `${path} moved`),
  mode: (path) => chmodSync(path, 0o755),
  addEmpty: (path) => writeFileSync(`${path}.new`, ""),
};

function compareWithGit(files, quotePath) {
  const folder = mkdtempSync(join(tmpdir(), "paths-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const git = (args, input) => execFileSync("git", args, { cwd: folder, input, encoding: "utf8" });
  git(["init", "-q"]);
  mkdirSync(join(folder, "x b"));
  for (const [name] of files) writeFileSync(join(folder, "x b", name), `-- a/${name}\n`);
  git(["add", "-A"]);
  const tree = git(["write-tree"]).trim();
  for (const [name, change] of files) CHANGES[change](join(folder, "x b", name));
  git(["add", "-A"]);
  const patch = git(["-c", `core.quotePath=${quotePath}`, "diff", "--cached", "--binary", "-M", tree]);

  // Git lists a rename by its new name, and in reverse by its old one.
  const listed = [[], ["-R"]].flatMap((flags) => git(["apply", "--numstat", "-z", ...flags], patch).split("\0"));
  const expected = new Set(listed.filter(Boolean).map((row) => row.replace(/^\S+\t\S+\t/, "")));
  expect(pathsInPatch(patch).sort()).toEqual([...expected].sort());
}

it.each(Object.keys(CHANGES))("agrees with git on the change %s", (change) => {
  compareWithGit(
    ["plain.py", "two words.py", "語 é.py", 'q"\\\t.py'].map((name) => [name, change]),
    true,
  );
});

it("agrees with git on any names", () => {
  const name = fc.string({ unit: fc.constantFrom(...'ab é語😀"\\\t\n'), minLength: 1, maxLength: 6 });
  const files = fc.uniqueArray(fc.tuple(name, fc.constantFrom(...Object.keys(CHANGES))), {
    selector: ([path]) => path,
    minLength: 1,
  });
  fc.assert(fc.property(files, fc.boolean(), compareWithGit), { seed: 1, numRuns: 25 });
});

it("reads a plain diff with times, and names a file once", () => {
  const diff = "--- old/a.c\t2025-01-01\n+++ new/a.c\t2025-01-02\n@@ -1 +1 @@\n-a\n+b\n";
  expect(pathsInPatch(diff + diff)).toEqual(["a.c"]);
});

it("finds no path in prose", () => {
  expect(pathsInPatch("rename from here\n--- \nnothing")).toEqual([]);
});
