import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Installation, LOCAL } from "../integration/installation";
import { buildLogsOf, expectSwebenchToResolve, grade, release, verified } from "../integration/javascript-checks";
import { ENGINE, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { awkwardGroups, awkwardTests, BUGGY, bugRepository, FIXED, json, lockfileOf } from "../support/javascript";
import { newRepository } from "../support/repositories";

const NPM = ["package-lock.json", "npm@10", "install", "--package-lock-only"] as const;
const PNPM = ["pnpm-lock.yaml", "pnpm@8.15.4", "install", "--lockfile-only"] as const;
const YARN = ["yarn.lock", "yarn@1.22.21", "install", "--ignore-scripts", "--ignore-engines"] as const;
const BERRY = ["yarn.lock", "--package=@yarnpkg/cli-dist@4.1.0", "yarn", "install", "--mode=update-lockfile"] as const;

const LOADS_ONLY_WHEN_FIXED = 'readArguments("");\nit("loads", () => {});\n';
const CAUSE = "TypeError: outer\nRangeError: inner";

// The Vite of the last reads no file outside the project.
test.for([{ vitest: "1.3.1" }, { vitest: "3.2.4" }, { vitest: "4.0.15" }, { vitest: "3.2.6", vite: "6.4.3" }])(
  "a bug verifies with %o",
  async (devDependencies) => {
    const imports = `import assert from "node:assert";
import { beforeAll, describe, it } from "vitest";
import { readArguments } from "./arguments.js";
`;
    const source = (code) => code.replace("exports.", "export const ").replace("(text)", "(text: string)");
    const bug = bugRepository(
      "vitest",
      {
        "package.json": json({ type: "module", scripts: { test: "vitest" }, devDependencies }),
        "vitest.config.js": 'export default { test: { setupFiles: ["./src/prepare.ts"] } };\n',
        "src/prepare.ts": "",
        "src/arguments.ts": source(BUGGY),
      },
      {
        "src/arguments.ts": source(FIXED),
        "src/a b.test.ts": imports + awkwardTests("beforeAll"),
        "src/load.test.ts": imports + LOADS_ONLY_WHEN_FIXED,
      },
      devDependencies.vite ? "2026-08-20T12:00:00Z" : "2025-12-10T12:00:00Z",
    );
    const installation = new Installation();
    const { recipe, groups, messageOf } = await verified(installation, bug);
    expect(groups).toEqual({ ...awkwardGroups("src/a b.test.ts"), "src/load.test.ts > loads": "fail_to_pass" });
    expect(messageOf("is wrong")).toMatch(/^AssertionError: /);
    expect(messageOf("has a cause")).toBe(CAUSE);
    expect(recipe.own_paths).toEqual(["vitest.config.js", "src/prepare.ts"]);
    await release(installation, bug);
    await expectSwebenchToResolve(installation);
  },
);

test("a Jest bug verifies, and a patch can't add settings to package.json", async () => {
  const imports = 'const assert = require("node:assert");\nconst { readArguments } = require("..");\n';
  const manifest = { scripts: { test: "jest --coverage" }, devDependencies: { jest: "^29" } };
  const bug = bugRepository(
    "jest",
    { "package.json": json(manifest), "index.js": BUGGY },
    {
      "index.js": FIXED,
      "test/a (b).test.js": `${imports}${awkwardTests("beforeAll")}it("expects", () => expect(1).toBe(2));\n`,
      "test/load.test.js": imports + LOADS_ONLY_WHEN_FIXED,
    },
  );
  const installation = new Installation();
  const { groups, messageOf } = await verified(installation, bug);
  expect(groups).toEqual({
    ...awkwardGroups("test/a (b).test.js"),
    "test/a (b).test.js > expects": "fail_to_fail",
    "test/load.test.js > loads": "fail_to_pass",
  });
  expect(messageOf("is wrong")).toMatch(/^AssertionError: /);
  expect(messageOf("expects")).toMatch(/^AssertionError: expect\(received\)/);
  expect(messageOf("has a cause")).toBe(CAUSE);
  expect(messageOf("load.test.js")).toBe("SyntaxError: Unexpected end of JSON input");

  await release(installation, bug);
  const steered = { ...manifest, jest: { moduleNameMapper: { "^\\.\\.$": "<rootDir>/other.js" } } };
  const { state } = await grade(installation, bug, { "package.json": json(steered), "other.js": FIXED });
  expect(state).toBe("tests_failed");
  await expectSwebenchToResolve(installation);
});

const BUILD = `const fs = require("node:fs");
fs.mkdirSync("dist");
fs.copyFileSync("src/index.js", "dist/index.js");
`;
const AGENT_TEST = `const { readArguments } = require("@acme/core");
it("takes no arguments", () => require("node:assert").deepEqual(readArguments(""), {}));
`;

/** The agent's test loads the built core, and the fix gives the core a new dependency. */
function workspaceBug(root, range, [lockfile, ...command], extras = {}) {
  const core = { name: "@acme/core", version: "1.0.0", main: "dist/index.js", scripts: { build: "node build.js" } };
  const manifests = {
    ...extras,
    "package.json": json({ name: "acme", private: true, ...root }),
    "packages/core/package.json": json(core),
    "packages/agent/package.json": json({
      name: "@acme/agent",
      version: "1.0.0",
      scripts: { test: "mocha" },
      dependencies: { "@acme/core": range },
      devDependencies: { mocha: "10.3.0" },
    }),
  };
  const moved = { "packages/core/package.json": json({ ...core, dependencies: { "is-number": "^6.0.0" } }) };
  const lock = (files) => (lockfile ? lockfileOf(files, lockfile, ...command) : {});
  return bugRepository(
    "workspace",
    { ...manifests, ...lock(manifests), "packages/core/build.js": BUILD, "packages/core/src/index.js": BUGGY },
    {
      ...moved,
      ...lock({ ...manifests, ...moved }),
      "packages/core/src/index.js": `require("is-number/package.json").version.match(/^6/)[0];\n${FIXED}`,
      "packages/agent/test/agent.js": AGENT_TEST,
    },
  );
}

test.for([
  { manager: "npm", lock: NPM },
  // Version 8 can't lock a repository that is a folder.
  { manager: "pnpm", lock: ["pnpm-lock.yaml", "pnpm@9.15.4", "install", "--lockfile-only"] },
  { manager: "Yarn classic", lock: YARN },
])(
  "$manager keeps to its lockfile without an unused git dependency that is gone",
  async ({ lock: [name, ...command] }, context) => {
    skipIfMissing(context, missingEngine("node"));
    const helper = newRepository("helper", { "package.json": json({ name: "helper", version: "1.0.0" }) });
    const manifestWith = (ms: string) => ({
      "package.json": json({ name: "acme", devDependencies: { helper: `git+file://${helper}`, ms } }),
    });
    // The lockfile holds an older version than the range alone would give.
    const older = lockfileOf(manifestWith("2.1.1"), name, ...command)[name];
    const lock = { [name]: older.replace(/("ms": "|specifier: |^ms@)(2\.1\.1)/m, "$1^$2") };
    rmSync(helper, { recursive: true });
    const source = `require("node:assert").equal(require("ms/package.json").version, "2.1.1");
const test = require("node:test");\ntest("reads nothing", () => require("..").readArguments(""));\n`;
    const buggy = { ...manifestWith("^2.1.1"), ...lock, "index.js": BUGGY };
    const bug = bugRepository(
      "git-gone",
      buggy,
      { "index.js": FIXED, "test/a.test.js": source },
      "2025-02-01T12:00:00Z",
    );
    const { groups } = await verified(new Installation(WITH_ENGINE), bug);
    expect(groups).toEqual({ "test/a.test.js > reads nothing": "fail_to_pass" });
  },
);

const workspaces = ["packages/*"];
const pnpmWorkspace = { "pnpm-workspace.yaml": "packages:\n  - packages/*\n" };

test.for([
  { manager: "npm", root: { workspaces }, range: "*", lock: NPM },
  { manager: "pnpm", root: {}, range: "workspace:*", lock: PNPM, extras: pnpmWorkspace },
  { manager: "Yarn classic", root: { workspaces }, range: "*", lock: YARN },
  { manager: "Yarn Berry", root: { workspaces, packageManager: "yarn@4.1.0" }, range: "workspace:*", lock: BERRY },
])(
  "$manager installs a workspace once for two releases",
  async ({ root, range, lock: [name, ...command], extras }, context) => {
    skipIfMissing(context, missingEngine("node"));
    const manifestsAt = (version: string) => {
      const files = {
        ...extras,
        "package.json": json({ name: "acme", private: true, ...root, devDependencies: { "@acme/core": range } }),
        "packages/core/package.json": json({
          name: "@acme/core",
          version,
          bin: "cli.js",
          dependencies: { ms: "2.1.3" },
        }),
        "packages/core/cli.js": "#!/usr/bin/env node\n",
      };
      return { ...files, ...lockfileOf(files, name, ...command) };
    };
    const fixedAt = (version: string) => ({
      "packages/core/index.js": `require("ms");\n${FIXED}`,
      "packages/core/a.test.js": `require("node:assert").equal(require("./package.json").version, "${version}");
require("node:fs").statSync("node_modules/.bin/core");
const test = require("node:test");\ntest("reads nothing", () => require("@acme/core").readArguments(""));\n`,
    });
    const buggy = { "packages/core/index.js": BUGGY };
    const bug = bugRepository("released", { ...manifestsAt("1.0.0"), ...buggy }, fixedAt("1.0.0"));
    const relapse = { ...manifestsAt("1.1.0"), ...buggy, "packages/core/a.test.js": null };
    const logs = await buildLogsOf(new Installation(WITH_ENGINE), bug, relapse, fixedAt("1.1.0"));
    expect(logs.map((log) => log.includes("The dependencies are already installed"))).toEqual([false, true]);
  },
);

test.for([
  { alias: '{ "@acme/core": new URL("packages/core/src/index.js", import.meta.url).pathname }', builds: false },
  { alias: "{}", builds: true },
])("with the alias $alias, whether the members are built is $builds", async ({ alias, builds }) => {
  const core = { name: "@acme/core", version: "1.0.0", main: "dist/index.js", scripts: { build: "node build.js" } };
  const root = { workspaces, scripts: { test: "vitest" }, devDependencies: { vitest: "1.3.1", "@acme/core": "*" } };
  const buggy = {
    "package.json": json(root),
    "vitest.config.mjs": `export default { resolve: { alias: ${alias} } };\n`,
    "packages/core/package.json": json(core),
    "packages/core/build.js": BUILD,
    "packages/core/src/index.js": BUGGY,
  };
  const source = 'import { it } from "vitest";\nimport { readArguments } from "@acme/core";\n';
  const fixed = {
    "packages/core/src/index.js": FIXED,
    "packages/core/a.test.mjs": `${source}it("reads nothing", () => readArguments(""));\n`,
  };
  const { recipe, groups } = await verified(new Installation(), bugRepository("aliased", buggy, fixed));
  expect(groups).toEqual({ "packages/core/a.test.mjs > reads nothing": "fail_to_pass" });
  expect(recipe.rebuild_command !== undefined).toBe(builds);
});

describe.for([
  { manager: "npm", make: () => workspaceBug({ workspaces }, "*", []) },
  { manager: "pnpm", make: () => workspaceBug({}, "workspace:*", PNPM, pnpmWorkspace) },
  { manager: "pnpm with no lockfile", make: () => workspaceBug({}, "workspace:*", [], pnpmWorkspace) },
  { manager: "Yarn classic", make: () => workspaceBug({ workspaces }, "1.0.0", YARN) },
  {
    manager: "Yarn Berry",
    make: () => workspaceBug({ workspaces, packageManager: "yarn@4.1.0" }, "workspace:*", BERRY),
  },
])("a workspace of $manager", ({ make }) => {
  let made: ReturnType<typeof make>;

  test.for([
    { sandbox: "local", env: LOCAL },
    { sandbox: ENGINE, env: WITH_ENGINE },
  ])("is built again after each patch, in the $sandbox sandbox", async ({ env }, context) => {
    skipIfMissing(context, env === LOCAL ? null : missingEngine("node"));
    made ??= make();
    const installation = new Installation(env);
    const { groups } = await verified(installation, made);
    expect(groups).toEqual({ "packages/agent/test/agent.js > takes no arguments": "fail_to_pass" });
    if (env !== LOCAL) return;

    await release(installation, made);
    const fixed = { "packages/core/src/index.js": FIXED };
    const brokenBuild = { ...fixed, "packages/core/build.js": `${BUILD}process.exit(1);\n` };
    expect((await grade(installation, made, fixed)).state).toBe("resolved");
    expect((await grade(installation, made, brokenBuild)).state).toBe("tests_failed");
    await expectSwebenchToResolve(installation);
  });
});
