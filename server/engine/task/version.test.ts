import { expect, it } from "vitest";
import { repoFromUrl, safeRepo } from "../base/repository-name";
import { instanceId, pullFromSubject } from "./version";

it.each([
  "https://github.com/acme/agent",
  "git+https://github.com/acme/agent.git#main",
  "https://github.com/acme/agent/issues/3?x=1",
  "git@github.com:acme/agent.git",
  "ssh://git@example.com:2222/acme/agent.git",
  "git+ssh://git@github.com:acme/agent.git",
  "github:acme/agent",
  "acme/agent",
])("reads the repository from %s", (url) => {
  expect(repoFromUrl(url)).toBe("acme/agent");
});

it.each(["", "/home/acme/agent", "../agent", "https://example.com/agent"])("finds no repository in %j", (url) => {
  expect(repoFromUrl(url)).toBeNull();
});

it("keeps only plain characters in a name", () => {
  expect(safeRepo("..", "my $(agent).git")).toBe("project/my-agent-");
});

it.each([
  ["Merge pull request #12 from a/b", 12],
  ["Fix the loop (#3) (#45)", 45],
  ["Fix #7", null],
])("reads the pull request of %j as %s", (subject, pull) => {
  expect(pullFromSubject(subject)).toBe(pull);
});

it.each([
  [12, { kind: "git", fix_commit: "abcdef0123" }, "acme__agent-12"],
  [null, { kind: "git", fix_commit: "abcdef0123" }, "acme__agent-abcdef0"],
  [12, { kind: "npm", fix_commit: null }, "acme__agent-12-npm"],
  [null, { kind: "npm", fix_commit: null }, "acme__agent-9876543-npm"],
])("names pull %s of %j %s", (pull, source, id) => {
  expect(instanceId("acme/agent", pull, source, "9876543210")).toBe(id);
});
