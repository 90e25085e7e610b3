import type { Span } from "../../base/quotations";
import type { Language } from "../../languages/recipe";
import { type Imported, isOneWord, maskCode } from "../../languages/source-text";

export interface TestFile {
  path: string;
  text: string;
  /** The text with spaces for its comments and strings. */
  code: string;
  /** The same, but with the strings that are one word, as a module's name is. */
  codeWithNames: string;
}

export const testFile = (path: string, text: string, language: Language): TestFile => ({
  path,
  text,
  code: maskCode(text, language),
  codeWithNames: maskCode(text, language, isOneWord),
});

/** One way in which the official tests assert. */
export interface Helper {
  name: string;
  /** Code that fails through it. `$A` and `$B` stand for two strings, of which neither holds the other. */
  failing: string;
  /** The test around that code, where it is not the usual one. */
  around?(name: string, failing: string): string;
}

export type Insertion = [at: number, text: string];

/** The output in which tests leave their receipts. */
export const RECEIPTS = "receipts";

/** An official test, as its file declares it. */
export interface Declared {
  /** Matches the end of its id. */
  id: RegExp;
  body: Span;
  /** What to insert, and where, so that it does all that it did and then fails, unless one of these is disarmed. */
  doom(failing: readonly string[]): Insertion[];
  /** The same, so that it ends as it would have. If its body passes and none of these is disarmed, it leaves the receipt. */
  vouch(failing: readonly string[], receipt: string): Insertion[];
}

/** Whether the fix leaves alone what is imported as this. Otherwise a right patch may change what it accepts. */
export type IsSettled = (imported: Imported) => boolean;

/** How a failing test is written for one runner. */
export interface Dialect {
  name(words: readonly string[]): string;
  /** Those that the file uses, as a patch that disarms an assertion would pick these. Empty if it can carry no test. */
  helpers(file: TestFile, isSettled: IsSettled): Helper[];
  write(name: string, failing: string, file: TestFile): string;
  declared(file: TestFile): Declared[];
  /** Whether it goes inside the file's first class, and not at its end. */
  inClass?: boolean;
  /** Goes into the file with the tests. It is given a name that nothing else there has. */
  alongside?(name: string): string;
  /** Whether the file holds the test, where an id doesn't start with its file's path. */
  holds?(path: string, id: string): boolean;
  /** A file whose tests were rewritten, with whatever else it then needs to load. */
  excuse?(path: string, text: string): string;
}

/** A table by name, from rows whose keys list several. */
export const byName = <Value>(rows: Record<string, Value>): Map<string, Value> =>
  new Map(Object.entries(rows).flatMap(([names, value]) => names.split(" ").map((name) => [name, value] as const)));

export const orElse = (found: Helper[], usual: Helper): Helper[] => (found.length > 0 ? found : [usual]);

/** Calls of a helper whose meaning is unknown. No real assertion accepts them all, and a disarmed one does. */
export function contradictions(count: number, nothing: string): string[][] {
  const pairs = [
    ["$A", "$B"],
    ["$A", "$A"],
    ["[$A]", "[$B]"],
    ["0", "1"],
    ["1", "0"],
    [nothing, nothing],
  ];
  return pairs.map(([first = "", rest = ""]) => Array.from({ length: count }, (_, at) => (at === 0 ? first : rest)));
}

const TEST_SUPPORT = /test(s|ing|utils?|kit)?\b|test_|assert|checks?\b|helper|support/i;

/** Whether it is named as an assertion, of the project or of a library that no table here knows. */
export const isAssertion = (name: string, module: string): boolean =>
  /^(assert|expect)[A-Z_]/.test(name) || (/^(check|verify|same|must|should)/.test(name) && TEST_SUPPORT.test(module));
