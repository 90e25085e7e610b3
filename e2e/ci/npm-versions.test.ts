import { execFileSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Installation, LOCAL } from "../integration/installation";
import { temporaryFolder } from "../support/cli";
import { type PackageRelease, startRegistry } from "../support/registry";
import { newRepository, nodeBugRepository, temporaryFile } from "../support/repositories";

const library = (name: string) => ({
  "package.json": JSON.stringify({ name, version: "1.0.0" }),
  "index.js": `module.exports = "${name}";`,
});
const release = (name: string, version: string, published: string, files: Record<string, string>, more = {}) =>
  ({ manifest: { name, version, ...more }, published, files }) satisfies PackageRelease;

const tarballs = await startRegistry([release("by-url", "1.0.0", "2024-01-01T00:00:00Z", library("by-url"))]);
const dependencies = {
  "by-git": `git+file://${newRepository("by-git", library("by-git"))}`,
  "by-url": `${tarballs.env.npm_config_registry}by-url/-/1.0.0.tgz`,
};
const agent = (version: string, published: string, limit: number) =>
  release("@acme/agent", version, published, { "index.js": `exports.limit = ${limit};\n` }, { dependencies });
const registry = await startRegistry([
  agent("1.0.0", "2024-02-01T00:00:00Z", 4),
  agent("1.0.1", "2024-03-01T00:00:00Z", 3),
]);
afterAll(() => {
  for (const each of [registry, tarballs]) each.close();
});

const TEST = `const assert = require("node:assert/strict");
const { test } = require("node:test");
require("by-git");
require("by-url");
test("has the limit", () => assert.equal(require("@acme/agent").limit, 3, "wrong limit"));
`;

/** The other tests use the machine's own npm. */
function withNpm(version: string): Installation {
  const folder = temporaryFolder();
  execFileSync("npm", ["install", "--prefer-offline", `--prefix=${folder}`, `npm@${version}`], { stdio: "pipe" });
  const PATH = [join(folder, "node_modules", ".bin"), process.env.PATH].join(delimiter);
  // Some versions of npm 11 refuse this beside a date.
  const npm_config_userconfig = temporaryFile("npmrc", "min-release-age = 7\n");
  return new Installation({ ...LOCAL, ...registry.env, PATH, npm_config_userconfig });
}

test.each(["10", "11.13", "12"])(
  "npm %s verifies a package that has dependencies from git and from a URL",
  async (version) => {
    const { json } = await withNpm(version).run(
      ...["reproduce", "--package=npm:@acme/agent", "--buggy=1.0.0", "--fixed=1.0.1", "--failure=wrong limit"],
      ...["--issue", temporaryFile("issue.md", "# The limit is wrong"), "--test", temporaryFile("a.test.cjs", TEST)],
    );
    expect(json.state, json.reason).toBe("verified");
  },
);

test("npm 12 installs a repository by its npm-shrinkwrap.json", async () => {
  const lock = JSON.stringify({ lockfileVersion: 3, packages: { "": {} } });
  const { json } = await withNpm("12").reproduce(
    nodeBugRepository("wrapped", { buggy: { "npm-shrinkwrap.json": lock } }),
  );
  expect(json.state, json.reason).toBe("verified");
});
