import { describe, expect, it } from "vitest";
import { PACKAGE_RUNNERS, repositoryRecipe } from "../../runners/list";
import { requireNodeTest } from "./launch";

const AS_OF = "2025-03-02T00:00:00Z";
const NODE_TEST = { "test/a.test.js": 'import { test } from "node:test";' };
const GLOBALS = 'it("a", () => {});';

const treeOf = (files) => ({
  paths: new Set(Object.keys(files)),
  read: async (path) => (typeof files[path] === "object" ? JSON.stringify(files[path]) : files[path]),
});
const recipeOf = (files, tests = NODE_TEST, changes = {}) =>
  repositoryRecipe("node", {
    before: treeOf(files),
    after: treeOf({ ...files, ...changes, ...tests }),
    tests,
    asOf: AS_OF,
  });
const commandsOf = ({ steps }) => steps.map(({ run }) => run).join("\n");

const workflow = (versions, run = "npm test") => ({
  ".github/workflows/ci.yml": `
jobs:
  publish:
    steps: [{ uses: actions/setup-node@v4, with: { node-version: 20 } }]
  check:
    strategy: { matrix: { node: ${versions} } }
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: \${{ matrix.node }}
      - run: ${JSON.stringify(run)}
`,
});

it.each([
  ["its script", { build: "npx tsc" }, true],
  ["a file that its script runs", { build: "node ./tools/build.js" }, true],
  ["neither", { build: "tsc" }, false],
])("prepares npx for a build and its rebuild where %s calls it", async (_, scripts, isPrepared) => {
  const files = { "package.json": { main: "dist/a.js", scripts }, "tools/build.js": 'execSync("npx tsc");' };
  const recipe = await recipeOf(files, { "test/a.test.js": 'require("node:test"); require("..");' });
  expect(commandsOf(recipe).includes(`npm_config_before=${AS_OF}`)).toBe(isPrepared);
  expect(recipe.rebuild_command.includes("npx.sh")).toBe(isPrepared);
});

it("goes without only the development dependencies from git that the tests don't import", async () => {
  const devDependencies = { a: "github:x/a", b: "x/b#v1", c: "git+https://git.test/c", d: "^1", e: "file:lib/e" };
  const files = { "package.json": { dependencies: { f: "github:x/f" }, devDependencies } };
  const recipe = await recipeOf(files, { "test/a.test.js": 'require("node:test"); require("c/sub");' });
  expect(commandsOf(recipe)).toContain("Trying again without a, b from git");
});

describe("Node's version", () => {
  const engines = (node) => ({ "package.json": { engines: { node } } });

  it.each([
    [engines(">=18"), "20"],
    [engines(">=22.5"), "22"],
    [engines("^24"), "24"],
    [engines("latest"), "20"],
    [{ ".nvmrc": "v22.3.0\n", ...workflow("[24]") }, "22"],
    [{ ".node-version": "lts/krypton" }, "24"],
    [{ "package.json": { volta: { node: "21.1.0" } } }, "22"],
    [{ ".nvmrc": "20", ...engines(">=22") }, "22"],
    [{ ".nvmrc": "18" }, "20"],
    [workflow("[24.x, 22]"), "22"],
    [workflow("[18, 20, 22]"), "20"],
    [{ ".github/workflows/ci.yml": "jobs: [" }, "20"],
  ])("for %j is %s", async (files, version) => {
    expect((await recipeOf(files)).toolchain.version).toBe(version);
  });
});

describe("the install", () => {
  it("is npm's from the lockfile, then what the fix adds or moves, as quoted text", async () => {
    const before = { "package.json": { dependencies: { a: "1" } }, "package-lock.json": "{}" };
    const fixed = { "package.json": { dependencies: { a: "2", b: ">=1 || $(id)" } } };
    const { steps, ...rest } = await recipeOf(before, NODE_TEST, fixed);
    expect(steps.map((step) => step.run)).toEqual([
      "npm ci --ignore-scripts --no-audit --no-fund",
      "npm install --ignore-scripts --no-audit --no-fund --before=2025-03-02T00:00:00Z --no-save -- a@2 'b@>=1 || $(id)'",
      "echo node_modules >> .git/info/exclude",
    ]);
    expect(Object.keys(rest)).toEqual(["toolchain", "as_of", "runner", "test_command"]);
  });

  it("refuses a name that would start a new Dockerfile instruction", async () => {
    const fixed = { "package.json": { dependencies: { "a\nRUN id": "1" } } };
    await expect(recipeOf({}, NODE_TEST, fixed)).rejects.toThrow("control character");
  });

  it.each([
    [{ "pnpm-lock.yaml": "", "package.json": { packageManager: "pnpm@9.1.0+sha512.ab" } }, "--no-fund pnpm@9.1.0"],
    [{ "pnpm-lock.yaml": "lockfileVersion: 5.4", "package.json": { packageManager: "pnpm@$(id)" } }, "pnpm@7"],
    [{ "pnpm-lock.yaml": "lockfileVersion: '6.0'" }, `--before=${AS_OF} pnpm@8`],
    [{ "pnpm-workspace.yaml": "" }, "minimum-release-age"],
    [{ "yarn.lock": "# yarn lockfile v1" }, "yarn@1"],
    [{ "yarn.lock": "__metadata:\n  version: 6" }, "@yarnpkg/cli-dist@3"],
    [{ "yarn.lock": "", "package-lock.json": "{}" }, "npm ci"],
    [{ "yarn.lock": "", "package-lock.json": "{}", ...workflow("[20]", "yarn install\nyarn test") }, "yarn@1"],
    [{ "package.json": { packageManager: "yarn@1.22.0", dependencies: { a: "1" } } }, `--before=${AS_OF} --no-save`],
  ])("for %j has %s", async (files, text) => {
    expect(commandsOf(await recipeOf(files))).toContain(text);
  });

  it.each([
    ["pnpm-lock.yaml", "importers:\n  .:\n    dependencies:\n      a:\n        version: 1.10.0(b@2.0.0)\n"],
    ["yarn.lock", '"a@^1", a@^1.2:\n  version "1.10.0"\n'],
    ["yarn.lock", '__metadata:\n  version: 8\n\n"a@npm:^1":\n  version: 1.10.0\n'],
  ])("adds the version that the fix's %s pins", async (lockfile, text) => {
    const fixed = { "package.json": { dependencies: { a: "^1" } }, [lockfile]: text };
    expect(commandsOf(await recipeOf({ [lockfile]: text }, NODE_TEST, fixed))).toContain("-- a@1.10.0");
  });

  it("starts in the test's project, where that is not the top folder", async () => {
    const files = { "js sdk/package.json": { devDependencies: { jest: "29" } }, "js sdk/package-lock.json": "{}" };
    const recipe = await recipeOf(files, { "js sdk/a.test.js": GLOBALS });
    expect(recipe.steps[0].run).toMatch(/^\(cd '\.\/js sdk' && npm ci /);
    expect(recipe.test_folders).toMatchObject([{ folder: "js sdk" }]);
  });
});

describe("the runner", () => {
  const commandFor = async (manifest, files = {}) =>
    (await recipeOf({ "package.json": manifest, ...files }, { "a.test.js": GLOBALS })).test_command.replace(
      /^\S+ /,
      "",
    );

  it.each([
    [{ scripts: { test: "pnpm test:node", "test:node": "vitest -c n.js --ui" } }, "vitest run --config=n.js"],
    [{ scripts: { test: "cross-env TZ='a b' X=$(id) vitest --coverage" } }, "TZ='a b' vitest run"],
    [{ scripts: { "test:e2e": "vitest --config e.js", "test:ci": "vitest" } }, "vitest run"],
    [{ scripts: { test: "mocha -r 'a $b' -R dot 'test/**'" } }, "mocha --no-package '--require=a $b'"],
    [{ mocha: { require: ["tsx"], spec: "test" } }, "mocha --no-package --require=tsx"],
    [{ jest: { preset: "ts-jest" } }, `jest '--config={"preset":"ts-jest"}'`],
    [
      { scripts: { test: "node --experimental-vm-modules node_modules/jest/bin/jest.js" } },
      "NODE_OPTIONS=--experimental-vm-modules jest '--config={}'",
    ],
  ])("for %j starts as %s", async (manifest, command) => {
    expect(await commandFor(manifest)).toBe(command);
  });

  it("is the one that the test imports, whatever the project's is", async () => {
    expect((await recipeOf({ "package.json": { scripts: { test: "jest" } } })).runner).toBe("node:test");
  });

  it.each([
    ['import test from "ava";', "The tests use ava"],
    ['import { it } from "vitest";', "doesn't depend on"],
    [GLOBALS, "no Vitest, Jest or Mocha"],
  ])("is refused for %s", async (source, message) => {
    await expect(recipeOf({}, { "a.test.js": source })).rejects.toThrow(message);
  });

  it("is only node:test for a published package", () => {
    expect(() => requireNodeTest(['import { it } from "vitest";'], PACKAGE_RUNNERS)).toThrow("The tests use vitest");
    expect(() => requireNodeTest([GLOBALS], PACKAGE_RUNNERS)).toThrow("globals of Jest or Mocha");
    expect(() =>
      requireNodeTest(['import { test } from "./helper.js";\ntest("a", () => {});'], PACKAGE_RUNNERS),
    ).not.toThrow();
  });

  it("owns its config and setup files, and not the source that the config names", async () => {
    const files = {
      "package.json": { scripts: { test: "jest" } },
      "jest.config.js": `const base = require("./jest.base");
module.exports = { globalSetup: "./start", moduleNameMapper: { a: "<rootDir>/src/a.ts" } };`,
      "jest.base.js": 'module.exports = { setupFilesAfterEnv: [\n"<rootDir>/src/setup.ts",\n] };',
      ...{ "start.js": "", "src/setup.ts": "", "src/a.ts": "" },
    };
    const { own_paths } = await recipeOf(files, { "a.test.js": GLOBALS });
    expect(own_paths).toEqual(["jest.config.js", "jest.base.js", "start.js", "src/setup.ts"]);
  });
});

describe("a workspace", () => {
  const member = (name, more = {}) => ({ name, main: "dist/index.js", scripts: { build: "tsc" }, ...more });
  const WORKSPACE = {
    "package.json": { scripts: { test: "vitest" } },
    "pnpm-lock.yaml": "",
    "pnpm-workspace.yaml": "packages:\n  - packages/**\n  - docs\n  - '!**/template'\n",
    "docs/package.json": member("docs"),
    "packages/template/package.json": member("core"),
    "packages/broken/package.json": "{{name}}",
    "packages/util/package.json": member("util"),
    "packages/core/package.json": member("core", { dependencies: { util: "workspace:*" } }),
    "packages/agent/package.json": member("agent", { dependencies: { core: "workspace:*" } }),
    "packages/agent/src/plain.ts": 'import type { A } from "core";\n/**\n * import "agent";\n */',
    "packages/agent/src/loop.ts": 'export * from "core/tools";',
  };
  const testOf = (specifier) => ({ "packages/agent/test/a.test.ts": `import "${specifier}";\n${GLOBALS}` });
  const builtFor = async (specifier, files = {}) =>
    (await recipeOf({ ...WORKSPACE, ...files }, testOf(specifier))).rebuild_command?.match(
      /[\w./]+ && pnpm run build/g,
    );
  const builds = (...names) => names.map((name) => `./packages/${name} && pnpm run build`);

  it("is not built where the tests load only source", async () => {
    expect(await builtFor("../src/plain.js")).toBeUndefined();
    const fromSource = { "packages/core/package.json": member("core", { main: "a.ts" }), "packages/core/a.ts": "" };
    expect(await builtFor("core", fromSource)).toBeUndefined();
  });

  it("builds the members that the tests load, each after its dependencies", async () => {
    expect(await builtFor("../src/loop.js")).toEqual(builds("util", "core"));
    expect(await builtFor("@/loop")).toEqual(builds("util", "core"));
    expect(await builtFor("../dist/index.js")).toEqual(builds("util", "core", "agent"));
  });

  it("builds with the root's script, unless that only runs every member's", async () => {
    const root = (build) => ({ "package.json": { scripts: { test: "vitest", build } } });
    expect(await builtFor("core", root("turbo build"))).toEqual(builds("util", "core"));
    expect(await builtFor("core", root("tsc -b"))).toEqual(["false && pnpm run build"]);
  });

  it("starts each test in the nearest package with the runner, and installs only what those need", async () => {
    const withScript = { "packages/util/package.json": member("util", { scripts: { test: "vitest -c u.ts" } }) };
    const utilTest = { "packages/util/a.test.ts": GLOBALS };
    const both = await recipeOf({ ...WORKSPACE, ...withScript }, { ...utilTest, ...testOf("x") });
    expect(both.test_folders.map(({ folder }) => folder)).toEqual(["packages/util", "."]);
    expect(commandsOf(both)).not.toContain("--filter");
    const one = await recipeOf({ ...WORKSPACE, ...withScript }, utilTest);
    expect(commandsOf(one)).toContain("--filter=. '--filter={./packages/util}...'");
  });
});

describe("an install's files", () => {
  const workspace = {
    "package.json": { name: "top" },
    "pnpm-workspace.yaml": "packages: [packages/*]\npatchedDependencies: { ms: patches/ms.patch }",
    "pnpm-lock.yaml": "lockfileVersion: '9.0'\nsettings:\n  excludeLinksFromLockfile: false\n  to-file: 1.0.0",
    "packages/a/package.json": { name: "a", bin: { a: "./cli.js", b: "dist/b.js" }, scripts: { x: "open file:a" } },
    "packages/a/cli.js": "",
    "packages/a/index.js": "",
    "patches/ms.patch": "",
    "test/other.patch": "",
  };
  const needsOf = async (files) =>
    (await recipeOf(files, { "packages/a/a.test.js": 'require("node:test");' })).steps[1].needs;

  it("are the manifests, with the commands and patches that they name", async () => {
    expect((await needsOf(workspace)).sort()).toEqual([
      ...["package.json", "packages/a/cli.js", "packages/a/package.json", "patches/ms.patch"],
      ...["pnpm-lock.yaml", "pnpm-workspace.yaml"],
    ]);
  });

  it.each([
    { "package.json": { dependencies: { b: "file:./vendor/b" } } },
    { "package.json": { dependenciesMeta: { a: { injected: true } } } },
    { "package.json": { dependencies: { b: "./vendor/b.tgz" } } },
    { ".npmrc": "inject-workspace-packages=true" },
    { ".pnpmfile.cjs": "" },
  ])("are not known with %j", async (changed) => {
    expect(await needsOf({ ...workspace, ...changed })).toBeUndefined();
  });
});

it("first tries a pnpm workspace whose tests start at the top without the examples that nothing needs", async () => {
  const files = {
    "package.json": { devDependencies: { used: "workspace:*" } },
    "pnpm-workspace.yaml": "packages: [packages/*, examples/*]",
    "pnpm-lock.yaml": "lockfileVersion: '9.0'",
    "packages/a/package.json": { name: "a" },
    "examples/used/package.json": { name: "used" },
    "examples/site/package.json": { name: "site" },
  };
  const { steps, lean } = await recipeOf(files);
  expect(commandsOf({ steps })).not.toContain("--filter");
  expect(commandsOf(lean).match(/(?<=--filter=\{\.\/)[\w/]+/g)).toEqual(["packages/a", "examples/used"]);
  expect(await recipeOf({ ...files, ".npmrc": "node-linker=hoisted" })).not.toHaveProperty("lean");
});
