import { groupBy } from "../base/collections";
import type { Change } from "./changes";

/** Whether the tests still pass with only these changes. */
type Suffices = (changes: readonly Change[]) => Promise<boolean>;

/** No runner loads these, so they are tried all at once. */
export const SELDOM_LOADED = /\.(map|d\.[cm]?ts|pyi|mdx?|rst)$|^PKG-INFO$/;

/** Takes out halves, then quarters, down to single groups. From the end, since uses follow their definitions. */
async function dropGroups(groups: Change[][], suffices: Suffices): Promise<Change[]> {
  let kept = groups;
  for (let size = Math.ceil(kept.length / 2); kept.length > 1; size = Math.ceil(Math.min(size, kept.length) / 2)) {
    for (let end = kept.length; end > 0; end -= size) {
      const rest = [...kept.slice(0, Math.max(end - size, 0)), ...kept.slice(end)];
      if (rest.length > 0 && (await suffices(rest.flat()))) kept = rest;
    }
    if (size === 1) break;
  }
  return kept.flat();
}

/**
 * Delta debugging by file, then by hunk, then by change. No single change can be taken out of the result, unless the
 * trials ran out first. No set is tried twice, and every set that is kept has passed.
 */
export async function minimise(
  all: readonly Change[],
  suffices: Suffices,
  mayGoOn: () => boolean,
): Promise<{ kept: Change[]; complete: boolean }> {
  const positions = new Map(all.map((change, index) => [change, index]));
  const known = new Map<string, boolean>();
  let complete = true;
  const tryOnce: Suffices = async (changes) => {
    complete &&= mayGoOn();
    if (!complete) return false;
    const key = changes.map((change) => positions.get(change)).join();
    if (!known.has(key)) known.set(key, await suffices(changes));
    return known.get(key) === true;
  };

  const loaded = all.filter(({ path }) => !SELDOM_LOADED.test(path));
  let kept = loaded.length > 0 && loaded.length < all.length && (await tryOnce(loaded)) ? loaded : [...all];
  kept = await dropGroups([...groupBy(kept, ({ file }) => `${file}`).values()], tryOnce);
  kept = await dropGroups([...groupBy(kept, ({ file, hunk }) => `${file} ${hunk}`).values()], tryOnce);
  for (let before = Number.POSITIVE_INFINITY; kept.length < before; ) {
    before = kept.length;
    kept = await dropGroups(
      kept.map((change) => [change]),
      tryOnce,
    );
  }
  return { kept, complete };
}

/**
 * Minimises, and then completes what is left. Where the tests need more beside the completed changes, it minimises
 * the rest and completes again. What it keeps is complete and has passed, and is the whole if nothing less was found.
 */
export async function minimiseAndComplete(
  all: readonly Change[],
  suffices: Suffices,
  mayGoOn: () => boolean,
  completed: (kept: readonly Change[]) => Change[],
): Promise<{ kept: Change[]; complete: boolean }> {
  let settled = new Set<Change>();
  let complete = true;
  for (;;) {
    const withSettled = (some: readonly Change[]): Change[] => {
      const chosen = new Set(some);
      return all.filter((change) => settled.has(change) || chosen.has(change));
    };
    const open = all.filter((change) => !settled.has(change));
    const least = await minimise(open, (some) => suffices(withSettled(some)), mayGoOn);
    complete &&= least.complete;
    const passing = withSettled(least.kept);
    const kept = completed(passing);
    if (kept.length === passing.length || kept.length === all.length || (await suffices(kept)))
      return { kept, complete };
    settled = new Set(kept);
  }
}
