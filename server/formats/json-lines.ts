import { lineCounter, type Piece } from "./json";

// Lazy, so that a file of millions of lines is refused at its first bad one.
export function* filledLines(text: string): Generator<Piece> {
  const lineOf = lineCounter(text);
  for (const match of text.matchAll(/\S[^\r\n]*/g)) yield { content: match[0].trimEnd(), line: lineOf(match.index) };
}

/** Tells JSON Lines from one JSON document by the first two lines that hold anything. */
export function isJsonLines(first: string, second: string): boolean {
  const firstIsWhole = first.endsWith("}") && !/^[,}]/.test(second);
  return first.startsWith("{") && (second.startsWith("{") || firstIsWhole);
}
