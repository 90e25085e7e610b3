import { expect, it } from "vitest";
import { onePerFix } from "./one-per-fix";

const item = (instance_id, kind, pull, repo = "acme/agent") => ({
  content: { instance_id, repo, pull, source: { kind, fix_commit: null }, gold_patch_blob: instance_id },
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
