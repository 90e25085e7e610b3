import { listSome, plural } from "../../engine/base";
import type { Sealing } from "./sealing";

export function unsealWarning(ids: readonly string[]): string {
  return (
    `This release would make the answers of ${plural(ids.length, "sealed instance")} public for good, ` +
    `in earlier releases too: ${listSome(ids)}.`
  );
}

export function alreadyPublicWarning({ already_public, seals }: Sealing): string {
  const named = already_public.map(({ instance_id, release }) => `${instance_id} (${release})`);
  return (
    `An earlier release made the answers of ${plural(named.length, "test instance")} public, and that can't be ` +
    `undone: ${listSome(named)}. ${seals.length > 0 ? `The other ${seals.length} would` : "Nothing would"} be sealed.`
  );
}

/** Ways to a sealed answer that Bugsmith can see, and can't close. */
export function sealingCaveats({ shared, in_later_workspace }: Sealing): string[] {
  const caveat = (pairs: Sealing["shared"], lead: string, link: string): string[] =>
    pairs.length > 0
      ? [`${lead}: ${listSome(pairs.map(({ instance_id, other }) => `${instance_id} (${link} ${other})`))}.`]
      : [];
  return [
    ...caveat(shared, "A public instance has the same fix or tests", "as"),
    ...caveat(in_later_workspace, "The workspace of a later bug in the same project probably holds the fix", "in"),
  ];
}
