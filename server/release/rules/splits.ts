import { Refusal, sha256 } from "../../engine/base";
import type { Split } from "../../platform/rules";

// Live-Harness-Bench trains on 121 of its 200 instances.
const TEST_SHARE = 0.4;

/**
 * Gives each repository of a release its split. A repository that has one keeps it; new ones go, largest first,
 * to the side that is furthest below its share of instances.
 */
export function assignSplits(
  instanceCounts: ReadonlyMap<string, number>,
  stored: ReadonlyMap<string, Split>,
): Map<string, Split> {
  const splits = new Map<string, Split>();
  const sizes: Record<Split, number> = { train: 0, test: 0 };
  const place = (repo: string, split: Split): void => {
    splits.set(repo, split);
    sizes[split] += instanceCounts.get(repo) ?? 0;
  };

  const fresh: [string, number][] = [];
  for (const [repo, count] of instanceCounts) {
    const split = stored.get(repo);
    if (split) place(repo, split);
    else fresh.push([repo, count]);
  }
  fresh.sort(([a, countA], [b, countB]) => countB - countA || (sha256(a) < sha256(b) ? -1 : 1));

  for (const [repo] of fresh) {
    const testIsBehind = sizes.test / TEST_SHARE < sizes.train / (1 - TEST_SHARE);
    // A bench of one repository is more use as a test set.
    place(repo, testIsBehind || instanceCounts.size === 1 ? "test" : "train");
  }

  const empty = (["train", "test"] as const).find((split) => sizes[split] === 0);
  if (empty && instanceCounts.size > 1) {
    throw new Refusal(
      "conflict",
      `The ${empty} split would be empty: earlier releases put all these repositories in the other one, and a ` +
        `repository never moves. Approve an instance from a new repository, or from one in the ${empty} split.`,
    );
  }
  return splits;
}
