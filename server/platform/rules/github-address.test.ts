import { expect, it } from "vitest";
import { parseFileAddress, parseIssueAddress, parseRepositoryAddress, repositoriesIn } from "./github-address";

it.each([
  ["https://github.com/a/b.js/issues/12", "github.com"],
  [" https://www.GitHub.com/a/b.js/pull/12/files?w=1 ", "github.com"],
  ["github.com/a/b.js/issues/12/#issuecomment-5", "github.com"],
  ["https://github.com/a/b.js/pull/12.diff", "github.com"],
  ["https://api.github.com/repos/a/b.js/pulls/12", "github.com"],
  ["https://git.example.com/api/v3/repos/a/b.js/issues/12", "git.example.com"],
  ["http://127.0.0.1:8080/a/b.js/issues/12", "127.0.0.1:8080"],
  ["a/b.js#12", null],
])("reads the issue %s", (text, host) => {
  expect(parseIssueAddress(text)).toEqual({ host, repo: "a/b.js", number: 12 });
});

it.each([
  "",
  "#12",
  "a/b",
  "a/b#0",
  "a/..#1",
  "github.com/a/b/issues/new",
  "github.com/a/b/discussions/1",
  "github.com/a/b/issues/1x",
  "github.com/%/b/issues/1",
])("finds no issue in %j", (text) => expect(parseIssueAddress(text)).toBeNull());

it.each([
  "a/b",
  "https://github.com/a/b/",
  "github.com/a/b.git",
  "git@github.com:a/b.git",
  "ssh://git@github.com/a/b",
  "https://github.com/a/b/tree/main?x#y",
])("reads the repository %s", (text) => expect(parseRepositoryAddress(text)).toBe("a/b"));

it.each([
  "a",
  "a/b/c",
  "a/b c",
  "../a/b",
  "./a/b",
  "github.com/a",
  "github.com/topics/agents",
  "topic:agents",
  "file:///a/b",
])("finds no repository in %j", (text) => expect(parseRepositoryAddress(text)).toBeNull());

it.each([
  ["https://github.com/a/b#readme", { repo: "a/b" }],
  ["https://github.com/a/b/tree/v1", { repo: "a/b", ref: "v1" }],
  ["https://github.com/a/b/blob/main/docs/my%20list.md?plain=1", { repo: "a/b", ref: "main", path: "docs/my list.md" }],
  ["https://raw.githubusercontent.com/a/b/v1/x.md", { repo: "a/b", ref: "v1", path: "x.md" }],
  ["raw.githubusercontent.com/a/b/refs/heads/main/x.md", { repo: "a/b", ref: "main", path: "x.md" }],
  ["https://github.com/a/b/issues/1", null],
])("reads the file %s", (text, file) => {
  expect(parseFileAddress(text)).toEqual(file);
});

it("lists each linked repository once", () => {
  const list = `- [One](https://github.com/a/one#readme), again at <https://www.github.com/A/One/issues>
    - See github.com/b/two.js. <a href="https://github.com/c/three.git">x</a>
    - https://github.com/topics/ai https://github.com/sponsors/a https://github.com/orgs/a https://github.com/a
    - https://gist.github.com/a/1f https://notgithub.com/a/b https://example.com/github.com/a/b`;
  expect(repositoriesIn(list)).toEqual(["a/one", "b/two.js", "c/three"]);
});

it("reads a hostile list in good time", () => {
  const started = performance.now();
  expect(repositoriesIn(`${"github.com/".padEnd(200, "a")} ${".".repeat(200)}`.repeat(10_000))).toEqual([]);
  expect(performance.now() - started).toBeLessThan(2000);
});
