import Anser from "anser";
import clsx from "clsx";
import type { CSSProperties } from "react";
import type { Stroke } from "@/components/viewers/paint";
import { COLOUR_CODE, lastDrawn, linesIn } from "@/server/platform/rules";

type Rgb = readonly number[];
type Look = Pick<Stroke, "className" | "style">;

const BLACK: Rgb = [0, 0, 0];
const WHITE: Rgb = [255, 255, 255];
/** The darkest shade behind a log's line in the light theme, and the lightest in the dark one. */
export const BEHIND = { light: [239, 238, 252], dark: [45, 40, 63] } as const;
const LEGIBLE = 4.6;

/** Hiding and blinking are left out. */
const DECORATIONS: Readonly<Record<string, string>> = {
  bold: "font-bold",
  italic: "italic",
  underline: "underline",
  strikethrough: "line-through",
};

function luminance(colour: Rgb): number {
  const [red = 0, green = 0, blue = 0] = colour
    .map((channel) => channel / 255)
    .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** As WCAG defines it, from 1 to 21. */
export function contrast(a: Rgb, b: Rgb): number {
  const ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

/** The colour, moved towards black or white just until it can be read on its background. */
function legible(colour: Rgb, behind: Rgb): Rgb {
  const pole = contrast(BLACK, behind) > contrast(WHITE, behind) ? BLACK : WHITE;
  for (let share = 0; share < 1; share += 0.05) {
    const mixed = colour.map((channel, index) => Math.round(channel + ((pole[index] ?? 0) - channel) * share));
    if (contrast(mixed, behind) >= LEGIBLE) return mixed;
  }
  return pole;
}

const css = (colour: Rgb): string => `rgb(${colour.join(" ")})`;
const rgb = (channels: string): Rgb => channels.split(",").map(Number);

function lookOf({ fg, bg, decorations }: Anser.AnserJsonEntry): Look {
  const className = clsx(decorations.map((name) => DECORATIONS[name]));
  if (bg)
    return { className, style: { backgroundColor: css(rgb(bg)), color: css(legible(fg ? rgb(fg) : WHITE, rgb(bg))) } };
  if (!fg) return { className: clsx(className, decorations.includes("dim") && "text-muted") };
  const [onLight, onDark] = [BEHIND.light, BEHIND.dark].map((behind) => css(legible(rgb(fg), behind)));
  return { className: clsx(className, "ansi"), style: { "--on-light": onLight, "--on-dark": onDark } as CSSProperties };
}

/** The colours of each of `plainLines(text)`. `codesBefore` are those that came before the text. */
export function coloursOf(text: string, codesBefore = ""): Stroke[][] {
  const terminal = new Anser();
  const looks = new Map<string, Look>();
  const after = (codes: string): Look => {
    const state = terminal.ansiToJson(`${codes} `).at(-1) as Anser.AnserJsonEntry;
    const key = [state.fg, state.bg, state.decorations].join("/");
    if (!looks.has(key)) looks.set(key, lookOf(state));
    return looks.get(key) as Look;
  };

  let look = after(codesBefore);
  return linesIn(text).map((line) => {
    const codes = line.match(COLOUR_CODE) ?? [];
    const pieces = line.split(COLOUR_CODE);
    const drawn = lastDrawn(pieces.join(""));
    let column = -drawn.start;
    return pieces.flatMap(({ length }, index) => {
      if (index > 0) look = after(codes[index - 1] ?? "");
      const start = Math.max(column, 0);
      const end = Math.min(column + length, drawn.end - drawn.start);
      column += length;
      return start < end && (look.className || look.style) ? [{ start, end, ...look }] : [];
    });
  });
}
