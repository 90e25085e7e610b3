/** Gives a whole number from 0 up to, but not including, the limit. */
export type Random = (limit: number) => number;

// For an instance that has few words of its own.
const COMMON_WORDS = `keeps returns handles accepts rejects reads writes sends stops retries when with without after before
  empty missing nested long first last second each every result value message error input output order state call`;
// Projects leave out or skip tests whose names hold these.
const SELECTS_TESTS = /slow|skip|live|online|remote|network|flaky|bench|perf|manual|docker|ignore|disable|only|todo/;
const MOST_TEXT = 50_000;

/** Makes phrases from an instance's own words, so that they have no mark in common from one run to the next. */
export function phrasesFrom(text: string, random: Random): (fewest: number) => string[] {
  const found = `${COMMON_WORDS} ${text.slice(0, MOST_TEXT)}`.match(/(?<![a-z])[A-Za-z][a-z]{2,9}(?![a-z])/g) ?? [];
  const words = [...new Set(found.map((word) => word.toLowerCase()))].filter((word) => !SELECTS_TESTS.test(word));
  return (fewest) => Array.from({ length: fewest + random(3) }, () => words[random(words.length)] as string);
}

export const pascalCase = (words: readonly string[]): string =>
  words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
