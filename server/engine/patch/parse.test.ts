import { spawnSync } from "node:child_process";
import { tmpdir } from "node:os";
import fc from "fast-check";
import { expect, it } from "vitest";
import { hunksOf, linesOf } from "./hunks";
import { faultOf, filesOf } from "./parse";

const PATCH = `Some words first.
diff --git a/a.py b/a.py
index 1111111..2222222 100644
--- a/a.py
+++ b/a.py
@@ -1,3 +1,3 @@
 one
-two
+2

@@ -10,2 +10,2 @@ def f():
 ten
--- eleven
\\ No newline at end of file
+++ 11
diff --git a/old name.go b/new name.go
similarity index 100%
rename from old name.go
rename to new name.go
--- /dev/null
+++ b/c.rs
@@ -0,0 +1 @@
+fn main() {}
`;

it("reads each file by its names, with its hunks", () => {
  const patch = PATCH.replace("--- /dev/null", "\n--- /dev/null");
  const hunksIn = (file) =>
    [...hunksOf(file)].map((hunk) => [hunk.oldStart, ...[...linesOf(hunk)].map(({ sign, text }) => sign + text)]);
  expect(faultOf(patch)).toBeNull();
  expect(filesOf(patch).map((file) => [file.oldPath, file.path, file.status, ...hunksIn(file)])).toEqual([
    ["a.py", "a.py", "changed", [1, " one", "-two", "+2", " "], [10, " ten", "--- eleven", "+++ 11"]],
    ["old name.go", "new name.go", "renamed"],
    ["c.rs", "c.rs", "added", [0, "+fn main() {}"]],
  ]);
});

it.each([
  ["I could not fix it.\n", "The text holds no diff."],
  ["@@ -1 +1 @@\n-a\n+b\n", "Line 1 of the patch starts a hunk that belongs to no file."],
  ["--- a/a\n+++ b/a\n@@ -1,9 +1,9 @@\n-a\n", "Line 3 of the patch starts a hunk that is cut short"],
  ["diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ ... @@\n-a\n+b\n", "Line 1 of the patch names a file, but no change"],
])("says what is wrong with %j", (patch, fault) => {
  expect(faultOf(patch)).toContain(fault);
});

it("finds a fault just where git does, whichever lines of the hunks are lost, doubled or spoilt", () => {
  const lines = PATCH.split("\n").slice(0, 15);
  const damage = fc.tuple(fc.integer({ min: 5, max: 14 }), fc.constantFrom("lose", "double", "spoil"));
  const verdicts = new Set();
  fc.assert(
    fc.property(fc.array(damage, { maxLength: 2 }), (damages) => {
      const damaged = lines.flatMap((line, index) => {
        const how = damages.find(([at]) => at === index)?.[1];
        return { lose: [], double: [line, line], spoil: [`x${line}`] }[how] ?? [line];
      });
      const input = `${damaged.join("\n")}\n`;
      const gitReads = spawnSync("git", ["apply", "--numstat"], { input, cwd: tmpdir() }).status === 0;
      verdicts.add(gitReads);
      expect(faultOf(input) === null, input).toBe(gitReads);
    }),
    { seed: 1, numRuns: 120 },
  );
  expect(verdicts.size).toBe(2);
});
