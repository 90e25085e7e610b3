import { expect, it } from "vitest";
import { onePerFix } from "./one-per-fix";

const item = (instance_id, kind, pull, repo = "acme/agent") => ({
  content: {
    instance_id,
    repo,
    pull,
    source: { kind, fix_commit: null },
    gold_patch_blob: instance_id,
    test_patch_blob: instance_id,
    title: instance_id,
  },
});

it("keeps the git source of a fix that is there twice, and the same number in another repository", () => {
  const { kept, leftOut } = onePerFix([
    item("a", "npm", 1, "Acme/Agent"),
    item("b", "git", 1),
    item("c", "npm", 1, "acme/other"),
  ]);
  expect(kept.map(({ content }) => content.instance_id)).toEqual(["b", "c"]);
  expect(leftOut).toEqual([{ instance_id: "a", same_fix_as: "b" }]);
});

it("keeps the earlier of two cuts of one fix from a pair of releases, and another fix from the same pair", () => {
  const cut = (id, test_patch_blob) => ({ content: { ...item(id, "npm", null).content, test_patch_blob } });
  const { leftOut } = onePerFix([
    cut("whole", "one test"),
    cut("narrowed", "one test"),
    cut("another", "another test"),
  ]);
  expect(leftOut).toEqual([{ instance_id: "narrowed", same_fix_as: "whole" }]);
});
