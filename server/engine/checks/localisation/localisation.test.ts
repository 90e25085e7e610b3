import { createPatch } from "diff";
import fc from "fast-check";
import { expect, it } from "vitest";
import { filesOf } from "../../patch/parse";
import { changedLines } from "../../patch/patched-text";
import { NOTHING_TOUCHED, scoreLocalisation } from "./score";

const textOf = (lines) => lines.map((line) => `${line}\n`).join("");
const hunksOf = (before, after) => filesOf(createPatch("a", textOf(before), textOf(after)))[0] ?? { body: "" };

it("follows any series of diffs to the text after it, and marks all that differs", () => {
  const text = fc.array(fc.constantFrom("a", "b", "c", "", "d"), { minLength: 1, maxLength: 30 });
  fc.assert(
    fc.property(text, text, text, (first, second, third) => {
      const { after, removed, added } = changedLines(first, [hunksOf(first, second), hunksOf(second, third)]);
      expect(after).toEqual(third);
      expect(first.filter((_, row) => !removed.includes(row))).toEqual(third.filter((_, row) => !added.includes(row)));
    }),
    { seed: 1 },
  );
});

it("finds a hunk whose line number is off, and none whose lines aren't there", () => {
  const before = ["a", "b", "c", "d", "e"];
  expect(changedLines(before, [{ body: "@@ -900,2 +900,2 @@\n b\n-c\n+C\n" }])).toMatchObject({
    removed: [2],
    added: [2],
  });
  expect(changedLines(before, [{ body: "@@ -2,2 +2 @@\n b\n-x\n" }])).toBeNull();
});

const file = (path, functions = [], rest = {}) => ({ ...NOTHING_TOUCHED, path, is_new: false, functions, ...rest });
const GOLD = [
  file("a.py", ["f", "g"]),
  file("CHANGELOG.md", [], { unparsed: "other_language" }),
  file("helper.py", [], { is_new: true }),
];

it.each([
  ["all the functions, and more", GOLD, [file("a.py", ["f", "g", "h"]), file("b.py")], true, true],
  ["only some of the functions", GOLD, [file("a.py", ["f"])], true, false],
  ["namesakes in another file", GOLD, [file("b.py", ["f", "g"])], false, false],
  ["nothing", GOLD, [], false, false],
  ["one of two files", [file("a.py", ["f"]), file("b.py")], [file("a.py", ["f"])], false, true],
  ["the file of a fix that is in no function", [file("a.py")], [file("a.py", ["f"])], true, true],
  ["the only file, which is no source", GOLD.slice(1), GOLD.slice(1, 2), true, true],
  ["a file too large to parse", [file("a.js", [], { unparsed: "too_large" })], [file("a.js")], true, undefined],
])("scores a patch that touches %s", (_, gold, patch, files, functions) => {
  const score = scoreLocalisation(gold, patch);
  expect([score.file.located, score.function?.located]).toEqual([files, functions]);
});
