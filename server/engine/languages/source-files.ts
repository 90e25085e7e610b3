/** How a language's files are named and read. Pages use this, so it must lead to none of Node's modules. */
export interface SourceFiles {
  label: string;
  ending: RegExp;
  /** Whether a file with that ending is one to hand to the runner. */
  isRunnableTest(path: string): boolean;
  /** Whether a file that has a test's name or folder may yet be the product's own. Never one that a runner owns. */
  mayBeShipped(path: string): boolean;
  /** Matches each comment, in its first group, and each string. */
  lexer: RegExp;
}

export const NAMED_AS_TEST = /^((test_.*|.*_test|tests?)\.py|(test([-_].*)?|.*[._-]test|.*\.spec)\.[cm]?[jt]sx?)$/;
export const RUNNER_CONFIG = /^((vitest|jest)\.([A-Za-z0-9_-]+\.)?(config|setup|workspace)\.|\.mocharc\.)/;
export const SUPPORT_FOLDERS = /^(fixtures?|helpers?|support|utils?|mocks?|__\w+s__|test[-_]?(data|fixtures))$/;

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const foldersOf = (path: string): string[] => path.split("/").slice(0, -1);

export const isNamedAsTest = (path: string): boolean => NAMED_AS_TEST.test(nameOf(path));

// Each ending is optional, so that damaged text is read in one pass too.
export const quoted = (mark: string, breaks = "\\n"): string =>
  String.raw`${mark}[^${mark}\\${breaks}]*(?:\\[\s\S][^${mark}\\${breaks}]*)*${mark}?`;
export const tripled = (mark: string): string => String.raw`${mark}{3}(?:[^\\]|\\[\s\S])*?(?:${mark}{3}|$)`;
export const SLASH_COMMENT = String.raw`//.*|/\*[\s\S]*?(?:\*/|$)`;
export const CHARACTER = String.raw`'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'`;

export const lexer = (comment: string, ...literals: string[]): RegExp =>
  new RegExp(`(${comment})|${literals.join("|")}`, "g");
