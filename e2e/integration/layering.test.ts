import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT, temporaryFolder } from "../support/cli";
import { writeFiles } from "../support/repositories";

const importing = (path: string) => `export { a } from "${path}";`;
const EXPORT = "export const a = 1;";

function brokenRules(files: Record<string, string>): string[] {
  const root = temporaryFolder();
  for (const name of [".dependency-cruiser.cjs", "tsconfig.json"]) cpSync(join(PACKAGE_ROOT, name), join(root, name));
  writeFiles(root, { "db/open.ts": EXPORT, "components/empty.ts": EXPORT, ...files });
  const depcruise = join(PACKAGE_ROOT, "node_modules", ".bin", "depcruise");
  const { status, stdout } = spawnSync(depcruise, ["components", "db", "server"], { cwd: root, encoding: "utf8" });
  const rules = Array.from(stdout.matchAll(/error ([\w-]+): (\S+)/g), ([, rule, file]) => `${rule} ${file}`);
  expect(status).toBe(rules.length);
  return rules.sort();
}

test("the lint rule lets a feature use an earlier one through its index", () => {
  const files = {
    "server/review/index.ts": importing("./read"),
    "server/review/read.ts": importing("../../db/open"),
    "server/review/rules/index.ts": EXPORT,
    "server/grade/index.ts": importing("../review"),
    "components/page.ts": importing("../server/review/rules"),
  };
  expect(brokenRules(files)).toEqual([]);
});

test("the lint rule refuses each import that the layout forbids", () => {
  const files = {
    // These two modules form a cycle, though no file is in one.
    "server/review/index.ts": EXPORT,
    "server/review/cycle.ts": importing("../grade"),
    "server/grade/index.ts": importing("../review"),
    "server/review/inner.ts": EXPORT,
    "server/grade/past-the-index.ts": importing("../review/inner"),
    "server/engine/database.ts": importing("../../db/open"),
    "server/engine/feature.ts": importing("../review"),
    "server/lab/one.ts": importing("./other"),
    "server/lab/other.ts": importing("./one"),
    "server/lab/rules/reads.ts": 'export { readFileSync } from "node:fs";',
    "server/unlisted/index.ts": importing("../review"),
    "components/page.ts": importing("../server/main"),
    "server/main/index.ts": EXPORT,
  };
  expect(brokenRules(files)).toEqual([
    "browser-sees-rules-and-types components/page.ts",
    "engine-has-no-database server/engine/database.ts",
    "modules-in-order server/engine/feature.ts",
    "modules-in-order server/review/cycle.ts",
    "no-cycles server/lab/one.ts",
    "only-listed-modules server/unlisted/index.ts",
    "rules-do-no-io server/lab/rules/reads.ts",
    "through-the-index server/grade/past-the-index.ts",
  ]);
});
