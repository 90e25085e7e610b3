import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { LIMITS } from "../../server/engine/base/limits";
import { temporaryFolder } from "../support/cli";
import { GIT_ENV } from "../support/github/history";
import { setUpGitHub } from "./github-setup";

const changes = (count, name = "f") => Array.from({ length: count }, (_, index) => ({ [`${name}.js`]: `${index}\n` }));
const numbersOf = ({ lead }) => lead.issues.map(({ number }) => number);

/** The paths in which the buggy commit, once patched, differs from the fix commit. */
function leftAfterPatch({ history }, fix) {
  history.run(["read-tree", fix.base_commit]);
  history.run(["apply", "--cached"], { input: Buffer.from(fix.patch) });
  return history.text("diff", "--cached", "--name-only", "-z", fix.commit).split("\0").filter(Boolean);
}

describe("the buggy commit", () => {
  it.each([
    ["merge", "three commits", changes(3)],
    ["squash", "one commit", changes(1)],
    ["squash", "three commits", changes(3)],
    ["rebase", "one commit", changes(1)],
    ["rebase", "a merge and an empty commit", [{ x: "x\n" }, "update", {}, { y: "y\n" }]],
    ["rebase", "120 commits", changes(120)],
    ["rebase", "260 commits", changes(260)],
  ])("is right for a %s of %s", async (method, _, commits) => {
    const { repo, trace } = await setUpGitHub();
    const issue = repo.addIssue();
    const { pull, buggy, fix } = repo.mergeFix({ closes: [issue], method, commits, meanwhile: { other: "o\n" } });
    repo.push({ later: "l\n" });
    const { lead } = await trace(issue);
    expect(lead.fix).toMatchObject({ pull, base_commit: buggy, commit: fix, merge_method: method, notes: [] });
    expect(leftAfterPatch(repo, lead.fix)).toEqual([]);
  });

  it.each(["0", "2"])("can be fetched by hash with protocol %s", async (version) => {
    const { repo, facts } = await setUpGitHub({ apiPath: "/api/v3" });
    const { buggy } = repo.mergeFix({ commits: changes(1) });
    const git = execa({ cwd: temporaryFolder(), env: GIT_ENV, extendEnv: false });
    await git`git init --quiet`;
    await git`git -c protocol.version=${version} fetch --depth=1 ${facts.clone_url} ${buggy}`;
    expect((await git`git rev-parse FETCH_HEAD`).stdout).toBe(buggy);
    expect(facts.clone_url).toMatch(/\/acme\/agent\.git$/);
  });
});

describe("a 410", () => {
  const gone = (message: string) => ({ status: 410, body: { message } });

  it.each([
    ["says so", "/repos", "API version 2022-11-28 is no longer supported"],
    ["is given for everything", "/", "Gone"],
  ])("is a retired version of the API, and no lost repository, where it %s", async (_, where, message) => {
    const { github, adapter, facts, caller, trace } = await setUpGitHub();
    github.fail(where, gone(message), 100);
    const retired = { why: "refused", message: expect.stringContaining("has retired") };
    await expect(adapter.getRepository(facts.name, caller)).rejects.toMatchObject(retired);
    await expect(adapter.listClosedIssues(facts, { cursor: null, since: null }, caller)).rejects.toMatchObject(retired);
    await expect(trace(1)).rejects.toMatchObject(retired);
  });

  it("is otherwise something deleted", async () => {
    const { github, trace } = await setUpGitHub();
    github.fail("/issues/1", gone("This issue was deleted"));
    expect(await trace(1)).toEqual({ lead: null, why_no_fix: "acme/agent has no issue #1." });
  });
});

describe("which pull request", () => {
  it("takes seven requests for the usual issue", async () => {
    const { github, repo, trace } = await setUpGitHub();
    const issue = repo.addIssue({ title: "Crash", body: null, labels: ["bug"] });
    repo.mergeFix({ closes: [issue], commits: changes(1) });
    expect((await trace(issue)).lead).toMatchObject({
      repo: "acme/agent",
      licence: "MIT",
      issues: [{ number: issue, title: "Crash", body: "", labels: ["bug"] }],
    });
    expect(github.requests).toHaveLength(7);
  });

  it.each(["keyword", "commit", "link"])("gives one lead from all that a %s closed", async (closedBy) => {
    const { repo, trace } = await setUpGitHub();
    const [first, second, mentioned] = [repo.addIssue(), repo.addIssue(), repo.addIssue({ closed: true })];
    const earlier = repo.mergeFix({ mentions: [second], commits: changes(1, "e") });
    const { pull } = repo.mergeFix({ closes: [second, first], mentions: [mentioned], closedBy, commits: changes(1) });
    const traced = await trace(first);
    expect(numbersOf(traced)).toEqual([first, second]);
    expect(traced.lead).toMatchObject({ fix: { pull }, linked_pulls: [earlier.pull] });
    expect([await trace(second), await trace(pull)]).toEqual([traced, traced]);
  });

  it("finds the same fixes with a fine-grained token, whose timelines have no cross-references", async () => {
    const { github, repo, facts, connect, caller } = await setUpGitHub({ token: undefined });
    const [atOnce, later, mentioned] = [repo.addIssue(), repo.addIssue(), repo.addIssue()];
    const first = repo.mergeFix({ closes: [atOnce], mentions: [mentioned], commits: changes(1) });
    const second = repo.mergeFix({ closes: [later], into: "dev", commits: changes(1, "g") });
    repo.mergeFix({ commits: changes(1, "unrelated") });
    repo.closeIssue(later);
    repo.closeIssue(mentioned);

    const fixesFor = async (token: string) => {
      const leads = [];
      for (const number of [atOnce, later, mentioned, first.pull])
        leads.push(await connect(token).trace(facts, number, caller));
      return leads.map((traced) => [traced.lead.fix?.pull, numbersOf(traced)]);
    };
    const expected = [
      [first.pull, [atOnce]],
      [second.pull, [later]],
      [undefined, [mentioned]],
      [first.pull, [atOnce]],
    ];
    expect(await fixesFor("ghp_classic")).toEqual(expected);
    expect(github.requestsTo("/search")).toEqual([]);
    expect(await fixesFor("github_pat_fineGrained")).toEqual(expected);
  });

  it("takes no mention, unmerged pull request or other repository's for a fix", async () => {
    const { github, repo, trace } = await setUpGitHub();
    const issue = repo.addIssue();
    const { pull } = repo.mergeFix({ mentions: [issue], commits: changes(1) });
    const unmerged = repo.openPull({ closes: [issue], commits: changes(1, "u") });
    repo.closeIssue(unmerged);
    const other = github.addRepository({ name: "acme/other" });
    const foreign = other.mergeFix({ body: `Fixes acme/agent#${issue}`, commits: changes(1) });
    repo.crossReference(issue, other.issue(foreign.pull));
    repo.closeIssue(issue);
    expect(await trace(issue)).toMatchObject({
      lead: { fix: null, linked_pulls: [pull] },
      why_no_fix: expect.stringContaining("No merged"),
    });
    expect(await trace(unmerged)).toEqual({ lead: null, why_no_fix: `Pull request #${unmerged} is not merged.` });
  });

  it("counts the last close of a reopened issue, past the timeline's first page", async () => {
    const { repo, trace } = await setUpGitHub();
    const issue = repo.addIssue();
    const first = repo.mergeFix({ closes: [issue], closedBy: "commit", mentions: [issue], commits: changes(1) });
    repo.reopenIssue(issue);
    expect((await trace(issue)).why_no_fix).toBe("The issue is still open.");
    for (let count = 0; count < 120; count++) repo.comment(issue);
    const second = repo.mergeFix({ closes: [issue], commits: changes(1, "g") });
    expect((await trace(issue)).lead).toMatchObject({ fix: { pull: second.pull }, linked_pulls: [first.pull] });
    expect(numbersOf(await trace(first.pull))).toEqual([first.pull]);
    repo.reopenIssue(issue);
    repo.closeIssue(issue);
    expect((await trace(issue)).lead.fix).toBeNull();
  });

  it("says when the fix went to another branch, and finds none in a bare commit", async () => {
    const { repo, trace } = await setUpGitHub();
    const [first, second] = [repo.addIssue(), repo.addIssue()];
    const { buggy } = repo.mergeFix({ closes: [first], into: "dev", commits: changes(1) });
    repo.closeIssue(first);
    repo.closeIssue(second, { commit: repo.push({ z: "z\n" }) });
    expect((await trace(first)).lead.fix).toMatchObject({
      base_commit: buggy,
      notes: [expect.stringContaining("dev")],
    });
    expect((await trace(second)).why_no_fix).toContain("is in no merged pull request");
  });

  it("knows a repository by its old and new names", async () => {
    const { repo, adapter, caller, trace } = await setUpGitHub();
    const issue = repo.addIssue();
    const { pull } = repo.mergeFix({ closes: [issue], body: `RESOLVES: Acme/agent#${issue}`, commits: changes(1) });
    repo.rename("new-owner/harness");
    const renamed = await adapter.getRepository("acme/agent", caller);
    expect((await adapter.trace(renamed, issue, caller)).lead).toMatchObject({
      repo: "new-owner/harness",
      fix: { pull },
    });
    expect((await trace(issue)).lead.fix.pull).toBe(pull);
  });

  it("names no fix where two were merged as a hand-linked issue closed", async () => {
    const { github, repo, trace } = await setUpGitHub();
    const issue = repo.addIssue();
    github.clock.stopped = true;
    repo.mergeFix({ commits: changes(1, "g") });
    repo.mergeFix({ closes: [issue], closedBy: "link", commits: changes(1) });
    expect((await trace(issue)).lead.fix).toBeNull();
  });

  it("has no lead for a missing or transferred issue", async () => {
    const { github, repo, trace } = await setUpGitHub();
    repo.transferIssue(repo.addIssue({ closed: true }), github.addRepository({ name: "acme/other" }));
    expect(await trace(1)).toEqual({ lead: null, why_no_fix: expect.stringContaining("acme/other/issues/1") });
    expect(await trace(9)).toEqual({ lead: null, why_no_fix: "acme/agent has no issue #9." });
  });

  it("takes someone's word for a pair, if the pull request is merged", async () => {
    const { repo, facts, adapter, caller } = await setUpGitHub();
    const issue = repo.addIssue();
    const { pull } = repo.mergeFix({ commits: changes(1) });
    expect((await adapter.trace(facts, issue, caller, pull)).lead).toMatchObject({
      issues: [{ number: issue }],
      fix: { pull },
    });
    expect((await adapter.trace(facts, issue, caller, 9)).lead).toMatchObject({
      issues: [{ number: issue }],
      fix: null,
    });
  });
});

describe("the patch", () => {
  it("applies where the main line changed nearby lines meanwhile", async () => {
    const { repo, trace } = await setUpGitHub();
    const { pull } = repo.mergeFix({
      commits: [{ "src/a.js": "1\n2\n3\nfour\n5\n" }],
      meanwhile: { "src/a.js": "one\n2\n3\n4\n5\n" },
    });
    expect(leftAfterPatch(repo, (await trace(pull)).lead.fix)).toEqual([]);
  });

  it.each([
    ["whole", 300, 1],
    ["rebuilt", 5, 2],
  ])("has awkward paths right when %s", async (_, diffFiles, noteCount) => {
    const { repo, trace } = await setUpGitHub({ diffFiles });
    const files = {
      "src/a.js": null,
      "src/ü b.js": "1\n2\n3\n4\n5\n",
      "README.md": null,
      'say "hi" b/文.py': "no newline",
      "logo.png": Buffer.of(0, 1, 2),
      ...Object.fromEntries(Array.from({ length: 110 }, (_, index) => [`many/${index} x`, `${index}\r\n`])),
    };
    const { fix } = (await trace(repo.mergeFix({ commits: [files] }).pull)).lead;
    expect(fix.paths.toSorted()).toEqual(Object.keys(files).sort());
    expect(leftAfterPatch(repo, fix)).toEqual(["logo.png"]);
    expect(fix.notes).toHaveLength(noteCount);
    expect(fix.notes.at(-1)).toContain("logo.png");
  });

  it("is left out when over the limit", async () => {
    const { repo, trace } = await setUpGitHub();
    const { pull } = repo.mergeFix({ commits: [{ "big.txt": "x".repeat(LIMITS.patchBytes) }] });
    expect((await trace(pull)).lead.fix).toMatchObject({
      patch: null,
      paths: ["big.txt"],
      notes: [expect.stringContaining("16 MB")],
    });
  });
});
