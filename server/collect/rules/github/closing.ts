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

/** Times are in seconds. */
export interface Closing {
  at: number;
  /** The last reopening. What was merged before it did not fix the issue. */
  reopenedAt: number | null;
}

/** A merged pull request of the issue's own repository that refers to it. */
export interface Mention {
  number: number;
  mergedAt: number;
  hasKeyword: boolean;
}

/** GitHub closes issues in the background, so the two times differ a little. */
export const CLOSE_AFTER_MERGE = { earliest: -2, latest: 15 } as const;

export function isMergedAtClosing(mergedAt: number, closing: Closing): boolean {
  const delay = closing.at - mergedAt;
  return delay >= CLOSE_AFTER_MERGE.earliest && delay <= CLOSE_AFTER_MERGE.latest;
}

/** Those that say they close the issue and were merged while it was last open, the last merged first. */
export function closers(mentions: readonly Mention[], closing: Closing): Mention[] {
  return mentions
    .filter(({ hasKeyword, mergedAt }) => hasKeyword && closing.at - mergedAt >= CLOSE_AFTER_MERGE.earliest)
    .filter(({ mergedAt }) => closing.reopenedAt === null || mergedAt > closing.reopenedAt)
    .sort((a, b) => b.mergedAt - a.mergedAt || a.number - b.number);
}
