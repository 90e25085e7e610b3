import { signedLines } from "../patch/hunks";
import { filesOf } from "../patch/parse";
import { isLockfile, isSourcePath } from "../task/changes";

export interface Token {
  text: string;
  start: number;
  end: number;
}

// Chinese and Japanese put no space between words, so there each character is one.
const TOKEN = /(?:(?![\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}])[\p{L}\p{N}_])+|\S/gu;

export const isWord = (text: string): boolean => /^[\p{L}\p{N}_]/u.test(text);

/** Words and signs, without the white space between them. All quotation marks are one. */
export function* tokensIn(text: string): Generator<Token> {
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    yield { text: /^['‘’“”]$/.test(token) ? '"' : token, start: index, end: index + token.length };
  }
}

export const tokensOf = (text: string): Token[] => Array.from(tokensIn(text));

export const textsOf = (text: string): string[] => tokensOf(text).map((token) => token.text);

export interface PatchedFile {
  path: string;
  added: string[];
  removed: string[];
  /** As much of the buggy file as the patch shows. */
  before: string;
}

/** Whether a file can change a program's behaviour, as prompts and settings do too. */
export const affectsBehaviour = ({ path }: { path: string }): boolean => isSourcePath(path) && !isLockfile(path);

export function patchedFiles(patch: string): PatchedFile[] {
  return filesOf(patch)
    .filter(affectsBehaviour)
    .map((file) => ({
      path: file.path,
      added: signedLines(file, "+"),
      removed: signedLines(file, "-"),
      before: signedLines(file, "-", " ").join("\n"),
    }));
}
