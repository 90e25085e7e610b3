import { z } from "zod";
import { groupBy } from "../../engine/base";
import { fixKeys, type VersionContent } from "../../engine/task";
import type { Split } from "../../platform/rules";

/** Each upload gives an outcome for every sealed instance, and enough outcomes spell out its tests. */
export const SEALED_UPLOADS_A_DAY = 5;

export interface Planned {
  content: VersionContent;
  split: Split;
}

/** A version that a release holds. */
export interface Held {
  content: VersionContent;
  /** The first release that made its instance's answers public. */
  opened_by: string | null;
}

const ids = z.array(z.string());
const pairs = z.array(z.object({ instance_id: z.string(), other: z.string() }));

export const sealingSchema = z.object({
  seals: ids.describe("The test instances whose answers a sealed release withholds"),
  already_public: z
    .array(z.object({ instance_id: z.string(), release: z.string() }))
    .describe("The test instances that it can't seal, each with the release that made it public"),
  shared: pairs.describe("Of those it seals, each that has the same fix or tests as a public instance"),
  in_later_workspace: pairs.describe("Of those it seals, each whose fix is probably in another's workspace"),
  unseals: z.object({ if_open: ids, if_sealed: ids }).describe("Sealed instances whose answers would become public"),
});
export type Sealing = z.infer<typeof sealingSchema>;

const answerKeys = (content: VersionContent): string[] => [
  ...fixKeys(content),
  content.gold_patch_blob,
  content.test_patch_blob,
];

/** Gives the id of one of these that has the same fix or the same tests. */
function sharerAmong(contents: readonly VersionContent[]): (content: VersionContent) => string | undefined {
  const holders = new Map(contents.flatMap((each) => answerKeys(each).map((key) => [key, each.instance_id] as const)));
  return (content) =>
    answerKeys(content)
      .map((key) => holders.get(key))
      .find(Boolean);
}

/** A project's later code holds its earlier fixes, and their tests too where they came with the fix. */
function laterAmong(contents: readonly VersionContent[]): (content: VersionContent) => string | undefined {
  const projectOf = ({ repo, source }: VersionContent): string =>
    source.kind === "git" ? repo.toLowerCase() : `${source.kind}:${source.package}`;
  const timeOf = ({ fixed_at }: VersionContent): number => Date.parse(fixed_at);
  const projects = groupBy(
    contents.toSorted((a, b) => timeOf(a) - timeOf(b)),
    projectOf,
  );
  return (content) => {
    const newest = projects.get(projectOf(content))?.findLast((each) => each.instance_id !== content.instance_id);
    const isLater = newest && timeOf(newest) > timeOf(content) && newest.base_commit !== content.base_commit;
    return isLater ? newest.instance_id : undefined;
  };
}

/** What publishing these members would hide and give away, sealed or open. */
export function assessSealing(planned: readonly Planned[], held: readonly Held[]): Sealing {
  const contentsOf = (items: readonly { content: VersionContent }[]): VersionContent[] =>
    items.map(({ content }) => content);
  const openedBy = new Map(held.map(({ content, opened_by }) => [content.instance_id, opened_by]));
  const publicNow = contentsOf(held.filter(({ opened_by }) => opened_by !== null));
  const sealedNow = contentsOf(held.filter(({ opened_by }) => opened_by === null));
  const tests = contentsOf(planned.filter(({ split }) => split === "test"));
  const toSeal = tests.filter(({ instance_id }) => !openedBy.get(instance_id));
  const staysOpen = contentsOf(
    planned.filter(({ content, split }) => split === "train" || openedBy.get(content.instance_id)),
  );

  const sharerNow = sharerAmong(publicNow);
  function unsealedBy(shown: readonly VersionContent[]): string[] {
    const ids = new Set(shown.map(({ instance_id }) => instance_id));
    const sharer = sharerAmong(shown);
    const lost = sealedNow.filter((each) => ids.has(each.instance_id) || (sharer(each) && !sharerNow(each)));
    return [...new Set(lost.map(({ instance_id }) => instance_id))].sort();
  }
  const pairsBy = (otherOf: (content: VersionContent) => string | undefined): Sealing["shared"] =>
    toSeal.flatMap((content) => {
      const other = otherOf(content);
      return other ? { instance_id: content.instance_id, other } : [];
    });

  return {
    seals: toSeal.map(({ instance_id }) => instance_id),
    already_public: tests.flatMap(({ instance_id }) => {
      const release = openedBy.get(instance_id);
      return release ? { instance_id, release } : [];
    }),
    shared: pairsBy(sharerAmong([...publicNow, ...staysOpen])),
    in_later_workspace: pairsBy(laterAmong(contentsOf([...held, ...planned]))),
    unseals: { if_open: unsealedBy(contentsOf(planned)), if_sealed: unsealedBy(staysOpen) },
  };
}
