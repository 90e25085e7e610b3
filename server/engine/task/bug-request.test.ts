import { expect, it } from "vitest";
import { parseInput } from "../base/errors";
import { bugRequestSchema } from "./bug-request";

const git = (repo, fix = "main") => ({ source: { kind: "git", repo, fix } });
const parse = (fields) =>
  parseInput(bugRequestSchema, { ...git("git@example.com:a/b.git"), issue: "# Bug", ...fields });

it("tidies versions and paths", () => {
  expect(
    parse({ source: { kind: "npm", package: "@a/b", buggy: " v1.0.0", fixed: "1.0.1-rc.1" }, only: ["./src/"] }),
  ).toMatchObject({ source: { buggy: "1.0.0", fixed: "1.0.1-rc.1" }, only: ["src"] });
});

it.each(["ai@5.0.1", "@acme/agents@0.2.0", "core==0.3.1", "v1.0+cpu"])("takes the tag %s", (tag) => {
  expect(parse(git(".", tag)).source).toMatchObject({ fix: tag });
});

it.each([
  [git("--help"), "source.repo: must be a folder or a git URL"],
  [git("https://token@example.com/a/b"), "holds a credential"],
  [git("git+https://name:secret@example.com/a/b"), "holds a credential"],
  [git(".", "--all"), "source.fix: must be a commit hash"],
  [{ only: ["src/../.."] }, "only.0: must be a path inside the project"],
  [{ test: { name: "../a.py", content: "x" } }, "test.name: must be a file name"],
  [{ source: { kind: "npm", package: "a", buggy: "^1.0.0", fixed: "1.0.1" } }, "must be an exact version"],
])("refuses %j", (fields, message) => {
  expect(() => parse(fields)).toThrow(message);
});
