import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { parsePackageJson } from "./project";
import { nodePackageRecipe } from "./recipe";

const AS_OF = "2025-03-02T00:00:00Z";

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
    { package: "@acme/agent", version: "1.0.0", buggy, fixed: parsePackageJson(), extras: ["@a/b", "@a/c@2"] },
    AS_OF,
  );

  for (const { run } of steps) execFileSync("sh", ["-c", `npm() { :; }; ${run}`], { cwd: workspace });

  expect(JSON.parse(readFileSync(join(folder, "env/package.json"), "utf8"))).toEqual({
    dependencies: { ...hostile, zod: "3", "@a/b": "*", "@a/c": "2" },
  });
  expect(realpathSync(join(workspace, "node_modules/@acme/agent"))).toBe(workspace);
});
