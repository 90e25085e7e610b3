import fc from "fast-check";
import { expect, it } from "vitest";
import { plainLines } from "@/server/platform/rules/logs/windows";
import { BEHIND, coloursOf, contrast } from "./colours";

const channels = (colour: unknown) => String(colour).match(/\d+/g)?.map(Number) ?? [];

const coloured = (text: string, before?: string) =>
  coloursOf(text, before).map((strokes, row) =>
    strokes.map(({ start, end }) => plainLines(text)[row]?.slice(start, end)),
  );

it("carries a colour over lines, windows and redrawn progress bars", () => {
  expect(coloured("a \x1b[31mb\nc\x1b[0m d\n\x1b[1m10%\r99%\x1b[22m ok\r\n")).toEqual([["b"], ["c"], ["99%"]]);
  expect(coloured("still\x1b[39m not", "\x1b[0m\x1b[38;5;208m")).toEqual([["still"]]);
});

it("never hides text", () => {
  expect(coloursOf("\x1b[8msecret")).toEqual([[]]);
});

const byte = fc.integer({ min: 0, max: 255 });
const colourCode = (ground: 3 | 4) =>
  fc.oneof(
    fc.integer({ min: 0, max: 7 }).chain((n) => fc.constantFrom(`${ground}${n}`, `${ground + 6}${n}`)),
    byte.map((n) => `${ground}8;5;${n}`),
    fc.tuple(byte, byte, byte).map((rgb) => `${ground}8;2;${rgb.join(";")}`),
  );

it("makes every colour legible in both themes, and on any background", () => {
  fc.assert(
    fc.property(colourCode(3), colourCode(4), (fg, bg) => {
      const [alone, onGround] = coloursOf(`\x1b[${fg}ma\x1b[${bg}mb`)[0]?.map(({ style }) => style) ?? [];
      expect(contrast(channels(alone["--on-light"]), BEHIND.light)).toBeGreaterThan(4.5);
      expect(contrast(channels(alone["--on-dark"]), BEHIND.dark)).toBeGreaterThan(4.5);
      expect(contrast(channels(onGround.color), channels(onGround.backgroundColor))).toBeGreaterThan(4.5);
    }),
    { seed: 5, numRuns: 500 },
  );
});

it("leaves a true colour as it is where it can be read", () => {
  expect(coloursOf("\x1b[38;2;10;20;200mx")[0]?.[0]?.style).toMatchObject({ "--on-light": "rgb(10 20 200)" });
});
