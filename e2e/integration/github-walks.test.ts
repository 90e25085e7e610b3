import { describe, expect, it } from "vitest";
import { setUpGitHub } from "./github-setup";

const addClosed = (repo, count) => Array.from({ length: count }, () => repo.addIssue({ closed: true }));

async function walkIssues({ connect, facts, caller }, from = {}, between = () => {}) {
  const numbers = [];
  let page = { cursor: from.cursor ?? null, more: true };
  while (page.more) {
    page = await connect().listClosedIssues(facts, { cursor: page.cursor, since: from.since ?? null }, caller);
    numbers.push(...page.issues.map(({ number }) => number));
    between();
  }
  return { numbers, cursor: page.cursor };
}

async function walkSearch({ adapter, caller }, query) {
  const names = [];
  let next = null;
  do {
    const page = await adapter.searchRepositories(query, next, caller);
    names.push(...page.repositories.map(({ name }) => name));
    next = page.next;
  } while (next);
  return names;
}

describe("closed issues", () => {
  it.each([
    [0, false],
    [3, false],
    [100, false],
    [250, false],
    [100, true],
    [250, true],
  ])("walks %i (one time: %s), then asks once, then finds what is new", async (count, stopped) => {
    const setup = await setUpGitHub();
    const { github, repo } = setup;
    github.clock.stopped = stopped;
    const all = addClosed(repo, count);
    const { numbers, cursor } = await walkIssues(setup);
    expect(numbers).toEqual(all);

    github.requests.length = 0;
    expect(await walkIssues(setup, { cursor })).toEqual({ numbers: [], cursor });
    expect(github.requests.map(({ status }) => status)).toEqual([304]);

    github.clock.stopped = false;
    const added = addClosed(repo, 120);
    expect((await walkIssues(setup, { cursor })).numbers).toEqual(added);
  });

  it("passes over pull requests, open issues, those not planned and those before a day", async () => {
    const setup = await setUpGitHub();
    const { github, repo } = setup;
    addClosed(repo, 2);
    github.clock.now = Date.parse("2024-06-01") / 1000;
    repo.addIssue();
    repo.closeIssue(repo.addIssue(), { reason: "not_planned" });
    const fixed = repo.addIssue();
    repo.mergeFix({ closes: [fixed], commits: [{ a: "a" }] });
    expect((await walkIssues(setup, { since: "2024-06-01" })).numbers).toEqual([fixed]);
  });

  it("resumes after any one issue", async () => {
    const setup = await setUpGitHub();
    setup.github.clock.stopped = true;
    const all = addClosed(setup.repo, 130);
    const { issues } = await setup.adapter.listClosedIssues(setup.facts, { cursor: null, since: null }, setup.caller);
    expect((await walkIssues(setup, { cursor: issues[41].cursor })).numbers).toEqual(all.slice(42));
  });

  it("misses nothing when issues change between calls", async () => {
    const setup = await setUpGitHub();
    const all = addClosed(setup.repo, 250);
    const changing = [1, 2, 240];
    const { numbers } = await walkIssues(setup, {}, () => changing.length > 0 && setup.repo.comment(changing.shift()));
    expect(new Set(numbers)).toEqual(new Set(all));
  });

  it("misses nothing when an issue changes between two pages of one time", async () => {
    const setup = await setUpGitHub();
    const { github, repo } = setup;
    github.clock.stopped = true;
    const all = addClosed(repo, 150);
    github.clock.stopped = false;
    const held = github.hold("&page=2");
    const walked = walkIssues(setup);
    await held.reached;
    repo.comment(1);
    held.release();
    expect(new Set((await walked).numbers)).toEqual(new Set(all));
  });
});

describe("search", () => {
  const addMany = (github, count, more = {}) =>
    Array.from({ length: count }, (_, stars) => github.addRepository({ name: `many/bot-${stars}`, stars, ...more }));

  it("pages without slicing up to the cap", async () => {
    const setup = await setUpGitHub();
    addMany(setup.github, 1000);
    expect(await walkSearch(setup, "bot")).toHaveLength(1000);
    expect(setup.github.requests).toHaveLength(10);
  });

  it.each([
    ["bot", "2000"],
    ["bot created:>=2021-06-01", "2021-06-01"],
  ])("gives each result of %s once, past the cap", async (query, from) => {
    const setup = await setUpGitHub({ limits: false });
    const wanted = addMany(setup.github, 2600).filter(({ createdAt }) => createdAt >= from);
    const names = await walkSearch(setup, query);
    expect(names[0]).toBe(wanted.at(-1).name);
    expect(names.sort()).toEqual(wanted.map(({ name }) => name).sort());
    expect(setup.github.requests.length).toBeLessThan(45);
  });

  it("says when one second holds more than the cap", async () => {
    const setup = await setUpGitHub({ limits: false });
    addMany(setup.github, 1100, { createdAt: "2023-01-01T00:00:00Z" });
    expect(await walkSearch(setup, "bot")).toHaveLength(1000);
    expect(setup.lines).toEqual([expect.stringContaining("1,000")]);
  });

  it("asks again for incomplete results, and blames a bad query on the input", async () => {
    const setup = await setUpGitHub();
    setup.github.fail("/search", { status: 200, body: { total_count: 0, incomplete_results: true, items: [] } });
    expect(await walkSearch(setup, "agent")).toEqual(["acme/agent"]);
    await expect(walkSearch(setup, "stars:many")).rejects.toMatchObject({
      why: "bad_input",
      message: expect.stringContaining("many"),
    });
  });
});
