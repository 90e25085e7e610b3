import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT, temporaryFolder } from "../support/cli";
import { writeFiles } from "../support/repositories";

test("the layering rule refuses imports that run the wrong way", () => {
  const root = temporaryFolder();
  for (const name of [".dependency-cruiser.cjs", "tsconfig.json"]) cpSync(join(PACKAGE_ROOT, name), join(root, name));
  writeFiles(root, {
    "db/open.ts": "export const db = 1;",
    "server/services/read.ts": 'export { db } from "../../db/open";',
    "server/stages/run.ts": 'export { db } from "../../db/open";',
    "server/domain/rule.ts": 'export { readFileSync } from "node:fs";',
    "components/page.ts": 'export { db } from "../server/services/read";',
  });

  const depcruise = join(PACKAGE_ROOT, "node_modules", ".bin", "depcruise");
  const { status, stdout } = spawnSync(depcruise, ["components", "db", "server"], { cwd: root, encoding: "utf8" });
  expect(status).toBe(3);
  for (const rule of ["layer-components", "layer-server-stages", "rules-and-stages-do-no-io"])
    expect(stdout).toContain(rule);
});
