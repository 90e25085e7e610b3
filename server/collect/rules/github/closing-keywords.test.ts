import fc from "fast-check";
import { expect, it } from "vitest";
import { closedByDescription } from "./closing-keywords";

const KEYWORDS = "close closes closed fix fixes fixed resolve resolves resolved".split(" ");
const TARGETS = [
  ["#", null],
  ["GH-", null],
  ["a/b.js#", "a/b.js"],
  ["https://github.com/a/b/issues/", "a/b"],
];

it("reads every keyword in any case, with or without a colon", () => {
  const keyword = fc.mixedCase(fc.constantFrom(...KEYWORDS));
  fc.assert(
    fc.property(
      keyword,
      fc.constantFrom(" ", ": "),
      fc.constantFrom(...TARGETS),
      fc.integer({ min: 1 }),
      (word, gap, [start, repo], number) => {
        expect(closedByDescription(`This (${word}${gap}${start}${number}).`)).toEqual([{ repo, number }]);
      },
    ),
    { seed: 1 },
  );
});

it("needs a keyword for each issue", () => {
  expect(closedByDescription("Fixes #1, #2 and resolves #3").map(({ number }) => number)).toEqual([1, 3]);
});

it.each([
  "See #1",
  "Prefixes #1",
  "Fixing #1",
  "Fix for #1",
  "Fixes #1a",
  "Fixes\n#1",
  "<!-- Fixes #1 -->",
  "`Fixes #1`",
  "```\nFixes #1\n```",
])("finds nothing closed in %j", (text) => expect(closedByDescription(text)).toEqual([]));
