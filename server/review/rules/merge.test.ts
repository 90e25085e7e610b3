import fc from "fast-check";
import { expect, it } from "vitest";
import { withLf, withLineEndsOf } from "../../engine/base/line-ends";
import { mergeText, rebase } from "./merge";

const SEEDED = { seed: 5, numRuns: 200 };
const text = fc.array(fc.constantFrom("a", "b", "c", ""), { maxLength: 8 }).map((lines) => lines.join("\n"));

const change = fc.constantFrom("keep", "replace", "delete", "append");
const changedLine = (how: string, line: string, who: string): string[] =>
  ({ keep: [line], replace: [`${who} ${line}`], delete: [], append: [line, `${who} ${line}`] })[how] ?? [];

it("takes the one side that changed, and a change that both made", () => {
  fc.assert(
    fc.property(text, text, (base, changed) => {
      const clean = { yours: changed, theirs: changed };
      expect(mergeText(base, changed, base)).toEqual(clean);
      expect(mergeText(base, base, changed)).toEqual(clean);
      expect(mergeText(base, changed, changed)).toEqual(clean);
    }),
    SEEDED,
  );
});

it("merges changes that a line lies between", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(change, fc.constantFrom("yours", "theirs"))), (plan) => {
      const made = (...sides: string[]): string =>
        plan
          .flatMap(([how, who], at) => [...changedLine(sides.includes(who) ? how : "keep", `${at}`, who), `gap ${at}`])
          .join("\n");
      const both = made("yours", "theirs");
      expect(mergeText(made(), made("yours"), made("theirs"))).toEqual({ yours: both, theirs: both });
    }),
    SEEDED,
  );
});

it("loses no line that either side wrote, wherever they collide", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(change, change), { minLength: 1 }), (plan) => {
      const base = plan.map((_, at) => `${at}`).join("\n");
      const [yours, theirs] = ["yours", "theirs"].map((who, side) =>
        plan.flatMap((hows, at) => changedLine(hows[side], `${at}`, who)).join("\n"),
      );
      const merged = mergeText(base, yours, theirs);
      expect(merged.yours.match(/^yours.*/gm)).toEqual(yours.match(/^yours.*/gm));
      expect(merged.theirs.match(/^theirs.*/gm)).toEqual(theirs.match(/^theirs.*/gm));
    }),
    SEEDED,
  );
});

it("leaves very repetitive texts to the curator, whole", () => {
  const base = "a\nb\n".repeat(10_000);
  const [yours, theirs] = [`yours\n${base}`, `${base}theirs`];
  expect(mergeText(base, yours, theirs)).toEqual({ yours, theirs });
});

it("rebases text by text, and counts a file that one removed and one changed as a conflict", () => {
  const base = { title: "Old", statement: "a\nb\nc", "test:a.py": "x" };
  const current = { title: "Theirs", statement: "A\nb\nc", "test:a.py": null };
  expect(rebase({ title: "Old", statement: "a\nb\nC", "test:a.py": "y" }, base, current)).toEqual({
    texts: { statement: "A\nb\nC", "test:a.py": "y" },
    theirs: { "test:a.py": null },
  });
});

it("gives a file's line ends back, and changes nothing else", () => {
  const line = fc
    .tuple(fc.constantFrom("a", "b", "x\ry", ""), fc.constantFrom("\n", "\r\n"))
    .map((each) => each.join(""));
  const file = fc.tuple(fc.array(line), fc.constantFrom("", "end")).map(([lines, end]) => lines.join("") + end);
  fc.assert(
    fc.property(file, text, (original, edited) => {
      expect(withLineEndsOf(original, withLf(original))).toBe(original);
      expect(withLf(withLineEndsOf(original, edited))).toBe(edited);
    }),
    SEEDED,
  );
  expect(withLineEndsOf("a\r\nb\nc\r\n", "a\nnew\nb\nc\n")).toBe("a\r\nnew\r\nb\nc\r\n");
});
