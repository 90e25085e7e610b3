import { expect, it } from "vitest";
import { describePackageWorkspace } from "./workspace";

const manifest = {
  name: "agent",
  exports: { ".": { import: "./dist/esm/index.mjs", require: "./dist/cjs/index.js" } },
};

it.each([
  ['import { run } from "agent";', "with `import`, so they run the files `dist/esm/**/*.mjs`"],
  ['require("agent");', "with `require`, so they run the files `dist/cjs/**/*.js`"],
  ['import "agent/hidden";', "with `import`. Nothing is rebuilt."],
])("says which build %s loads", (test, note) => {
  expect(describePackageWorkspace(manifest, "1.0.0", [test])).toContain(note);
});
