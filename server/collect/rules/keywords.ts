import { escapeRegExp } from "../../engine/languages";

// Only a letter that has case continues a word, since Chinese and Japanese put no space before an English one.
// The other two branches are the humps of "myAgent" and "LLMAgent".
const WORD_START = /(?<![\p{LC}\p{M}])|(?<=\p{Ll})(?=\p{Lu})|(?=\p{Lu}\p{Ll})/uy;

function startsWord(text: string, offset: number): boolean {
  WORD_START.lastIndex = offset;
  return WORD_START.test(text);
}

/** Tells whether a text has one of the keywords at the start of a word, ignoring case. With none, any text does. */
export function keywordMatcher(keywords: readonly string[]): (text: string) => boolean {
  const literals = keywords.map((keyword) => escapeRegExp(keyword.trim())).filter(Boolean);
  if (literals.length === 0) return () => true;
  // One character is consumed at a time, so that a find inside a word doesn't hide one that overlaps it.
  const anyKeyword = new RegExp(`(?=${literals.join("|")}).`, "giu");
  return (text) => {
    for (const { index } of text.matchAll(anyKeyword)) if (startsWord(text, index)) return true;
    return false;
  };
}
