import { posix } from "node:path";
import type { FixHistory, Side } from "../ports/source";
import { sortChanges } from "./sort-changes";

/** Such as chunk-5KQ7XG2M.js, index-Bx_9a-Qe.mjs or main.3f9a1c2b.js. The hash has a digit or a capital. */
const HASHED_NAME = /^(.*?[-.])?(?=[\w-]*[\dA-Z])[\w-]{8,}?(\.[cm]?js)$/;

const LEAST_LIKENESS = 0.3;

/** What two builds of one bundle have in common, or null for a name with no hash. */
function familyOf(path: string): string | null {
  const match = HASHED_NAME.exec(posix.basename(path));
  return match && `${posix.dirname(path)}/${match[1] ?? ""}*${match[2]}`;
}

export const isHashedBundle = (path: string): boolean => familyOf(path) !== null;

/** Statements rather than lines, since a bundle may be minified. */
const piecesOf = (text: string): Set<string> => new Set(text.split(/[\n;]/).map((piece) => piece.trim()));

function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = [...a].filter((piece) => b.has(piece)).length;
  return shared / (a.size + b.size - shared);
}

/** For each bundle that a release added, the one that it replaces. Both are given as text by path. */
export function pairBundles(
  removed: ReadonlyMap<string, string>,
  added: ReadonlyMap<string, string>,
): Map<string, string> {
  const described = (
    files: ReadonlyMap<string, string>,
  ): { path: string; family: string | null; pieces: Set<string> }[] =>
    [...files].map(([path, text]) => ({ path, family: familyOf(path), pieces: piecesOf(text) }));
  const olds = described(removed);
  const pairs = described(added).flatMap((now) =>
    olds
      .filter(({ family }) => family !== null && family === now.family)
      .map((old) => ({ now: now.path, old: old.path, likeness: likeness(old.pieces, now.pieces) })),
  );

  const oldPaths = new Map<string, string>();
  const taken = new Set<string>();
  for (const { now, old, likeness: alike } of pairs.sort((a, b) => b.likeness - a.likeness)) {
    if (alike < LEAST_LIKENESS || oldPaths.has(now) || taken.has(old)) continue;
    oldPaths.set(now, old);
    taken.add(old);
  }
  return oldPaths;
}

/** The text with each new bundle called by its old name. */
function withOldNames(text: string, oldPaths: ReadonlyMap<string, string>): string {
  return [...oldPaths].reduce(
    (result, [now, old]) => result.replaceAll(posix.basename(now), () => posix.basename(old)),
    text,
  );
}

const MAY_NAME_A_BUNDLE = /\.([cm]?js|json)$/;

/**
 * A bundler names its files by their content, so a fix of one line looks like a file removed and another added. This
 * is the same fix with the old names kept, or null where no bundle was renamed.
 */
export async function patchWithOldBundleNames(history: FixHistory): Promise<string | null> {
  const changed = (await sortChanges(history, [])).others;
  const files = {
    before: new Set(await history.listFiles("before")),
    after: new Set(await history.listFiles("after")),
  };
  async function bundlesOnlyIn(side: Side, other: Side): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    for (const path of changed.filter((each) => isHashedBundle(each) && !files[other].has(each))) {
      texts.set(path, (await history.read(side, path)) ?? "");
    }
    return texts;
  }
  const oldPaths = pairBundles(await bundlesOnlyIn("before", "after"), await bundlesOnlyIn("after", "before"));
  if (oldPaths.size === 0) return null;

  const rewritten: Record<string, string> = {};
  for (const path of changed.filter((each) => files.after.has(each) && MAY_NAME_A_BUNDLE.test(each))) {
    rewritten[oldPaths.get(path) ?? path] = withOldNames((await history.read("after", path)) ?? "", oldPaths);
  }
  const others = changed.filter((path) => !(path in rewritten) && !oldPaths.has(path));
  return (await history.patchFor(rewritten)) + (await history.diff(others));
}
