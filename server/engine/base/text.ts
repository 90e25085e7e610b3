export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

export function firstLine(text: string): string {
  return text.trim().split("\n", 1)[0]?.trim() ?? "";
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

export function percent(rate: number): string {
  return `${(rate * 100).toFixed(1)}%`;
}

export function squeezeSpaces(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function unixText(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** "a, b, c and 4 more", for messages that must stay short. */
export function listSome(items: readonly string[], most = 3): string {
  const rest = items.length - most;
  return items.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** The distinct words, in lower case. */
export const wordsIn = (text: string): string[] => [...new Set(text.toLowerCase().match(/\S+/g))];

/** A test of whether a text in lower case holds every word that was typed. */
export function hasEveryWord(typed: string): (text: string) => boolean {
  const words = wordsIn(typed);
  return words.length === 0 ? () => true : (text) => words.every((word) => text.includes(word));
}

/** As in "a, b or c". */
export const listAll = (items: readonly string[], last: "and" | "or"): string =>
  new Intl.ListFormat("en-GB", { type: last === "or" ? "disjunction" : "conjunction" }).format(items);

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

const PIECES_AT_ONCE = 4096;

/** Joins millions of short texts. Kept apart, or joined with +, each would take many times its own size. */
export class TextBuilder {
  private joined = "";
  private pieces: string[] = [];

  add(piece: string): void {
    if (this.pieces.push(piece) >= PIECES_AT_ONCE) this.text();
  }

  text(): string {
    this.joined += this.pieces.join("");
    this.pieces = [];
    return this.joined;
  }
}

/** Counts in a text or a buffer without copying it, and only as far as it must. */
export function occursOver(most: number, haystack: string | Buffer, needle: string): boolean {
  let at = -1;
  for (let count = 0; count <= most; count++) {
    at = haystack.indexOf(needle, at + 1);
    if (at === -1) return false;
  }
  return true;
}

export function dollars(usd: number): string {
  return `$${usd.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: usd < 0.1 ? 5 : 2 })}`;
}
