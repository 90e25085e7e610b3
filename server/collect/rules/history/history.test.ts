import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { LoggedCommit } from "../../../engine/ports";
import { revertedAmong, whyNotByChange, whyNotByMessage } from "./fixes";
import { landedOn } from "./landings";

const hash = (name: string) => name.padEnd(40, "0");

/** Commits as `[name, parents, message]`, oldest first. */
const logOf = (...commits: [string, string[], string][]): LoggedCommit[] =>
  commits.toReversed().map(([name, parents, message]) => {
    const [subject = "", ...body] = message.split("\n\n");
    return { commit: hash(name), parents: parents.map(hash), committedAt: "", subject, body: body.join("\n\n") };
  });

const files = (...paths: string[]) =>
  paths.map((path) => ({ path: path.replace(/^\+/, ""), isNew: path.startsWith("+"), objects: [] }));

function sorted(log: LoggedCommit[], changed = files("src/loop.py", "tests/test_loop.py")) {
  const landed = landedOn(log);
  const reverted = revertedAmong(landed);
  return landed.map((each) => ({ ...each, why: whyNotByMessage(each, reverted) ?? whyNotByChange(each, changed) }));
}

const whyNot = (message: string, changed?: ReturnType<typeof files>) =>
  sorted(logOf(["a", [], "Start"], ["b", ["a"], message]), changed)[1]?.why;

describe("a commit's message", () => {
  it.each([
    ["fix: keep tool results", null, null],
    ["fix(core)!: keep tool results (#12)", null, null],
    ["FIX - tool results are lost", null, null],
    ["core[patch]: Fix the loop", null, null],
    ["[Bug] Tool results are lost", null, null],
    ["[memory] fixes the window", null, null],
    ["🐛 Keep tool results", null, null],
    [":bug: Keep tool results", null, null],
    ["Bug fix: tool results are lost", null, null],
    ["Fix the loop: it hung", null, null],
    ["Small fix for https://acme.invalid/a", null, null],
    ['Reapply "fix: keep tool results"', null, null],
    ['Revert "Revert "fix: keep tool results""', null, null],
    ["Handle empty arguments", null, "unclear"],
    ["Tool calls no longer crash", null, "unclear"],
    ["Empty arguments\n\nCloses #3", null, "unclear"],
    ["Add the missing await", null, "feature"],
    ["Fix the format of tool results", null, "chore"],
    ["feat: fix #272 with a new memory", "feature", "feature"],
    ["Add a prefix option", "feature", "feature"],
    ["chore: fix the release", "chore", "chore"],
    ["fix(docs): a link", "chore", "chore"],
    ["fix(deps): update zod", "chore", "chore"],
    ["Fix typo in the loop", "chore", "chore"],
    ["Refactor the loop", "chore", "chore"],
    ["Use fixtures for the debug prefix", "unclear", "unclear"],
    ['Revert "fix: keep tool results"', "revert", "revert"],
    ["revert: the fix to the loop", "revert", "revert"],
    ["", "unclear", "unclear"],
  ])("%j is %s with tests, and %s without", (message, tested, untested) => {
    expect([whyNot(message), whyNot(message, files("src/loop.py"))]).toEqual([tested, untested]);
  });
});

describe("a fix's change", () => {
  it.each([
    [["packages/core/src/loop.ts", "packages/core/test/loop.test.ts", ".changeset/a.md"], null],
    [["packages/core/src/examples/few-shot.ts"], null],
    [["agent/prompts/system.yaml"], null],
    [["README.md", "tests/test_loop.py"], "no_source"],
    [["packages/core/examples/run.ts", "libs/a/docs/conf.py"], "no_source"],
    [["package.json", "pnpm-lock.yaml"], "no_source"],
    [[], "no_source"],
    [["+src/memory.py", "+tests/test_memory.py"], "feature"],
    [Array.from({ length: 41 }, (_, at) => `src/${at}.py`), "too_large"],
  ])("%j is %s", (paths, why) => expect(whyNot("fix: the loop", files(...paths))).toBe(why));
});

describe("a history", () => {
  const summary = (log: LoggedCommit[]) =>
    sorted(log).map(({ commit, title, pull, why }) => [commit.commit.replace(/0+$/, ""), title, pull, why]);

  it("has a merged branch as one change, told by its request's title, its name or its first commit", () => {
    const log = logOf(
      ["a", [], "Start"],
      ["b", ["a"], "wip"],
      ["c", ["b"], "fix the tests (#3)"],
      ["d", ["a", "c"], "Merge pull request #4 from someone/main\n\nAdd a memory"],
      ["e", ["d"], "Keep results"],
      ["f", ["d", "e"], "Merge branch 'bugfix/results'"],
      ["1", ["f"], "Fix the window"],
      ["2", ["f", "1"], "Merge branch 'window'\n\n# Conflicts:\n#\tsrc/a.py"],
    );
    expect(summary(log).slice(1)).toEqual([
      ["d", "Add a memory", 4, "feature"],
      ["f", "Keep results", null, null],
      ["2", "Fix the window", null, null],
    ]);
  });

  it.each([
    "Merge branch 'develop'",
    "Merge pull request #9 from acme/develop\n\nRelease 1.2",
    "Merge pull request #9 from acme/v2\n\nFix all of v2",
  ])("looks into %j", (message) => {
    const log = logOf(
      ["a", [], "Start"],
      ["b", ["a"], "fix: one (#5)"],
      ["c", ["b"], "feat: two (#6)"],
      ["d", ["a", "c"], message],
    );
    expect(summary(log).map(([name, , , why]) => [name, why])).toEqual([
      ["a", "no_parent"],
      ["b", null],
      ["c", "feature"],
      ["d", "merge"],
    ]);
  });

  it("looks into a pull request from a long-lived branch, though its commits have no numbers", () => {
    const log = logOf(
      ["a", [], "Start"],
      ["b", ["a"], "fix: one"],
      ["c", ["a", "b"], "Merge pull request #9 from acme/develop\n\nRelease 1.2"],
    );
    expect(sorted(log).map(({ why }) => why)).toEqual(["no_parent", null, "merge"]);
  });

  it.each([
    `Revert it\n\nThis reverts commit ${hash("b")}.`,
    "Revert it (#6)\n\nReverts acme/agent#5",
    'Revert "fix: one (#5)" (#6)',
  ])("passes over a fix that %j takes back, and not the one that lands again", (revert) => {
    const log = logOf(
      ["a", [], "Start"],
      ["b", ["a"], "fix: one (#5)"],
      ["c", ["b"], revert],
      ["d", ["c"], "fix: one (#7)"],
    );
    expect(sorted(log).map(({ why }) => why)).toEqual(["no_parent", "reverted", "revert", null]);
  });

  const messages = fc.constantFrom(
    "fix: a",
    "Merge branch 'main'",
    "Merge branch 'x'",
    "Merge pull request #1 from a/b",
    "b (#2)",
  );
  const histories = fc.array(fc.tuple(messages, fc.array(fc.nat(), { minLength: 1, maxLength: 3 })), {
    minLength: 1,
    maxLength: 40,
  });

  it("lists each commit of the main line, none twice, and none before its first parent", () => {
    const holds = fc.property(histories, (made) => {
      const log = logOf(
        ...made.map(([message, picks], at): [string, string[], string] => [
          `${at}x`,
          at ? [...new Set(picks.map((pick) => `${pick % at}x`))] : [],
          message,
        ]),
      );
      const listed = landedOn(log).map(({ commit }) => commit);
      const order = listed.map(({ commit }) => commit);
      expect(new Set(order).size).toBe(order.length);
      for (const [at, { parents }] of listed.entries()) expect(order.indexOf(parents[0] ?? "")).toBeLessThan(at);
      for (let each = log[0]; each; each = log.find(({ commit }) => commit === each?.parents[0]))
        expect(order).toContain(each.commit);
    });
    fc.assert(holds, { seed: 17 });
  });

  it("sorts any message, however long", () => {
    const pieces = fc.constantFrom("[", "]", "(", ":", " ", "fix", "a", "!", "#1", "\n\n", "Revert ", '"');
    const holds = fc.property(fc.array(pieces, { minLength: 1 }), (parts) => {
      expect(whyNot(parts.join("").repeat(5000))).not.toBeUndefined();
    });
    fc.assert(holds, { seed: 17, numRuns: 50 });
  });
});

it.each([
  [["pkg/models/test.py", "tests/test_models.py"], null],
  [["pkg/test_a.py", "pkg/test_b.py"], "no_source"],
  [["tests/models/test.py", "tests/test_models.py"], "no_source"],
])("takes a fix of %j for %s, as the package may ship a test's name", (paths, why) => {
  expect(whyNot("fix: a model's reply", files(...paths))).toBe(why);
});
