import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { getTriage } from "../../server/collect/triage/read";
import { isolatedGit } from "../../server/engine/sources/git/git";
import { withLog } from "../../server/engine/sources/git/log";
import { countActiveJobs } from "../../server/platform";
import { listJobs } from "../../server/platform/jobs/read";
import { work } from "../../server/platform/workers/worker";
import { reproduceGroup } from "../../server/reproduce/mined/queue";
import { getInstance } from "../../server/review/instances/read";
import { temporaryFolder } from "../support/cli";
import { startGitHub } from "../support/github";
import { AGENT, CRASH } from "../support/github/world";
import { issueFolder } from "../support/issues";
import { commit, FIXED_FILES, git, newRepository } from "../support/repositories";
import { Installation, LOCAL } from "./installation";

async function withGitHub() {
  const github = await startGitHub();
  onTestFinished(github.close);
  const agent = github.addRepository({ name: "acme/agent", ...AGENT });
  const issue = agent.addIssue(CRASH);
  return { github, agent, issue, app: new Installation({ ...LOCAL, GITHUB_API_URL: github.url }) };
}

test("an address is read without its large files", async () => {
  const { agent } = await withGitHub();
  const recording = randomBytes(1_000_000).toString("hex");
  agent.mergeFix({ commits: [{ ...FIXED_FILES, "test/recording.json": recording }] });
  const folder = temporaryFolder();
  const task = { signal: new AbortController().signal, log() {} };
  const scratch = { folder, repository: folder, git: isolatedGit(folder, process.env, task.signal) };
  await scratch.git(["init", "--quiet", "--bare"]);
  const [patch] = await withLog(scratch, scratch.git, agent.cloneUrl, task as never, async (log) => {
    const [files] = await log.filesChangedBy([log.commits[0]]);
    expect(files.map(({ path }) => path)).toContain("test/recording.json");
    return log.patchesOf([{ commit: log.commits[0], files: files.filter(({ path }) => path.endsWith(".js")) }]);
  });
  expect(patch).toContain('+  const input = JSON.parse(call.arguments || "{}");');
  expect(Number(/size-pack: (\d+)/.exec(git(folder, "count-objects", "-v"))?.[1])).toBeLessThan(100);
});

test("where GitHub answers, a fix gets its issue, and is the candidate that discovery finds", async () => {
  const { agent, issue, app } = await withGitHub();
  const { pull } = agent.mergeFix({ closes: [issue], commits: [FIXED_FILES] });
  const id = `acme__agent-${pull}`;
  const mined = await app.run("mine", "acme/agent", "--reproduce");
  expect(mined.json.results, mined.stderr).toMatchObject([
    { instance_id: id, state: "verified", failure_match: "matched" },
  ]);
  await app.run("discover", "--repo", "acme/agent");
  await app.run("mine", `${agent.url}/tree/main`);
  expect((await app.run("list", "candidates")).json).toMatchObject([
    { id, title: CRASH.title, url: `${agent.url}/issues/${issue}` },
  ]);
  expect((await app.run("review", id, "approve")).json.state).toBe("approved");
});

test("a follow-up that names an issue which another commit fixed stays its own candidate", async () => {
  const { agent, issue, app } = await withGitHub();
  const { fix } = agent.mergeFix({ closes: [issue], commits: [FIXED_FILES] });
  const followUp = agent.push({ "src/tools.js": "// More.\n" }, `Fix it better\n\nFixes #${issue}`);
  const { candidates } = (await app.run("mine", "acme/agent")).json;
  const { context } = app.open();
  expect(candidates.map(({ id }) => getTriage(context, id).report.fix.commit)).toEqual([followUp, fix]);
});

test("a fix is verified while GitHub is down, and again with its issue once GitHub is back", async () => {
  const { github, agent, issue, app } = await withGitHub();
  const { pull } = agent.mergeFix({ closes: [issue], commits: [FIXED_FILES] });
  github.fail("/repos/", "error", 4);
  const mine = async () => (await app.run("mine", agent.cloneUrl, "--reproduce")).json.results;
  expect(await mine()).toMatchObject([{ state: "verified", failure_match: "unclear" }]);
  expect(await mine()).toMatchObject([
    { instance_id: `acme__agent-${pull}`, state: "verified", failure_match: "matched" },
  ]);
});

test("an issue that arrives while its fix is being verified reaches the version", async () => {
  const path = newRepository("late", AGENT.files);
  git(path, "remote", "add", "origin", "https://example.test/acme/agent");
  commit(path, "fix: empty arguments (#8)", FIXED_FILES);
  const app = new Installation();
  await app.run("mine", path);
  const { context, ports } = app.open();
  reproduceGroup(context, 1);
  const isFetched = () => listJobs(context).some(({ kind }) => kind === "verify");
  const signal = new AbortController().signal;
  await work(context, ports, { id: "fetcher", signal, kinds: () => ["assemble"], isFinished: isFetched });
  await app.run("import", issueFolder({ number: 1, pull: 8, ...CRASH }));
  await work(context, ports, { id: "worker", signal, isFinished: () => countActiveJobs(context) === 0 });
  expect(getInstance(context, "acme__agent-8")).toMatchObject({
    state: "verified",
    needs_statement: false,
    content: { title: CRASH.title },
  });
});

test("an imported candidate whose commit is in a mined clone needs no API, until that clone is gone", async () => {
  const path = newRepository("clone", AGENT.files);
  git(path, "remote", "add", "origin", "git@github.com:acme/agent.git");
  commit(path, "Empty arguments (#8)", FIXED_FILES);
  // Git looks for GitHub's repositories in an empty folder.
  const rewrite = {
    GIT_CONFIG_KEY_0: `url.${temporaryFolder()}/.insteadOf`,
    GIT_CONFIG_VALUE_0: "https://github.com/",
  };
  const app = new Installation({ ...LOCAL, ...rewrite, GIT_CONFIG_COUNT: "1" });
  expect((await app.run("mine", path)).json.candidates).toEqual([]);
  await app.run("import", issueFolder({ number: 1, pull: 8, ...CRASH }));
  expect((await app.run("reproduce", "acme__agent-8")).json).toMatchObject([
    { instance_id: "acme__agent-8", state: "verified" },
  ]);

  rmSync(path, { recursive: true });
  expect((await app.run("reproduce", "acme__agent-8")).json).toMatchObject([
    {
      state: "error",
      reason: expect.stringMatching(/github.com\/acme\/agent.git can't be fetched.*not appear to be a git repository/s),
    },
  ]);
});

test("a retry asks GitHub again for what it didn't have", async () => {
  const { agent, issue, app } = await withGitHub();
  const [{ id }] = (await app.run("discover", "--issue", `${agent.url}/issues/${issue + 1}`)).json.issues;
  expect((await app.run("reproduce", id)).json).toMatchObject([
    { state: "error", reason: expect.stringContaining("has no issue") },
  ]);
  agent.mergeFix({ closes: [issue], commits: [FIXED_FILES] });
  expect((await app.run("reproduce", id)).json).toMatchObject([{ state: "verified" }]);
});
