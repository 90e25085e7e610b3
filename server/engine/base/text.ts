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
