import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { getTriage } from "../../server/collect/triage/read";
import { temporaryFolder } from "../support/cli";
import { FAKE_KEYS, instanceFolder } from "../support/instance-folder";
import { issueFolder, patchTo, smithIssue } from "../support/issues";
import { BUG_TEST, git, nodeBugRepository, temporaryFile, toolsTest, writeFiles } from "../support/repositories";
import { startServer } from "../support/server";
import { Installation, LOCAL } from "./installation";

/** A repository that git takes for github.com/acme/agent. */
function hostedBug() {
  const bug = nodeBugRepository("agent");
  const env = {
    ...LOCAL,
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.file://${bug.path}.insteadOf`,
    GIT_CONFIG_VALUE_0: "https://github.com/acme/agent.git",
  };
  const base = git(bug.path, "rev-parse", "HEAD^").trim();
  const diff = (folder: string) => git(bug.path, "diff", "HEAD^", "HEAD", "--", folder);
  return { ...bug, app: new Installation(env), base, patch: diff("src"), testPatch: diff("test") };
}

function everyRow({ context }: ReturnType<Installation["open"]>) {
  const sqlite = context.db.$client;
  const tables = sqlite.prepare("select name from sqlite_master where type = 'table'").pluck().all();
  return tables.map((table) => sqlite.prepare(`select * from ${table}`).all());
}

test("a bad record is named and the rest go in; a second import changes nothing", async () => {
  const app = new Installation();
  const folder = issueFolder(
    { number: 1, pull: 9 },
    { number: 2, pull: 9 },
    { number: 3, patch: patchTo("docs/a.md") },
    { number: 1, repo: "other/agent" },
  );
  writeFiles(folder, { "broken.json": '{\n  "number": 4,,\n}' });
  expect(await app.run("import", folder)).toMatchObject({
    status: 0,
    json: {
      imported: 4,
      unchanged: 0,
      new_candidates: 3,
      no_source: [{ candidate_id: "acme__agent-1003" }],
      rejected: [{ where: expect.stringMatching(/broken\.json/), reason: expect.stringContaining("not valid JSON") }],
    },
  });
  const before = everyRow(app.open());
  expect((await app.run("import", folder)).json).toMatchObject({ imported: 0, unchanged: 4 });
  expect(everyRow(app.open())).toEqual(before);
  expect((await app.run("list", "candidates")).json).toMatchObject([
    { id: "acme__agent-9", url: "https://github.com/acme/agent/issues/1", state: "new", verdict: null },
    { changes: "no_source" },
    { id: "other__agent-1001" },
  ]);
  expect(await app.run("import", join(folder, "missing.json"))).toMatchObject({ status: 2, json: { rejected: [{}] } });
});

test("an instance folder's success is only imported, its keys are gone, and it is verified by running here", async () => {
  const { app, base, patch, issue } = hostedBug();
  const test = { path: "test/agentsmith_fail2pass_7.js", content: toolsTest(BUG_TEST) };
  const files = instanceFolder({
    baseCommit: base,
    patch,
    test,
    body: `${issue}\nMy key is ${FAKE_KEYS.OPENAI_API_KEY}`,
  });
  expect((await app.run("import", writeFiles(temporaryFolder(), files))).json).toMatchObject({
    imported: 1,
    rejected: [],
  });
  expect((await app.run("list", "instances")).json).toEqual([]);
  expect(getTriage(app.open().context, "acme__agent-8")).toMatchObject({
    verdict: null,
    candidate: { state: "new" },
    imports: [{ claims: { reproduced: true } }],
  });

  const { json } = await app.run("reproduce", "acme__agent-8");
  expect(json).toMatchObject([
    { instance_id: "acme__agent-8", state: "verified", FAIL_TO_PASS: [expect.stringContaining(test.path)] },
  ]);
  const stored = readdirSync(app.data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const holdsAKey = (file) =>
    Object.values(FAKE_KEYS).some((key) => readFileSync(join(file.parentPath, file.name)).includes(key));
  expect(stored.filter(holdsAKey)).toEqual([]);
});

test("an instance folder's test gets the variables of its Dockerfile, of which nothing is run", async () => {
  const { app, base, patch, issue } = hostedBug();
  const trace = join(temporaryFolder(), "ran");
  const reading = `assert.equal(process.env.GREETING, "it's me; touch ${trace}");
assert.equal(process.env.SOURCES, process.cwd() + "/src");`;
  const test = { path: "test/agentsmith_fail2pass_7.js", content: toolsTest(reading, BUG_TEST) };
  const dockerfile = `FROM node:20\nWORKDIR /app\nRUN touch ${trace}\nENV GREETING="it's me; touch ${trace}" SOURCES=/app/src\n`;
  const files = instanceFolder({ baseCommit: base, patch, test, body: issue, folder: "" });
  await app.run("import", writeFiles(temporaryFolder(), { ...files, "env.dockerfile": dockerfile }));

  expect((await app.run("reproduce", "acme__agent-8")).json).toMatchObject([{ state: "verified" }]);
  expect((await app.run("rounds", "acme__agent-8")).json.attempts[0].rounds).toMatchObject([
    { outcome: "fail_fail" },
    { outcome: "verified", note: expect.stringContaining("GREETING") },
  ]);
  expect(existsSync(trace)).toBe(false);
});

test("a SWE-bench row runs with its own tests, and its lists of tests are not believed", async () => {
  const { app, base, patch, testPatch, issue } = hostedBug();
  const row = {
    repo: "acme/agent",
    base_commit: base,
    patch,
    test_patch: testPatch,
    problem_statement: issue.slice(2),
    FAIL_TO_PASS: '["made up"]',
  };
  const rows = [
    { ...row, instance_id: "acme__agent-7" },
    { ...row, instance_id: "acme__agent-9", patch: patchTo("src/tools.js").replace("JSON.parse", "YAML.parse") },
  ];
  await app.run("import", temporaryFile("rows.jsonl", rows.map((each) => JSON.stringify(each)).join("\n")));
  expect((await app.run("reproduce", "acme__agent-7", "acme__agent-9")).json).toMatchObject([
    { state: "verified", FAIL_TO_PASS: [expect.stringContaining("no arguments")] },
    { state: "error", reason: expect.stringContaining("The patch doesn't apply") },
  ]);
});

test("the API takes one file, or several with an archive among them", async () => {
  const server = await startServer();
  onTestFinished(async () => void (await server.stop()));
  const upload = async (...files: File[]) => {
    const body = new FormData();
    for (const file of files) body.append("files", file);
    return (await fetch(`${server.url}/api/v1/imports`, { method: "POST", body })).json();
  };
  const issue = new File([JSON.stringify(smithIssue({ number: 1 }))], "issue_1.json");
  const entries = Object.entries({ ...instanceFolder(), "../outside.json": "{}" }).map(([path, text]) => [
    path,
    Buffer.from(text),
  ]);
  expect(await upload(issue)).toMatchObject({ imported: 1 });
  expect(await upload(issue, new File([zipSync(Object.fromEntries(entries))], "run.zip"))).toMatchObject({
    imported: 1,
    unchanged: 1,
    rejected: [{ where: expect.stringContaining("outside.json") }],
  });
});
