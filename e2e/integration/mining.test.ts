import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readFollowedIfDue, startMining } from "../../server/collect";
import { mineRequestSchema } from "../../server/collect/rules";
import { decide } from "../../server/collect/triage/decide";
import { getTriage } from "../../server/collect/triage/read";
import { DAY_MS } from "../../server/engine/base";
import { countActiveJobs } from "../../server/platform";
import { listJobs } from "../../server/platform/jobs/read";
import { work } from "../../server/platform/workers/worker";
import { listCandidates, verifyFollowed } from "../../server/reproduce";
import { funnelRequestSchema, getFunnel } from "../../server/reproduce/mined/funnel";
import { reproduceGroup, stopGroup } from "../../server/reproduce/mined/queue";
import { getChecklist } from "../../server/review/checklist/read";
import { getInstance } from "../../server/review/instances/read";
import { temporaryFolder } from "../support/cli";
import { CRASH } from "../support/github/world";
import { minedRepository, raisingLimit } from "../support/histories";
import { FAKE_KEYS } from "../support/instance-folder";
import { startModel, titleIn, vote } from "../support/model";
import { commit, git, newRepository, temporaryFile } from "../support/repositories";
import { Installation, LOCAL } from "./installation";

const fixesIn = ({ json }) => json.candidates.map(({ fix }) => fix);

test("a history's fixes become candidates, the rest are counted by reason, and a second run adds nothing", async () => {
  const { path, squash, merge, unshown } = minedRepository("mined");
  const app = new Installation();
  expect(fixesIn(await app.run("mine", path, "--limit", "1"))).toEqual([unshown]);
  expect(fixesIn(await app.run("mine", path, "--since", "3 April 2024"))).toEqual([unshown, merge]);

  const first = await app.run("mine", path);
  expect(first).toMatchObject({ status: 0, json: { results: [] } });
  expect(first.json.candidates).toEqual([
    { id: `local__mined-${unshown.slice(0, 7)}`, fix: unshown, title: "fix: <b>allow</b> more steps" },
    { id: "local__mined-4", fix: merge, title: "Fix the loop stopping at once" },
    { id: "local__mined-3", fix: squash, title: "fix(tools): accept empty arguments (#3)" },
  ]);
  const [{ commits, passed_over }] = first.json.repositories;
  expect([commits, passed_over.map(({ why }) => why).sort()]).toEqual([
    8,
    ["feature", "no_parent", "no_source", "revert", "reverted"],
  ]);
  expect((await app.run("mine", `${path}/`, join(path, ".git"))).json).toEqual(first.json);
  expect(fixesIn(await app.run("mine", path, "--limit", "2"))).toEqual([unshown, merge]);
  expect((await app.run("list", "candidates")).json.map(({ state }) => state)).toEqual(["new", "new", "new"]);

  const model = await startModel();
  onTestFinished(model.close);
  await app.with({ ...LOCAL, ...model.env }).run("judge", "local__mined-3");
  expect(model.requests[0].asked).toMatch(/accept empty arguments \(#3\)\s+Use `.*\+ {2}const input/s);
});

test("--reproduce verifies each fix once, and one with no issue needs a statement to be approved", async () => {
  const { path } = minedRepository("verified");
  const unready = await new Installation({}).run("mine", path, "--reproduce", "--limit", "1");
  expect(unready).toMatchObject({ status: 1, json: { results: [{ state: "error", cause: "needs_opt_in" }] } });

  const app = new Installation();
  const { context } = app.open();
  commit(path, "fix: a quiet banner", { "src/banner.js": "export const quiet = 1;\n" }, "2024-05-01T00:00:00Z");
  const first = await app.run("mine", path, "--reproduce");
  expect(first.status, first.stderr).toBe(0);
  expect(first.json.results).toMatchObject([
    { state: "error", cause: "unsupported" },
    { state: "not_reproduced", cause: "passes_without_fix" },
    {
      state: "verified",
      instance_id: "local__verified-4",
      FAIL_TO_PASS: [expect.stringContaining("limits the steps")],
    },
    { state: "verified", instance_id: "local__verified-3" },
  ]);
  const { verification } = getInstance(context, first.json.results[1].instance_id);
  expect(verification.runs, "only what survives one run a side is repeated").toMatchObject({
    before: [{}],
    after: [{}],
  });
  expect(first.json.results[2].reason).toContain("in 3 runs of each");
  expect(listJobs(context).map(({ kind }) => kind)).not.toContain("suite");
  const jobs = () => listJobs(context).filter(({ kind }) => kind !== "mine").length;
  const before = jobs();
  expect((await app.run("mine", path, "--reproduce")).json).toEqual(first.json);
  expect(jobs()).toBe(before);

  const id = "local__verified-3";
  const approve = () => app.run("review", id, "approve", "--reported-failure", "yes");
  expect(await approve()).toMatchObject({ status: 2, json: { error: expect.stringContaining("no statement") } });
  expect((await getChecklist(context, id)).checks).toContainEqual(
    expect.objectContaining({ id: "statement", state: "failed" }),
  );
  const sheet = temporaryFile("labels.csv", `instance_id,decision,reported_failure\n${id},approve,yes\n`);
  expect((await app.run("import", sheet)).stdout).toContain("has no statement yet");
  await app.run("edit", id, "--title", CRASH.title, "--statement", temporaryFile("statement.md", CRASH.body));
  expect((await approve()).json.state).toBe("approved");
  const stated = await app.run("edit", "local__verified-4", "--statement", temporaryFile("statement.md", "It stops."));
  expect(getInstance(context, "local__verified-4").content.title, "its commit's subject is gone").toBe("It stops");
  expect(stated.json.PASS_TO_PASS, "its suite comes with its statement").toHaveLength(3);
  await app.run("release", "v1");
  expect((await app.exported("v1")).rows[0].problem_statement).toBe(`# ${CRASH.title}\n\n${CRASH.body}`);
});

test("a repository's fixes are started, stopped and retried as a group", async () => {
  const app = new Installation();
  await app.run("mine", minedRepository("grouped").path);
  const { context } = app.open();
  const funnel = () => getFunnel(context, funnelRequestSchema.parse({ id: 1 }));
  decide(context, { ids: ["local__grouped-3"], decision: "drop" });
  expect(reproduceGroup(context, 1)).toHaveLength(2);
  expect(funnel()).toMatchObject({ counts: { under_way: 2, untried: 0 }, seconds_left: null, is_active: true });
  expect(stopGroup(context, 1)).toHaveLength(2);
  expect(funnel()).toMatchObject({ misses: [{ miss: "cancelled", count: 2 }], is_active: false });
  expect(reproduceGroup(context, 1, "build_failed")).toEqual([]);
  expect(reproduceGroup(context, 1, "cancelled")).toHaveLength(2);
  expect(funnel(), "what was cancelled shows no pace").toMatchObject({ misses: [], seconds_left: null });
});

test("what names no history is refused with its cause, and the other repositories are still read", async () => {
  const { path } = minedRepository("refused");
  const empty = temporaryFolder();
  git(empty, "init", "--quiet");
  const app = new Installation();
  const refusals = [
    [["./nowhere"], "There is no folder"],
    [[path, "--since", "03/04/2024"], "the day or the month first"],
    [[path, "--limit", "0"], "limit"],
    [["https://user:secret@example.test/a/b"], "holds a credential"],
    [[temporaryFolder()], "not a git repository"],
    [[join(path, "src")], "inside a repository"],
    [[empty], "it has no commits"],
  ] as const;
  for (const [args, cause] of refusals) {
    expect(await app.run("mine", ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  }
  expect(await app.run("mine", empty, path)).toMatchObject({ status: 2, json: { candidates: { length: 3 } } });

  const { context } = app.open();
  const curators = { ...context, caller: { ...context.caller, role: "curator" as const } };
  expect(() => startMining(curators, mineRequestSchema.parse({ repository: path }))).toThrow("only an admin");
});

test("a fix that is amended, reverted or left on another branch is withdrawn, and one that returns is back", async () => {
  const path = newRepository("rewritten", { "src/a.js": "0\n" });
  const app = new Installation();
  const mine = async (...args: string[]) => fixesIn(await app.run("mine", path, ...args));
  const listed = async () => (await app.run("list", "candidates")).json.map(({ id }) => id);
  const first = commit(path, "fix: first (#4)", { "src/a.js": "1\n" });
  git(path, "switch", "--quiet", "--create", "wip");
  commit(path, "More", { "src/a.js": "2\n" });
  const aside = commit(path, "fix: aside", { "src/a.js": "3\n" });
  expect(await mine()).toEqual([aside, first]);

  git(path, "switch", "--quiet", "main");
  git(path, "reset", "--quiet", "--hard", "HEAD^");
  const amended = commit(path, "fix: amended (#4)", { "src/a.js": "4\n" });
  expect([await mine("--limit", "1"), await listed()]).toEqual([[amended], ["local__rewritten-4"]]);
  expect(getTriage(app.open().context, "local__rewritten-4")).toMatchObject({
    title: "fix: amended (#4)",
    report: { fix: { commit: amended } },
  });

  git(path, "revert", "--no-edit", "HEAD");
  expect([await mine(), await listed()]).toEqual([[], []]);
  git(path, "switch", "--quiet", "wip");
  expect([await mine(), (await listed()).length]).toEqual([[aside, first], 2]);
});

test("clones of one repository share their candidates, a partial one is verified, and a namesake is refused", async () => {
  const { path } = minedRepository("cloned");
  git(path, "config", "uploadpack.allowFilter", "true");
  const partial = join(temporaryFolder(), "partial");
  git(path, "clone", "--quiet", "--filter=blob:none", `file://${path}`, partial);
  const app = new Installation();
  const { json } = await app.run("mine", partial, "--since", "2024-04-05", "--reproduce");
  expect(json.results.map(({ state }) => state)).toEqual(["not_reproduced", "verified"]);
  expect((await app.run("mine", path)).json.candidates.slice(0, 2)).toEqual(json.candidates);

  const namesake = newRepository("cloned", { "src/a.js": "0\n" });
  commit(namesake, "fix: another (#3)", { "src/a.js": "1\n" });
  expect(await app.run("mine", namesake)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("has another history"),
  });
  expect((await app.run("mine", `file://${path.replace("cloned", "Cloned")}`)).status).toBe(2);
  expect(fixesIn(await app.run("mine", `file://${path}`))).toHaveLength(3);
});

test("a key in a commit's message is not stored", async () => {
  const [key] = Object.values(FAKE_KEYS);
  const path = newRepository("keys", { "src/a.js": "1\n" });
  commit(path, `fix: refused ${key}\n\nIt was ${key}`, { "src/a.js": "2\n" });
  const app = new Installation();
  const { json } = await app.run("mine", path);
  expect(JSON.stringify([json, getTriage(app.open().context, json.candidates[0].id)])).not.toContain(key);
});

test("a followed repository's new fixes are read on schedule, judged, and verified within the day's budget", async () => {
  const { path } = minedRepository("followed");
  const model = await startModel((request) => vote(request, !titleIn(request.asked).includes("cosmetic")));
  onTestFinished(model.close);
  const app = new Installation({ ...LOCAL, ...model.env });
  const { context, ports } = app.open();
  const finish = () =>
    work(context, ports, {
      id: "worker",
      signal: new AbortController().signal,
      isFinished: () => countActiveJobs(context) === 0,
    });
  const states = () => Object.fromEntries(listCandidates(context).map(({ title, state }) => [title, state]));
  const [{ id: first }] = (await app.run("mine", path, "--limit", "1", "--follow", "1")).json.candidates;
  decide(context, { ids: [first], decision: "drop" });
  for (const [at, title] of ["older", "newer", "cosmetic"].entries())
    commit(path, `fix: ${title}`, raisingLimit(10 + at), `2024-05-0${at + 1}T00:00:00Z`);

  readFollowedIfDue(context);
  expect(countActiveJobs(context)).toBe(0);
  vi.setSystemTime(Date.now() + DAY_MS);
  onTestFinished(() => void vi.useRealTimers());
  readFollowedIfDue(context);
  await finish();
  verifyFollowed(context);
  expect(countActiveJobs(context), "nothing runs before the judge has read it").toBe(0);

  await app.run("judge");
  for (const _again of [1, 2]) verifyFollowed(context);
  expect(states()).toEqual({
    "fix: <b>allow</b> more steps": "dropped",
    "fix: older": "new",
    "fix: newer": "queued",
    "fix: cosmetic": "new",
  });
  vi.setSystemTime(Date.now() + DAY_MS + 1000);
  verifyFollowed(context);
  await finish();
  expect(getFunnel(context, funnelRequestSchema.parse({ id: 1, show: "verified" }))).toMatchObject({
    counts: { commits: 4, fixes: 4, verified: 2, untried: 1, under_way: 0 },
    items: [{ title: "fix: newer" }, { title: "fix: older" }],
  });
});

test("a long history is stored over several jobs, and one fix's chain ends before the later ones begin", async () => {
  const path = newRepository("long", { "src/a.js": "0\n" });
  const commits = Array.from({ length: 310 }, (_, at) => {
    const [message, text] = [`fix: number ${at}`, `${at + 1}\n`];
    const from = at === 0 ? "from refs/heads/main^0\n" : "";
    return `commit refs/heads/main\ncommitter T <t@localhost> 1714000000 +0000\ndata ${message.length}\n${message}\n${from}M 644 inline src/a.js\ndata ${text.length}\n${text}`;
  });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: path, input: commits.join("\n") });
  const app = new Installation();
  const { json } = await app.run("mine", path);
  expect(json.candidates.map(({ title }) => title)).toEqual(commits.map((_, at) => `fix: number ${309 - at}`));
  expect(listJobs(app.open().context).map(({ kind }) => kind)).toEqual(["mine", "mine"]);

  const short = minedRepository("in-order").path;
  commit(short, "fix: one more", raisingLimit(9), "2024-05-01T00:00:00Z");
  const alone = new Installation({ ...LOCAL, BUGSMITH_CONCURRENCY: "1" });
  await alone.run("mine", short, "--reproduce");
  const started = listJobs(alone.open().context)
    .filter(({ started_at }) => started_at)
    .sort((a, b) => a.started_at.localeCompare(b.started_at));
  const kinds = started.map(({ kind }) => kind);
  expect(kinds.indexOf("verify")).toBeLessThan(kinds.lastIndexOf("assemble"));
});
