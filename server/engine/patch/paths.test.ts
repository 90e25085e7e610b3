import { chmodSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { scratchGit } from "../../../e2e/support/scratch-git";
import { changedSources } from "../checks/tests/changed-code";
import { dividePatch } from "../probe/changes";
import { patchedFiles } from "../task/changes";
import { faultOf, filesOf, pathsInPatch, pathsOf, textOf } from "./parse";

const CHANGES = {
  edit: (path) => writeFileSync(path, "++ b/not-a-file\n"),
  binary: (path) => writeFileSync(path, Buffer.from([0, 1, 2])),
  remove: (path) => rmSync(path),
  rename: (path) => renameSync(path, `${path} moved`),
  mode: (path) => chmodSync(path, 0o755),
  addEmpty: (path) => writeFileSync(`${path}.new`, ""),
};

function compareWithGit(files, quotePath) {
  const { folder, git, hold } = scratchGit();
  const tree = hold(Object.fromEntries(files.map(([name]) => [`x b/${name}`, `-- a/${name}\n`])));
  for (const [name, change] of files) CHANGES[change](join(folder, "x b", name));
  git(["add", "-A"]);
  const diff = (...flags) =>
    git(["-c", `core.quotePath=${quotePath}`, "diff", "--cached", "--binary", "-M", ...flags, tree]);
  const patch = diff();

  // Git lists a rename by its new name, and in reverse by its old one.
  const listed = [[], ["-R"]].flatMap((flags) => git(["apply", "--numstat", "-z", ...flags], patch).split("\0"));
  const expected = new Set(listed.filter(Boolean).map((row) => row.replace(/^\S+\t\S+\t/, "")));
  expect(pathsInPatch(patch).sort()).toEqual([...expected].sort());
  expect(faultOf(patch)).toBeNull();
  expect(filesOf(patch).map(textOf).join("")).toBe(patch);

  const letters = { added: "A", deleted: "D", renamed: "R", changed: "M" };
  const named = diff("--name-status", "-z").replace(/(?<=^|\0)R\d+/g, "R");
  for (const text of [patch, diff("--no-prefix"), diff("--src-prefix=before/", "--dst-prefix=new/")]) {
    const read = filesOf(text).flatMap((file) => [letters[file.status], ...pathsOf(file)]);
    expect(`${read.join("\0")}\0`).toBe(named);
  }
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

it("gives a quoted name alike to every rule that reads a patch", () => {
  const [from, to] = ["a", "b"].map((side) => `"${side}/caf\\303\\251.py"`);
  const patch = `diff --git ${from} ${to}\n--- ${from}\n+++ ${to}\n@@ -1 +1 @@\n-a\n+b\n`;
  for (const [{ path }] of [patchedFiles(patch), changedSources(patch), dividePatch(patch).changes]) {
    expect(path).toBe("café.py");
  }
});
