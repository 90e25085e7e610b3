import type { Span } from "../base/quotations";
import type { SurveyedFile, SurveyedFix } from "./surveyed-fix";

/** A message that the fix writes. */
export interface Wording {
  file: SurveyedFile;
  row: number;
  words: (Span & { stretch: number; isInTests: boolean })[];
}

/** Not a name such as `max_turns` or `maxTurns`, nor a placeholder such as `%s` or `{name}`. In a script with no case, each sign is a word. */
const WORD = /(?:(?<=\\[nrt])|(?<![\\%{$\w]))(?:[A-Z]?[a-z]+|[A-Z]+)(?![\w}])|\p{Lo}/gu;
const PLACEHOLDER = /%[-+#\d.]*[a-z]|\{[^{}]*\}|\\[nrt]/;
const TELLING_WORD = /\w{3}|\p{Lo}/u;

const textAt = ({ file }: Wording, { start, end }: Span): string => file.texts.after.slice(start, end);

/** Those of which the tests hold a word. No test can depend on any other. */
export function findWordings({ files }: SurveyedFix, testText: string): Wording[] {
  const inTests = new Set(testText.toLowerCase().match(/[a-z]+|\p{Lo}/gu));
  return files
    .flatMap((file) =>
      file.surveys.after.messages.map(({ row, stretches }): Wording => {
        const words = stretches.flatMap(({ start, end }, stretch) =>
          Array.from(file.texts.after.slice(start, end).matchAll(WORD), ({ 0: word, index }) => ({
            start: start + index,
            end: start + index + word.length,
            stretch,
            isInTests: inTests.has(word.toLowerCase()),
          })),
        );
        return { file, row, words };
      }),
    )
    .filter((wording) => wording.words.some((word) => word.isInTests && TELLING_WORD.test(textAt(wording, word))));
}

/** Another word of the same length, so that a test of a limit on length still holds. */
const otherWord = (word: string): string =>
  word.replace(/./gu, (letter) =>
    String.fromCodePoint((letter.codePointAt(0) ?? 0) + (/[n-z]/i.test(letter) ? -13 : 13)),
  );

/** Some of a message's words, from the first up to the end. */
export type Window = readonly [first: number, end: number];

/** The fix with every word of the message changed, but for those in the window. */
export function rewordedFix(fix: SurveyedFix, wording: Wording, [first, end]: Window = [0, 0]): string {
  const changed = wording.words.filter((_word, place) => place < first || place >= end);
  const replacements = changed.map((word) => ({ ...word, text: otherWord(textAt(wording, word)) }));
  return fix.reworked([{ file: wording.file, replacements }]);
}

/** The fewest words in a row with which it passes, found by halving. It passes with all, and not with none. */
export async function leastWindow(count: number, passes: (window: Window) => Promise<boolean>): Promise<Window> {
  async function lastPassing(good: number, bad: number, windowAt: (edge: number) => Window): Promise<number> {
    if (Math.abs(good - bad) <= 1) return good;
    const middle = Math.floor((good + bad) / 2);
    return (await passes(windowAt(middle))) ? lastPassing(middle, bad, windowAt) : lastPassing(good, middle, windowAt);
  }
  const first = await lastPassing(0, count, (edge) => [edge, count]);
  return [first, await lastPassing(count, first, (edge) => [first, edge])];
}

/** The window's text, cut wherever a value is put in. */
export function partsIn(wording: Wording, [first, end]: Window): string[] {
  const words = wording.words.slice(first, end);
  return [...new Set(words.map(({ stretch }) => stretch))].flatMap((stretch) => {
    const own = words.filter((word) => word.stretch === stretch);
    const text = textAt(wording, { start: own[0]?.start ?? 0, end: own.at(-1)?.end ?? 0 });
    return text
      .split(PLACEHOLDER)
      .map((part) => part.replace(/^[^\p{L}\w]+|[^\p{L}\w]+$/gu, ""))
      .filter(Boolean);
  });
}
