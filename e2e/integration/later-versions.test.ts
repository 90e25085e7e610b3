import { execFile, execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { parsePackageJson } from "../../server/engine/languages/javascript/project";
import { nodePackageRecipe } from "../../server/engine/languages/javascript/recipe";
import { withCutoff } from "../../server/engine/languages/recipe";
import { temporaryFolder } from "../support/cli";
import { startRegistry } from "../support/registry";

const FIX_DAY = "2024-03-02T00:00:00Z";
const release = (name: string, version: string, published: string, dependencies: object) => ({
  manifest: { name, version, dependencies },
  published,
  files: { "index.js": "" },
});
// A sibling from the same repository comes out with each version, and asks for that version.
const registry = await startRegistry(
  [
    ["1.0.0", "2024-02-01T00:00:00Z"],
    ["1.0.1", "2024-03-01T00:00:00Z"],
    ["1.0.2", "2024-05-01T00:00:00Z"],
  ].flatMap(([version, day]) => [
    release("@acme/agent.js", version, day, { "@acme/tools": "^1" }),
    release("@acme/tools", version, day, { "@acme/agent.js": version }),
  ]),
);
afterAll(registry.close);

test.for([
  ["the fix's day", FIX_DAY],
  ["a sealed release's day", "2024-06-01T00:00:00Z"],
])("a build as of %s downloads no fixed version of the package", async ([, day]) => {
  const manifest = parsePackageJson(JSON.stringify({ version: "1.0.0", dependencies: { "@acme/tools": "^1" } }));
  const { steps } = nodePackageRecipe(
    { package: "@acme/agent.js", buggy: manifest, fixed: manifest, extras: [], version: "1.0.0" },
    FIX_DAY,
  );
  const root = temporaryFolder();
  mkdirSync(join(root, "testbed"));
  const env = { ...process.env, ...registry.env, npm_config_cache: join(root, "cache") };
  await promisify(execFile)("sh", ["-c", withCutoff(steps[0].run, FIX_DAY, day)], { cwd: join(root, "testbed"), env });
  const cached = execFileSync("grep", ["-rhoE", "agent.js/-/[0-9.]+tgz", "cache/_cacache/index-v5"], {
    cwd: root,
    encoding: "utf8",
  });
  expect(new Set(cached.trim().split("\n"))).toEqual(new Set(["agent.js/-/1.0.0.tgz"]));
});
