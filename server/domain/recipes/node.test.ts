import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { nodePackageRecipe, nodeRepositoryRecipe, requireNodeTest } from "./node";
import { parsePackageJson } from "./package-json";

const AS_OF = "2025-03-02T00:00:00Z";
const files = (manifest) => ({ "package.json": JSON.stringify(manifest) });

it.each([
  [">=18", "20"],
  [">=22.5", "22"],
  ["^24", "24"],
  ["latest", "20"],
])("meets engines.node %s with Node %s", (node, version) => {
  expect(nodeRepositoryRecipe(files({ engines: { node } }), {}, AS_OF).toolchain.version).toBe(version);
});

it("installs from the lockfile, then what the fix adds or moves, as quoted text", () => {
  const before = { ...files({ dependencies: { a: "1" } }), "package-lock.json": "{}" };
  const { steps } = nodeRepositoryRecipe(before, files({ dependencies: { a: "2", b: ">=1 || $(id)" } }), AS_OF);
  expect(steps.slice(0, 2).map((step) => step.run)).toEqual([
    "npm ci --ignore-scripts --no-audit --no-fund",
    "npm install --ignore-scripts --no-audit --no-fund --before=2025-03-02T00:00:00Z --no-save -- a@2 'b@>=1 || $(id)'",
  ]);
});

it("refuses a name that would start a new Dockerfile instruction", () => {
  expect(() => nodeRepositoryRecipe({}, files({ dependencies: { "a\nRUN id": "1" } }), AS_OF)).toThrow(
    "control character",
  );
});

it("writes a package's dependencies as text, and links the workspace under its name", () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "bugsmith-recipe-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const workspace = join(folder, "testbed");
  mkdirSync(join(workspace, ".git/info"), { recursive: true });
  const hostile = { "a'; echo $(id) `id` \\": "1\nRUN id" };
  const buggy = parsePackageJson(
    JSON.stringify({
      dependencies: hostile,
      peerDependencies: { zod: "3", ws: "8" },
      peerDependenciesMeta: { ws: { optional: true } },
    }),
  );
  const { steps } = nodePackageRecipe(
    { package: "@acme/agent", buggy, fixed: parsePackageJson(), extras: ["@a/b", "@a/c@2"] },
    AS_OF,
  );

  for (const { run } of steps) execFileSync("sh", ["-c", `npm() { :; }; ${run}`], { cwd: workspace });

  expect(JSON.parse(readFileSync(join(folder, "env/package.json"), "utf8"))).toEqual({
    dependencies: { ...hostile, zod: "3", "@a/b": "*", "@a/c": "2" },
  });
  expect(realpathSync(join(workspace, "node_modules/@acme/agent"))).toBe(workspace);
});

it("names a runner that it doesn't support", () => {
  expect(() => requireNodeTest(['import { it } from "vitest";'])).toThrow("The tests use vitest");
  expect(() => requireNodeTest(['const a = require("../a");\ntest("a", () => {});'])).toThrow(
    "globals of Jest or Mocha",
  );
  expect(() => requireNodeTest(['import { test } from "./helper.js";\ntest("a", () => {});'])).not.toThrow();
});
