export interface IssueReference {
  /** Null for the repository that the text is in. */
  repo: string | null;
  number: number;
}

const KEYWORD = String.raw`(?<![a-z\d-])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?::[ \t]{0,9}|[ \t]{1,9})`;
const REPO = String.raw`([\w-]{1,100}/[\w.-]{1,100})`;
const TARGET = String.raw`(?:${REPO}?#|GH-|https?://[\w.:-]{1,200}/${REPO}/issues/)([1-9]\d{0,9})(?![a-z\d])`;
const CLOSING = new RegExp(KEYWORD + TARGET, "gi");
// Templates often show "Fixes #123" in a comment or in code, where GitHub makes no link.
const NOT_PROSE = /<!--[\s\S]*?(?:-->|$)|```[\s\S]*?(?:```|$)|`[^`\n]{1,500}`/g;

/** The issues that a commit's message says it closes. Each needs a keyword of its own. */
export function closedByMessage(message: string): IssueReference[] {
  return [...message.matchAll(CLOSING)].map(([, named, linked, number]) => ({
    repo: named ?? linked ?? null,
    number: Number(number),
  }));
}

/** The same for a pull request's description, which is Markdown. */
export function closedByDescription(markdown: string): IssueReference[] {
  return closedByMessage(markdown.replace(NOT_PROSE, "\n"));
}
