import { fixKeys, type VersionContent } from "../../engine/task";

export interface LeftOut {
  instance_id: string;
  same_fix_as: string;
}

/**
 * A release holds one instance a fix. Of two, the git source stays, since it has the project's real source, and
 * otherwise the earlier one, which keeps ids the same from release to release. `items` are oldest first.
 */
export function onePerFix<Item extends { content: VersionContent }>(
  items: readonly Item[],
): { kept: Item[]; leftOut: LeftOut[] } {
  const byId = (a: Item, b: Item): number => (a.content.instance_id < b.content.instance_id ? -1 : 1);
  const isPackage = (item: Item): number => Number(item.content.source.kind !== "git");
  const holders = new Map<string, string>();
  const kept: Item[] = [];
  const leftOut: LeftOut[] = [];

  for (const item of items.toSorted((a, b) => isPackage(a) - isPackage(b))) {
    const { instance_id } = item.content;
    const keys = fixKeys(item.content);
    const holder = keys.map((key) => holders.get(key)).find(Boolean);
    if (holder) leftOut.push({ instance_id, same_fix_as: holder });
    else kept.push(item);
    for (const key of keys) holders.set(key, holder ?? instance_id);
  }
  return { kept: kept.sort(byId), leftOut };
}
