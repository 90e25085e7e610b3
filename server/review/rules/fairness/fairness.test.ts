import fc from "fast-check";
import { expect, it } from "vitest";
import { isGiven } from "../../../engine/task";
import { lacksOf, workLeft } from "./figures";
import { whyDropped } from "./hardening";
import { isBare, passagesOnTheCure, skeletonOf, withInterface, withoutInterface } from "./statement";

it.each([
  ["function", ["cut_short"], "Call `cut_short()`.", true],
  ["function", ["cut_short"], "Call `_cut_short_now()`, to cut short.", false],
  ["key", ["aborted"], "Aborted runs say so.", true],
  ["type", ["LimitError"], "A limiterror.", false],
  ["message", ["Tool", "is not known"], "It says *Tool* `x` is not\nknown.", true],
  ["message", ["Tool", "is not known"], "The tool is not known.", false],
  ["message", ["valid"], "It invalidates the cache.", false],
])("the %s %j in %j is given: %s", (kind, parts, statement, expected) => {
  expect(isGiven({ kind, parts }, statement)).toBe(expected);
});

it("an Interface section gives what it lists, however often it is added to, and comes off whole", () => {
  const name = fc.stringMatching(/^[a-z_][a-zA-Z_]{2,12}$/).map((part) => ({ kind: "function", parts: [part] }));
  const message = fc
    .array(fc.stringMatching(/^\w[\w `'"#$-]{0,20}\w$/), { minLength: 1 })
    .map((parts) => ({ kind: "message", parts }));
  const needs = fc.array(fc.oneof(name, message).map((need) => ({ ...need, path: "a.py", line: "x = 1" })));
  fc.assert(
    fc.property(needs, needs, (first, second) => {
      const statement = withInterface(withInterface("It fails.\n\n- a step", first), second);
      expect([...first, ...second].filter((need) => !isGiven(need, statement))).toEqual([]);
      expect(withoutInterface(statement)).toBe("It fails.\n\n- a step");
    }),
    { seed: 18 },
  );
});

it("gives a function's signature, and never its body", () => {
  const needOf = (line: string) => [{ kind: "function", parts: ["cut"], path: "a", line }];
  expect(withInterface("", needOf("def cut(text, most): return text[:most]"))).toMatch(/`def cut\(text, most\)`$/);
  expect(withInterface("", needOf("const cut = text => slice(text, 3)"))).not.toContain("slice");
});

it.each([
  ["", true],
  ["See https://example.org/a/b/c/d/e/f/g/h/i", true],
  [skeletonOf("TypeError: cannot read the name of a tool that is not there"), true],
  ["The agent stops after its first tool call, and says nothing.", false],
  ["智能体在第一次调用工具之后就停止了，没有任何提示。", false],
])("%j is bare: %s", (statement, expected) => {
  expect(isBare(statement)).toBe(expected);
});

it("finds the passages that announce a cause or a cure", () => {
  const telling = ["## Proposed fix", "This happens because `a` is shared.", "```diff", "The fix is to copy it."];
  const harmless = ["## Fixtures", "It should keep the prompt.", "I could not fix the run by retrying."];
  expect(passagesOnTheCure([...harmless, ...telling].join("\n"))).toEqual(telling);
});

it.each([
  [{}, null],
  [{ ground: "buggy_code", isCited: false, passesWithBug: true }, null],
  [{ withGold: [false, false] }, "fails with the gold patch"],
  [{ withGold: [true, false] }, "steadily"],
  [{ ground: null }, "cites nothing"],
  [{ isCited: false }, "not in the statement"],
  [{ ground: "buggy_code" }, "fails on that code"],
  [{ needs: '"cut"' }, 'needs "cut"'],
  [{ catches: 0 }, "no survivor"],
])("a new test with %j is dropped because: %s", (changes, why) => {
  const sound = {
    isCited: true,
    ground: "statement",
    withGold: [true, true],
    passesWithBug: false,
    needs: null,
    catches: 1,
  };
  expect(whyDropped({ ...sound, ...changes })).toEqual(why && expect.stringContaining(why));
});

it("orders instances by what they still need", () => {
  const fair = { weak: 0, unfair: 0, right_failed: 0, wrong_passed: 0, hardened: false };
  const inOrder = [
    lacksOf({ ...fair, weak: 1, hardened: true }, "sound"),
    lacksOf(null, "sound"),
    lacksOf({ ...fair, wrong_passed: 1, hardened: true }, "sound"),
    lacksOf({ ...fair, weak: 1 }, "poor"),
    lacksOf({ ...fair, unfair: 1 }, "sound"),
    lacksOf(fair, "missing"),
  ];
  expect(inOrder).toEqual([[], ["probe"], ["hardening"], ["hardening", "rewording"], ["fair_tests"], ["statement"]]);
  expect(inOrder.toReversed().sort((a, b) => workLeft(a) - workLeft(b))).toEqual(inOrder);
});
