import fc from "fast-check";
import { expect, it } from "vitest";
import { applyHunks } from "./place";

const BUGGY = "a\nb\nc\nd\ne\nf";
const FIXED = "a\nB\nB\nc\nd\ne\nF\n";

it("takes only the named hunks", () => {
  expect(applyHunks(BUGGY, FIXED, ["@@ -1,3 +1,4 @@"])).toBe("a\nB\nB\nc\nd\ne\nf");
  expect(applyHunks(BUGGY, FIXED, ["@@ -5,2 +6,2 @@ def run"])).toBe("a\nb\nc\nd\ne\nF\n");
});

it("fills and empties a file", () => {
  expect(applyHunks("", "a\n", ["@@ -0,0 +1 @@"])).toBe("a\n");
  expect(applyHunks("a\n", "", ["@@ -1 +0,0 @@"])).toBe("");
});

it.each([
  [["@@ -5,9 +6,2 @@"]],
  [["@@ -3,2 +3,2 @@"]],
  [["@@ -1,2 +4,2 @@"]],
  [["@@ -1,3 +1,4 @@", "@@ -1,3 +1,4 @@"]],
])("refuses %j, which the versions don't differ by", (headers) => {
  expect(() => applyHunks(BUGGY, FIXED, headers)).toThrow("is not part of the difference");
});

it("refuses text that is no header", () => {
  expect(() => applyHunks(BUGGY, FIXED, ["12-14"])).toThrow('"12-14" is not a hunk header');
});

it("applies any choice of hunks, in any order, and keeps line ends", () => {
  const lines = fc.array(fc.constantFrom("x\n", "y\r\n", "\n"), { maxLength: 3 });
  fc.assert(
    fc.property(fc.array(fc.record({ removed: lines, added: lines, chosen: fc.boolean() })), (edits) => {
      const [buggy, fixed, expected, headers] = [[], [], [], []];
      for (const { removed, added, chosen } of edits) {
        if (chosen)
          headers.unshift(`@@ -${buggy.length + 1},${removed.length + 1} +${fixed.length + 1},${added.length + 1} @@`);
        buggy.push("context\n", ...removed);
        fixed.push("context\n", ...added);
        expected.push("context\n", ...(chosen ? added : removed));
      }
      expect(applyHunks(buggy.join(""), fixed.join(""), headers)).toBe(expected.join(""));
    }),
    { seed: 1 },
  );
});
