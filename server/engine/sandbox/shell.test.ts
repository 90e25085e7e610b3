import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { git, newRepository, patchOf, writeFiles } from "../../../e2e/support/repositories";
import { noteStart, printChanges } from "./shell";

it("hands in what the agent changed, against the commit, and nothing that only the build wrote", () => {
  const cwd = newRepository("built", { code: "bug\n", old: "1\n", lock: "1\n", stamp: "1\n", reverted: "1\n" });
  const index = join(cwd, ".git", "own-index");
  const run = (script) => execFileSync("sh", ["-ec", script], { cwd, encoding: "utf8" });
  const base = git(cwd, "rev-parse", "HEAD").trim();
  writeFiles(cwd, { lock: "2\n", stamp: "2\n", reverted: "2\n", made: "2\n", remade: "2\n", cleaned: "2\n" });
  const start = run(noteStart(index));

  const own = { code: "fix\n", old: null, "café/new": "3\n", stamp: "3\n" };
  writeFiles(cwd, { ...own, reverted: "1\n", remade: "3\n", cleaned: null });
  git(cwd, "commit", "--quiet", "--all", "--message", "An agent may commit");

  expect(run(printChanges(index, start))).toBe(patchOf(cwd, base, own));
});
