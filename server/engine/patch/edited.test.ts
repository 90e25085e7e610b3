import { applyPatch } from "diff";
import fc from "fast-check";
import { expect, it } from "vitest";
import { recountPatch, textDiff } from "./edited";

const lines = fc.array(fc.constantFrom("a\n", "b\n", "\n", "@@ c\n", "diff d\n", "- e\n"), { maxLength: 30 });
const text = fc.tuple(lines, fc.constantFrom("", "end")).map(([all, end]) => all.join("") + end);

it("a patch with any counts in its headers applies once it is recounted", () => {
  fc.assert(
    fc.property(text, text, fc.nat(99), (before, after, wrong) => {
      fc.pre(before !== after);
      const spoiled = textDiff("f", before, after).replace(/^@@ -(\d+)\S* \+(\d+)\S*/gm, `@@ -$1,${wrong} +$2`);
      const recounted = recountPatch(`${spoiled}\n\n`);
      expect("patch" in recounted && applyPatch(before, recounted.patch)).toBe(after);
    }),
    { seed: 5, numRuns: 300 },
  );
});

it("tells the next file from a removed line, with no diff line between them", () => {
  const file = (name: string, counts: string): string => `--- a/${name}\n+++ b/${name}\n@@ ${counts} @@\n-x\n+y\n+z\n`;
  expect(recountPatch(`${file("a", "-1 +1")}\n${file("b", "-1 +1")}`)).toEqual({
    patch: file("a", "-1,1 +1,2") + file("b", "-1,1 +1,2"),
  });
});

it.each([
  ["@@ -1 +1 @@\n-a\n+b\nforgotten\n+c\n", "line 4 must start with +, - or a space."],
  ["@@ here @@\n-a\n", "line 1 is no hunk header, such as @@ -12,3 +12,4 @@."],
  ["@@ -1 +1 @@\n a\n", "the hunk at line 1 changes nothing. Delete it."],
])("names the fault of %j", (patch, fault) => expect(recountPatch(patch)).toEqual({ fault }));
