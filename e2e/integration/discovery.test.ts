import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { listRepositories, repositoryFilterSchema } from "../../server/collect/discovery/read";
import { decideRepository } from "../../server/collect/discovery/repositories";
import { changeRules, startDiscoveryIfDue } from "../../server/collect/discovery/sources";
import { archiveHourUrl } from "../../server/collect/rules/discovery";
import { decide, undo } from "../../server/collect/triage/decide";
import { getTriage } from "../../server/collect/triage/read";
import { HOUR_MS } from "../../server/engine/base/time";
import { resumeJobs } from "../../server/platform/jobs/control";
import { listActiveJobs } from "../../server/platform/jobs/read";
import { temporaryFolder } from "../support/cli";
import { startGitHub } from "../support/github";
import { AGENT, addProjects, CRASH } from "../support/github/world";
import { issueFolder, patchTo } from "../support/issues";
import { startModel } from "../support/model";
import { temporaryFile } from "../support/repositories";
import { Installation, LOCAL } from "./installation";

async function setUp() {
  const [github, model] = await Promise.all([startGitHub({ token: "token" }), startModel()]);
  onTestFinished(github.close);
  onTestFinished(model.close);
  const withoutModel = { ...LOCAL, GITHUB_API_URL: github.url, GITHUB_TOKEN: "token" };
  const app = new Installation({ ...withoutModel, ...model.env });
  const { context } = app.open();
  const projects = addProjects(github);
  return {
    ...{ github, model, app, context, withoutModel, ...projects },
    bug: `acme__agent-${projects.crash.pull}`,
    ids: async () => (await app.run("list", "candidates")).json.map(({ id }) => id),
    repositories: () =>
      Object.fromEntries(
        listRepositories(context, repositoryFilterSchema.parse({})).items.map((each) => [each.name, each]),
      ),
  };
}

function travel(milliseconds: number) {
  vi.setSystemTime(Date.now() + milliseconds);
  onTestFinished(() => void vi.useRealTimers());
}

const closedIssueIn = (name: string) =>
  gzipSync(
    `${JSON.stringify({ type: "IssuesEvent", repo: { name }, payload: { action: "closed", issue: { title: "LLM call fails" } } })}\n`,
  );

test("rules and then the judge choose projects; a fix is one candidate, which reproduces; later runs add only what is new", async () => {
  const { github, model, app, context, agent, crash, bug, ids, repositories } = await setUp();
  github.fail("/timeline", "error", 2);
  github.fail("/search", { retryAfter: 1 });
  const first = await app.run("discover", "--search", "topic:ai-agents", "--list", "https://github.com/acme/awesome");
  expect(first, first.stderr).toMatchObject({
    status: 0,
    json: { new_candidates: 2, repositories: { kept: 1, dropped: 6 } },
  });
  expect(repositories()).toMatchObject({
    "acme/agent": {
      state: "kept",
      decided_by: "judge",
      reason: "It has its own agent loop.",
      facts: { licence: "Apache-2.0" },
    },
    "acme/monitor": { state: "dropped", decided_by: "judge", call_id: expect.any(Number) },
    "acme/untested": { decided_by: "rules", reason: "It has no tests.", facts: { licence: "MIT" } },
    "acme/retired": { reason: "It is archived." },
    "copy/agent": { reason: "It is a fork." },
    "acme/tiny": { reason: "It has 3 stars, and 50 are needed." },
    "acme/gone": { reason: expect.stringContaining("no such repository") },
  });
  expect(getTriage(context, bug)).toMatchObject({
    changes: "source_and_tests",
    report: {
      licence: "Apache-2.0",
      issues: [CRASH, {}],
      fix: { base_commit: crash.buggy, commit: crash.fix, merge_method: "rebase" },
    },
  });

  const asked = github.requests.length;
  expect((await app.run("discover")).json).toMatchObject({ new_candidates: 0 });
  expect(github.requests.slice(asked).filter(({ path }) => /timeline|pulls/.test(path))).toEqual([]);
  expect(github.requests.slice(asked).map(({ status }) => status)).toContain(304);
  expect(model.requests).toHaveLength(2);

  agent.rename("bigco/agent");
  agent.comment(1);
  const late = agent.mergeFix({
    closes: [agent.addIssue({ title: "History is lost", body: "" })],
    commits: [{ "src/memory.js": "1\n" }],
  });
  expect((await app.run("discover")).json).toMatchObject({ new_candidates: 1, repositories: { kept: 1 } });
  expect(await ids()).toEqual([bug, expect.any(String), `bigco__agent-${late.pull}`]);

  // The rebase's last commit holds only the test, so with its parent as the buggy commit nothing would fail.
  expect((await app.run("reproduce", bug)).json).toMatchObject([
    { state: "verified", instance_id: `bigco__agent-${crash.pull}` },
  ]);
});

test("a run that is killed halfway goes on from where it was", async () => {
  const { github, app, ids } = await setUp();
  const busy = github.addRepository({ name: "acme/busy", ...AGENT });
  const issues = Array.from({ length: 23 }, (_, index) => {
    const number = busy.addIssue({ title: `Crash ${index}`, body: "" });
    busy.mergeFix({ closes: [number], method: "squash", commits: [{ [`src/${index}.js`]: "1\n" }] });
    return number;
  });
  const held = github.hold(`/issues/${issues[21]}/timeline`);
  const { child, ended } = app.start("discover", "--repo", "acme/busy");
  await held.reached;
  child.kill("SIGKILL");
  await ended;
  held.release();
  expect(await ids()).toHaveLength(20);

  expect(await app.run("discover")).toMatchObject({ status: 0, json: { new_candidates: 3 } });
  expect(await ids()).toHaveLength(23);
  expect(github.requestsTo(`/issues/${issues[0]}/timeline`)).toHaveLength(1);
});

test("a spent rate limit pauses the run, which keeps what it has and resumes at the reset", async () => {
  const { github, app, context, ids } = await setUp();
  const held = github.hold("/issues/4/timeline");
  const { ended } = app.start("discover", "--repo", "acme/agent");
  await held.reached;
  github.limit({ remaining: 0, resetIn: 600 });
  held.release();
  expect(await ended).toMatchObject({
    status: 1,
    json: { new_candidates: 1, failed: [], paused: [{ cause: "rate_limit" }] },
  });

  const asked = github.requests.length;
  resumeJobs(context);
  expect(listActiveJobs(context)).toEqual([]);
  expect((await app.run("discover")).json.paused).toMatchObject([{ cause: "rate_limit" }]);
  expect(github.requests.slice(asked)).toMatchObject([{ status: 403 }]);

  github.limit({ remaining: 5000, resetIn: 3600 });
  expect((await app.run("discover")).status).toBe(0);
  expect(await ids()).toHaveLength(2);
});

test("an issue that GitHub keeps failing on holds up no other, and is completed later", async () => {
  const { github, app, bug, ids } = await setUp();
  github.fail("/issues/4/timeline", "error", 8);
  github.fail("/issues/6/timeline", { status: 422, body: { message: "Unprocessable" } }, 2);
  expect((await app.run("discover", "--repo", "acme/agent")).status).toBe(0);
  expect(await ids()).toEqual([bug]);
  await app.run("discover");
  expect((await app.run("list", "candidates")).json).toMatchObject([
    {},
    { title: "Add a banner at start", changes: "source_only" },
  ]);
});

test("with no model, projects wait for the judge; a curator's word and looser rules both count", async () => {
  const { app, context, withoutModel, repositories } = await setUp();
  const plain = app.with(withoutModel);
  const waiting = await plain.run("discover");
  expect(waiting).toMatchObject({
    status: 1,
    json: { repositories: { awaiting_judge: 2 }, paused: [{ cause: "no_model", jobs: 2 }] },
  });

  decideRepository(context, repositories()["acme/agent"].id, true);
  decideRepository(context, repositories()["acme/monitor"].id, false);
  expect(await plain.run("discover", "--repo", "https://github.com/Acme/Tiny.git")).toMatchObject({
    status: 0,
    json: { new_candidates: 2 },
  });
  changeRules(context, { needs_tests: false });
  await app.run("discover");
  expect(repositories()).toMatchObject({
    "acme/tiny": { state: "kept", decided_by: "curator" },
    "acme/monitor": { state: "dropped", decided_by: "curator" },
    "acme/untested": { state: "kept", decided_by: "judge" },
    "acme/retired": { state: "dropped" },
  });
});

test("archive hours come from a file or a followed address, each once, and an old name is the same repository", async () => {
  const { app, agent, repositories } = await setUp();
  agent.rename("bigco/agent");
  const file = join(temporaryFolder(), "2024-03-01-12.json.gz");
  writeFileSync(file, closedIssueIn("acme/agent"));
  expect((await app.run("discover", "--archive", file)).json).toMatchObject({
    new_candidates: 2,
    archive: { events: 1, closings: 1 },
  });

  const hours = new Map(
    [3, 2].map((back) => [archiveHourUrl("", Date.now() - back * HOUR_MS), back === 2 ? "bigco/agent" : "acme/tiny"]),
  );
  const served: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    const name = hours.get(url);
    if (name) served.push(url);
    response.writeHead(name ? 200 : 404).end(name && closedIssueIn(name));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  await app.run("discover", "--archive", `http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  expect(await app.run("discover")).toMatchObject({ status: 0, json: { archive: { events: 0, closings: 0 } } });
  expect(served).toEqual([...hours.keys()]);
  expect(Object.keys(repositories())).toEqual(["bigco/agent", "acme/tiny"]);

  const missing = await app.run("discover", "--archive", join(temporaryFolder(), "none.json.gz"));
  expect(missing).toMatchObject({
    status: 1,
    json: { failed: [{ reason: expect.stringContaining("There is no file") }] },
  });
});

test("a pasted issue, its sibling and their pull request are one candidate; a wrong address adds none", async () => {
  const { github, app, context, crash, issues, ids } = await setUp();
  const paste = (path: string) => app.run("discover", "--issue", `https://github.com/${path}`);
  await app.run(
    "discover",
    ...[`acme/agent#${issues[1]}`, `github.com/acme/agent/pull/${crash.pull}/files`].flatMap((url) => ["--issue", url]),
  );
  await paste(`ACME/agent/issues/${issues[0]}#issuecomment-1`);
  expect(await ids()).toHaveLength(1);
  expect(getTriage(context, `acme__agent-issue-${crash.pull}`)).toMatchObject({
    title: CRASH.title,
    report: { issues: [{ number: 1 }, { number: 2 }] },
  });
  expect(github.requestsTo("/search")).toEqual([]);

  expect((await paste("acme/agent/issues/999")).json.issues).toMatchObject([
    { why_no_fix: "acme/agent has no issue #999." },
  ]);
  expect((await paste("acme/agent/wiki")).status).toBe(2);
  expect(await ids()).toHaveLength(1);
});

test("imports that name only numbers, or hold a part of the patch, are completed from GitHub", async () => {
  const { app, context, crash, issues, bug, ids } = await setUp();
  await app.run("import", issueFolder({ number: issues[0], pull: crash.pull, patch: patchTo("README.md") }));
  const list = [{ repo: "acme/agent", issue_number: 4, pr_number: 5 }];
  const crawl = {
    repo: "acme/agent",
    issues: [
      {
        number: issues[1],
        title: "Clock",
        url: `https://github.com/acme/agent/issues/${issues[1]}`,
        body: "",
        linked_prs: [],
      },
    ],
  };
  await app.run(
    "import",
    temporaryFile("list.json", JSON.stringify(list)),
    temporaryFile("crawl.json", JSON.stringify(crawl)),
  );
  expect(await ids()).toHaveLength(3);
  expect((await app.run("judge", "acme__agent-5")).json.error).toContain("no text to judge yet");

  expect((await app.run("reproduce", `acme__agent-issue-${issues[1]}`)).json).toMatchObject([
    { state: "verified", instance_id: bug },
  ]);
  await app.run("discover");
  expect(await ids()).toEqual(["acme__agent-5", `acme__agent-issue-${issues[1]}`]);
  expect(getTriage(context, bug)).toMatchObject({ changes: "source_and_tests", imports: { length: 2 } });
  expect(getTriage(context, "acme__agent-5").title).toBe("Add a banner at start");
});

test("a repository that is hidden for a while loses neither a pasted issue nor a curator's word", async () => {
  const { github, app, ids, repositories } = await setUp();
  github.fail("/repos/acme/agent", { status: 404, body: { message: "Not Found" } });
  await app.run("discover", "--issue", "acme/agent#1");
  expect(await ids()).toEqual([]);
  await app.run("discover", "--repo", "acme/agent");
  expect(await ids()).toHaveLength(2);

  github.fail("/repos/acme/agent", { status: 404, body: { message: "Not Found" } });
  expect((await app.run("discover")).json.failed).toMatchObject([{ where: "acme/agent" }]);
  expect(repositories()["acme/agent"].state).toBe("kept");
});

test("an earlier start date counts, though a scan was under way", async () => {
  const { github, app, context, ids } = await setUp();
  const held = github.hold("/issues?");
  const { ended } = app.start("discover", "--repo", "acme/agent", "--since", "2025-01-01");
  await held.reached;
  changeRules(context, { issues_since: null });
  held.release();
  await ended;
  expect(await ids()).toHaveLength(2);
});

test.each([
  [["keep", "drop"], null],
  [["unusable", "unusable"], null],
  [["drop", "drop"], "drop"],
])("two issues decided as %j that prove to share a fix are then %s", async (decisions, held) => {
  const { app, context, issues } = await setUp();
  const crawled = issues.map((number) => ({
    number,
    title: "Crash",
    url: `https://github.com/acme/agent/issues/${number}`,
    linked_prs: [],
  }));
  await app.run("import", temporaryFile("crawl.json", JSON.stringify({ repo: "acme/agent", issues: crawled })));
  const ids = issues.map((number) => `acme__agent-issue-${number}`);
  const bulk = decide(context, { ids, decision: decisions[1] });
  if (decisions[0] !== decisions[1]) decide(context, { ids: [ids[0]], decision: decisions[0] });
  await app.run("discover");

  const merged = getTriage(context, ids[1]);
  expect(merged).toMatchObject({ id: ids[0], decision: held });
  expect(merged.decisions.map(({ candidate_id }) => candidate_id)).toContain(ids[1]);
  if (!held) return;
  undo(context, bulk.action_id);
  expect(getTriage(context, ids[1]).decision).toBeNull();
});

test("the schedule runs once it is due, and never before someone has given a source", async () => {
  const { app, context } = await setUp();
  const startsARun = () => {
    startDiscoveryIfDue(context);
    return listActiveJobs(context).length > 0;
  };
  expect(startsARun()).toBe(false);
  await app.run("discover", "--repo", "acme/agent");
  expect(startsARun()).toBe(false);
  travel(25 * HOUR_MS);
  changeRules(context, { every_hours: 0 });
  expect(startsARun()).toBe(false);
  changeRules(context, { every_hours: 24 });
  expect(startsARun()).toBe(true);
});

test.each([
  [["--repo", "not a repository"], "is not a repository"],
  [["--search", "ok", "--list", "what"], "is not a repository or a file"],
  [["--archive", "hours"], "the full path of a .json.gz"],
  [["--since", "01/02/2024"], "issues_since"],
])("discover %j is refused, and nothing is queued", async (args, message) => {
  const app = new Installation();
  expect(await app.run("discover", ...args)).toMatchObject({
    status: 2,
    json: { error: expect.stringContaining(message) },
  });
  expect(listActiveJobs(app.open().context)).toEqual([]);
});
