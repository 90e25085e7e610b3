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
