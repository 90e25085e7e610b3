import { expect, test } from "vitest";
import { bugRequestSchema } from "../../engine/task/bug-request";
import { isSameFix } from "./same-fix";

const request = (source: object, more: object = {}) => bugRequestSchema.parse({ source, issue: "# A bug", ...more });
const git = (fix: string, more?: object, repo = "https://github.com/acme/agent") =>
  request({ kind: "git", repo, fix }, more);
const npm = (more?: object, fixed = "1.0.1") => request({ kind: "npm", package: "agent", buggy: "1.0.0", fixed }, more);
const OTHER = { issue: "# Another bug" };
const TEST = { test: { name: "a.test.mjs", content: "test()" } };

test.for([
  ["a commit, spelt more briefly", git("3f2a9c1d55"), git("3F2A9C1", OTHER), true],
  [
    "a commit, at another address of its repository",
    git("3f2a9c1"),
    git("3f2a9c1", {}, "git@github.com:Acme/agent.git"),
    true,
  ],
  ["a commit in another repository", git("3f2a9c1"), git("3f2a9c1", {}, "/forks/agent"), false],
  ["a commit, with its pull request named", git("3f2a9c1"), git("3f2a9c1", { pull: 7 }), true],
  ["two pull requests", git("3f2a9c1", { pull: 7 }), git("3f2a9c1", { pull: 8 }), false],
  ["HEAD, with the same issue", git("HEAD"), git("HEAD", TEST), true],
  ["HEAD, which may have moved on to another issue", git("HEAD"), git("HEAD", OTHER), false],
  ["a release, with the same issue", npm(), npm(TEST), true],
  ["a release, with the same test", npm(TEST), npm({ ...TEST, ...OTHER }), true],
  ["another bug that the same release fixed", npm(), npm(OTHER), false],
  ["another release", npm(), npm({}, "1.0.2"), false],
  ["a release and a commit", npm({ pull: 7 }), git("3f2a9c1", { pull: 7 }), false],
] as const)("%s", ([, a, b, expected]) => {
  expect([isSameFix(a, b), isSameFix(b, a)]).toEqual([expected, expected]);
});
