import fc from "fast-check";
import { expect, test } from "vitest";
import type { VersionContent } from "../../engine/task/version";
import { assessSealing, type Held, type Planned } from "./sealing";

const bug = (id: string, changes: Partial<VersionContent> = {}) =>
  ({
    ...{ instance_id: id, repo: `acme/${id}`, pull: 1, source: { kind: "git", url: null, fix_commit: null } },
    ...{ gold_patch_blob: `gold ${id}`, test_patch_blob: `tests ${id}`, base_commit: id, fixed_at: "2025-01-01" },
    ...changes,
  }) as VersionContent;

test("a dropped instance is given away by another with its fix, but only once", () => {
  const twin = bug("a-npm", { repo: "acme/a" });
  const sealed = { content: bug("a"), opened_by: null };
  const planned: Planned[] = [{ content: twin, split: "test" }];
  expect(assessSealing(planned, [sealed]).unseals).toEqual({ if_open: ["a"], if_sealed: [] });
  expect(assessSealing(planned, [sealed, { content: twin, opened_by: "v2" }]).unseals.if_open).toEqual([]);
});

test("tests that a train instance shares, and a fix in a later workspace, are named", () => {
  const planned: Planned[] = [
    { content: bug("a"), split: "test" },
    { content: bug("later", { repo: "Acme/A", pull: 2, fixed_at: "2025-02-01" }), split: "test" },
    { content: bug("fork", { test_patch_blob: "tests a" }), split: "train" },
  ];
  expect(assessSealing(planned, [])).toMatchObject({
    seals: ["a", "later"],
    shared: [{ instance_id: "a", other: "fork" }],
    in_later_workspace: [{ instance_id: "a", other: "later" }],
  });
});

test("over any run of releases, it foretells what is sealed after each", () => {
  const ids = ["a", "b", "c", "d"];
  const release = fc.record({
    sealed: fc.boolean(),
    members: fc.dictionary(fc.constantFrom(...ids), fc.constantFrom("train" as const, "test" as const)),
  });
  fc.assert(
    fc.property(fc.array(release, { maxLength: 6 }), (releases) => {
      const sealedAfter = (count: number) =>
        ids.filter((id) => {
          const holders = releases.slice(0, count).filter(({ members }) => members[id]);
          return holders.length > 0 && holders.every(({ sealed, members }) => sealed && members[id] === "test");
        });
      for (const [index, { sealed, members }] of releases.entries()) {
        const before = sealedAfter(index);
        const held = ids
          .filter((id) => releases.slice(0, index).some((each) => each.members[id]))
          .map((id): Held => ({ content: bug(id), opened_by: before.includes(id) ? null : "earlier" }));
        const planned = Object.entries(members).map(([id, split]) => ({ content: bug(id), split }));
        const { seals, unseals } = assessSealing(planned, held);
        const lost = sealed ? unseals.if_sealed : unseals.if_open;
        const foretold = new Set([...before.filter((id) => !lost.includes(id)), ...(sealed ? seals : [])]);
        expect([...foretold].sort()).toEqual(sealedAfter(index + 1));
      }
    }),
    { seed: 6 },
  );
});
