import fc from "fast-check";
import { expect, it } from "vitest";
import { closedByDescription, closers, isMergedAtClosing } from "./closing";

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

const closing = { at: 1000, reopenedAt: 500 };

it("keeps saying from the last time the issue was open, the latest first", () => {
  const saying = [400, 600, 999, 1100].map((mergedAt) => ({ number: mergedAt, mergedAt, hasKeyword: true }));
  const mention = { number: 1, mergedAt: 1000, hasKeyword: false };
  expect(closers([...saying, mention], closing).map(({ number }) => number)).toEqual([999, 600]);
});

it("allows a few seconds between the merge and the close", () => {
  expect([984, 985, 1002, 1003].map((at) => isMergedAtClosing(at, closing))).toEqual([false, true, true, false]);
});
