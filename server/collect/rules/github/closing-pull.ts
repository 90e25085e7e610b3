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

/** Those that claim the issue and were merged while it was last open, the last merged first. */
export function claimants(mentions: readonly Mention[], closing: Closing): Mention[] {
  return mentions
    .filter(({ hasKeyword, mergedAt }) => hasKeyword && closing.at - mergedAt >= CLOSE_AFTER_MERGE.earliest)
    .filter(({ mergedAt }) => closing.reopenedAt === null || mergedAt > closing.reopenedAt)
    .sort((a, b) => b.mergedAt - a.mergedAt || a.number - b.number);
}
