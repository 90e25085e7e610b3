import { diff3Merge } from "node-diff3";
import type { Texts } from "../../engine/task";

/** Comparing takes time by the pairs of equal lines. Past this many it would hold the server up, so the curator merges. */
const MOST_PAIRS = 10_000_000;

function equalPairs(base: readonly string[], changed: readonly string[]): number {
  const counts = new Map<string, number>();
  for (const line of base) counts.set(line, (counts.get(line) ?? 0) + 1);
  return changed.reduce((sum, line) => sum + (counts.get(line) ?? 0), 0);
}

type Text = string | null;

/** Both hold every change that merges. Where changes collide, each holds its own side's lines. */
interface Merged {
  yours: Text;
  theirs: Text;
}

export function mergeText(base: Text, yours: Text, theirs: Text): Merged {
  if (theirs === base) return { yours, theirs: yours };
  if (yours === base) return { yours: theirs, theirs };
  if (yours === null || theirs === null || yours === theirs) return { yours, theirs };
  const [a = [], o = [], b = []] = [yours, base ?? "", theirs].map((text) => text.split("\n"));
  if (Math.max(equalPairs(o, a), equalPairs(o, b)) > MOST_PAIRS) return { yours, theirs };
  const regions = diff3Merge(a, o, b);
  const preferring = (side: "a" | "b"): string =>
    regions.flatMap((region) => region.ok ?? region.conflict[side]).join("\n");
  return { yours: preferring("a"), theirs: preferring("b") };
}

/** An edit of `base`, as an edit of `current`. `theirs` has the other side of each text that did not merge. */
export function rebase(edit: Texts, base: Texts, current: Texts): Record<"texts" | "theirs", Texts> {
  const rebased: ReturnType<typeof rebase> = { texts: {}, theirs: {} };
  for (const [name, text] of Object.entries(edit)) {
    const now = current[name] ?? null;
    const { yours, theirs } = mergeText(base[name] ?? null, text, now);
    if (yours !== now) rebased.texts[name] = yours;
    if (yours !== theirs) rebased.theirs[name] = theirs;
  }
  return rebased;
}
