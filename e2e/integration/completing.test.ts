import { openAsBlob } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createLocaliser } from "../../server/engine/parser/localiser";
import { dividePatch } from "../../server/engine/probe/changes";
import { completeChanges } from "../../server/engine/probe/complete";
import { outlineFix } from "../../server/engine/probe/narrow";
import { PACKAGE_ROOT } from "../support/cli";
import { scratchGit } from "../support/scratch-git";

const localiser = createLocaliser(PACKAGE_ROOT);
const task = { signal: new AbortController().signal, log() {}, step() {} };

/**
 * Each line starts with a mark. The fix adds those with +, which the tests need, with k, which gold must keep, and
 * with x, which it must not. It removes those with -, which gold must remove too.
 */
const FIXES: Record<string, Record<string, string>> = {
  "a guard, with its import, helper, constant and field": {
    "pkg/memory.py": `
kimport math
 import os
xfrom pkg.other import unrelated
 from pkg import base
kfrom pkg.sizes import size_of
 
kLEAST = 2
 NAME = "memory"
xVERSION = "1.1"
 
 class Memory:
     def __init__(self):
k        self.floor = LEAST
         self.items = []
 
     @logged
     def trim(self, messages):
k        if size_of(messages) < math.floor(self.floor):  # unrelated to VERSION
k            return []
         first = messages[0]
+        if first == "system":
+            return [first]
         kept = messages[1:]
-        kept.pop()
 
     def describe(self):
x        print(unrelated())
         return NAME`,
    "pkg/sizes.py": "\nkdef size_of(messages):\nk    return len(messages)",
    "pkg/other.py": "\n import os\nxdef unrelated():\nx    return 1",
  },
  "a closure's function, a changed helper and its export, but not their twins": Object.fromEntries(
    [
      ["esm", "k", "+"],
      ["cjs", "x", "x"],
    ].flatMap(([folder, kept, needed]) => [
      [
        `dist/${folder}/loop.js`,
        `
 import {
${kept}  isEmpty,
   count,
 } from "./lists.js";
 export const run = (turns) => {
${kept}  if (isEmpty(turns) || count(turns) > 9) return [];
   const step = (turn) => {
${needed}    if (turn.done) return null;
     return turn;
   };
   return turns.map(step);
 };
 export function other() {
x  log();
 }`,
      ],
      [
        `dist/${folder}/lists.js`,
        `
${kept}const isEmpty = (list) => list.length === 0;
 function count(list) {
${kept}  if (!list) return 0;
   return list.length;
 }
 export {
${kept}  isEmpty,
   count,
 };`,
      ],
    ]),
  ),
  "the callers of a function that has new parameters": {
    "a.ts": `
-function send(text: string) {
kfunction send(to: string, text: string) {
   open();
+  flush();
 }
 function greet() {
-  send("hello");
k  send("all", "hello");
 }
 function leave() {
x  close();
 }`,
  },
  "all of a callback, but not of a module's wrapper": {
    "a.js": "\n bus.on('turn', (turn) => {\nk  if (!turn) return;\n   log(turn);\n+  stop();\n });",
    "b.js": "\n (function () {\n   function a() {\n+    one();\n   }\n   function b() {\nx    two();\n   }\n })();",
  },
  "a guard in each compiled language": {
    "a.go":
      "\n package a\nkconst least = 1\n func f(n int) {\nk\tif n < least { return }\n \tg()\n+\th()\n }\n func g() {\nx\tother()\n }",
    "a.rs":
      "\nkconst LEAST: u8 = 1;\n fn f(n: u8) {\nk    if n < LEAST { return; }\n     g();\n+    h();\n }\n fn g() {\nx    other();\n }",
    "A.java":
      "\n class A {\nk  int floor = 1;\n   void f(int n) {\nk    if (n < floor) return;\n     g();\n+    h();\n   }\n   void g() {\nx    other();\n   }\n }",
  },
};

test.for(Object.keys(FIXES))("gold keeps %s", async (name) => {
  const { git, hold, folder } = scratchGit();
  const withMarks = (marks: string) =>
    Object.fromEntries(
      Object.entries(FIXES[name]).flatMap(([path, marked]) => {
        const lines = marked.split("\n").filter((line) => line !== "" && marks.includes(line[0]));
        return lines.length > 0 ? [[path, lines.map((line) => `${line.slice(1)}\n`).join("")]] : [];
      }),
    );
  const [whole, tested, gold, buggy] = [" +kx", " -+", " +k", " -"].map((marks) => hold(withMarks(marks)));
  git(["archive", "--output=buggy.tar.gz", buggy]);
  const fix = git(["diff", "--no-renames", buggy, whole]);
  const { changes, patchOf } = dividePatch(fix);
  const needed = dividePatch(git(["diff", buggy, tested])).changes;
  const least = changes.filter((change) =>
    needed.some(({ path, after }) => path === change.path && after.lines[0] === change.after.lines[0]),
  );

  const ports = { localiser, blobs: { open: () => openAsBlob(join(folder, "buggy.tar.gz")) } };
  const kept = completeChanges(least, changes, await outlineFix("", fix, ports, task));
  git(["apply", "--cached"], patchOf(kept));
  expect(git(["diff", "--cached", gold])).toBe("");
});
