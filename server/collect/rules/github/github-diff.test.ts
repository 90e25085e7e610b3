import { expect, it } from "vitest";
import { readDiff } from "./github-diff";

const section = (name, line) =>
  `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n@@ -0,0 +1 @@\n+${line}\n`;

it("leaves out a file that is not UTF-8, and takes no line of a hunk for a header", () => {
  const good = section("a b/c", "diff --git a/x b/x");
  const diff = Buffer.from(section("old.txt", "café") + good, "latin1");
  expect(readDiff(diff)).toEqual({ patch: good, paths: ["old.txt", "a b/c"], missing: ["old.txt"] });
});

it("keeps a file that really holds a replacement character, also beside one that is not UTF-8", () => {
  const good = section("new.txt", "\ufffd");
  const diff = Buffer.concat([Buffer.from(section("old.txt", "café"), "latin1"), Buffer.from(good)]);
  expect(readDiff(diff)).toMatchObject({ patch: good, missing: ["old.txt"] });
});
