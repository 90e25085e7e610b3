import type { ChangedFile, RepositoryLog } from "../../engine/ports";
import { type Landed, landedOn, type PassedOver, revertedAmong, whyNotByChange, whyNotByMessage } from "../rules";
import type { Reading } from "./mines";

export interface Sorted {
  landed: Landed;
  position: number;
  /** Null for a fix. */
  passed_over: PassedOver | null;
  files: readonly ChangedFile[];
}

/** What landed since the date, or since the oldest of so many fixes, with why each is no fix. The oldest comes first. */
export async function sortHistory(
  log: RepositoryLog,
  { since = "", limit }: Pick<Reading, "since" | "limit">,
): Promise<Sorted[]> {
  const all = landedOn(log.commits);
  const reverted = revertedAmong(all);
  const sorted = all
    .map((landed, position) => ({ landed, position }))
    .filter(({ landed }) => landed.commit.committedAt >= since)
    .map((each): Sorted => ({ ...each, passed_over: whyNotByMessage(each.landed, reverted), files: [] }));

  const likely = sorted.filter(({ passed_over }) => passed_over === null);
  const changes = await log.filesChangedBy(likely.map(({ landed }) => landed.commit));
  // A pull request names its instance, so it can have only one.
  const pulls = new Set<number>();
  for (const [index, each] of likely.entries()) {
    const { pull } = each.landed;
    each.files = changes[index] ?? [];
    each.passed_over = whyNotByChange(each.landed, each.files) ?? (pull && pulls.has(pull) ? "same_pull" : null);
    if (pull && !each.passed_over) pulls.add(pull);
  }
  const oldest = limit ? likely.filter(({ passed_over }) => passed_over === null).at(-limit) : undefined;
  return sorted.filter(({ position }) => position >= (oldest?.position ?? 0));
}
