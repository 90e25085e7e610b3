import { expect, it } from "vitest";
import { isHashedBundle, pairBundles } from "./bundles";

it.each([
  ["dist/chunk-5KQ7XG2M.js", true],
  ["dist/index-Bx_9a-Qe.mjs", true],
  ["main.3f9a1c2b.cjs", true],
  ["dist/tool-execution.js", false],
  ["dist/chunk-5KQ7XG2M.js.map", false],
])("%s is named by a hash: %s", (path, expected) => {
  expect(isHashedBundle(path)).toBe(expected);
});

it("pairs each new bundle with the most alike of its folder and kind, and a truly new one with none", () => {
  const files = (entries: Record<string, string>) => new Map(Object.entries(entries));
  const removed = files({
    "d/chunk-AAAAAAAA.js": "a;b;c;d",
    "d/chunk-BBBBBBBB.js": "w;x;y;z",
    "d/chunk-CCCCCCCC.cjs": "a;b;c;e",
  });
  const added = files({
    "d/chunk-DDDDDDDD.js": "w;x;y;q",
    "d/chunk-EEEEEEEE.js": "a;b;c;e",
    "d/chunk-FFFFFFFF.js": "m;n",
  });
  expect(Object.fromEntries(pairBundles(removed, added))).toEqual({
    "d/chunk-DDDDDDDD.js": "d/chunk-BBBBBBBB.js",
    "d/chunk-EEEEEEEE.js": "d/chunk-AAAAAAAA.js",
  });
});
