import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, it } from "vitest";
import { continued, word, words } from "./shell";

const seenByShell = (command) =>
  execFileSync("sh", ["-c", `printf '%s\\0' ${command}`], { encoding: "utf8" })
    .split("\0")
    .slice(0, -1);

it("hands any words to a real shell unchanged", () => {
  const text = fc.string({ unit: fc.constantFrom(..."a '\"\\$`*?[]{}()<>|&;#~!=-é\u2028😀") });
  fc.assert(
    fc.property(fc.array(text, { minLength: 10, maxLength: 30 }), (texts) => {
      expect(seenByShell(words(texts))).toEqual(texts);
    }),
    { seed: 1, numRuns: 30 },
  );
});

it("continues a command over lines", () => {
  expect(seenByShell(continued(["a", word("b\\"), "c"]))).toEqual(["a", "b\\", "c"]);
});

it.each(["a\nRUN b", "a\r", "a\0"])("refuses the control character in %j", (text) => {
  expect(() => word(text)).toThrow("holds a control character");
});
