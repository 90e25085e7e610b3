/** Control characters, marks that reorder text, and characters of no width that can hide it. Not tabs or line ends. */
export const UNSEEN =
  /(?![\t\n]|\r\n)[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;

const NAMES: Readonly<Record<string, string>> = {
  "\0": "NUL",
  "\x07": "BEL",
  "\b": "BS",
  "\t": "TAB",
  "\n": "LF",
  "\r": "CR",
  "\x1b": "ESC",
  "\x7f": "DEL",
};

function nameOf(character: string): string {
  return `<${NAMES[character] ?? `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`}>`;
}

/** Untrusted text with what can't be seen spelled out, as in `<ESC>[31m` or `<U+202E>`. */
export const visible = (text: string): string => text.replace(UNSEEN, nameOf);

/** In a path, tabs and line ends are spelled out too. */
export const visiblePath = (path: string): string => visible(path.replace(/[\t\n]/g, nameOf));
