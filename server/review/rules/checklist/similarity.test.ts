import fc from "fast-check";
import { expect, it, test } from "vitest";
import {
  estimateSimilarity,
  NEAR,
  patchShingles,
  SketchIndex,
  similarity,
  sketchOf,
  statementShingles,
} from "./similarity";

const ofStatements = (a: string, b: string) => similarity(statementShingles(a), statementShingles(b));
const ofPatches = (a: string, b: string) => similarity(patchShingles(a), patchShingles(b));
const patch = (path: string, from: string, to: string, line = 1) =>
  `--- a/${path}\n+++ b/${path}\n@@ -${line},2 +${line},2 @@\n context ${line}\n-${from}\n+${to}\n`;

test("the same change elsewhere is the same patch, and its revert is not", () => {
  const [from, to] = ["x = parse(call.arguments)", 'x = parse(call.arguments or "{}")'];
  expect(ofPatches(patch("a.py", from, to), patch("src/b.py", from, to, 90))).toBe(1);
  expect(ofPatches(patch("a.py", from, to), patch("a.py", to, from))).toBeLessThan(NEAR);
});

test("an issue template doesn't make two statements alike", () => {
  const template = `<!-- ${"Please fill in every part of this form. ".repeat(3)} -->
### Checked other resources
- [x] I added a clear and detailed title that summarises the issue, and searched for others like it.
**Describe the bug as well as you can**
`;
  const [a, b] = [
    "The stream ends early when one tool is slow to answer",
    "Memory is lost once a second agent joins the same thread",
  ];
  expect(ofStatements(template + a, template + b)).toBe(0);
  expect(ofStatements(template + a, a.toUpperCase())).toBe(1);
});

test("texts with nothing to compare are not alike, and Chinese ones can be", () => {
  expect(ofStatements("It crashes again", "It crashes again")).toBe(0);
  expect(ofPatches("", "")).toBe(0);
  expect(ofStatements("运行数据解析器中的示例时程序报错", "运行数据解析器中的示例时程序出错")).toBeGreaterThan(NEAR);
});

test("similarity is Jaccard's index", () => {
  const set = fc.uniqueArray(fc.nat(40), { minLength: 1 });
  fc.assert(
    fc.property(set, set, (a, b) => {
      const expected = a.filter((each) => b.includes(each)).length / new Set([...a, ...b]).size;
      expect(similarity(Uint32Array.from(a).sort(), Uint32Array.from(b).sort())).toBe(expected);
    }),
    { seed: 5 },
  );
});

test("sketches estimate it within the margin that the search allows", () => {
  const text = (from: number, length: number) => Array.from({ length }, (_, at) => `w${from + at}`).join(" ");
  fc.assert(
    fc.property(fc.nat(1e6), fc.integer({ min: 10, max: 900 }), fc.nat(400), (from, length, shift) => {
      const [a, b] = [statementShingles(text(from, length)), statementShingles(text(from + shift, length))];
      expect(Math.abs(estimateSimilarity(sketchOf(a), sketchOf(b)) - similarity(a, b))).toBeLessThan(0.15);
    }),
    { seed: 5 },
  );
});

// From few values, so that texts overlap, and many of them in one bucket.
const shingles = fc
  .uniqueArray(fc.nat(200), { maxLength: 180, size: "max" })
  .map((numbers) => Uint32Array.from(numbers, (number) => (number % 50) + 2 ** 16 * number).sort());

it("finds what a comparison with every sketch finds", () => {
  fc.assert(
    fc.property(fc.array(shingles), shingles, (others, own) => {
      const index = new SketchIndex<number>();
      for (const [place, other] of others.entries()) index.add(place, sketchOf(other));
      const expected = others.flatMap((other, place) =>
        estimateSimilarity(own, sketchOf(other)) >= 0.35 ? place : [],
      );
      expect(index.alike(own, 0.35).sort((a, b) => a - b)).toEqual(expected);
    }),
    { seed: 1 },
  );
});
