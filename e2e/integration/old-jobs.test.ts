import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { jobs } from "../../db/schema";
import { NO_MODEL } from "../../server/engine/task/model";
import { listPairs } from "../../server/grade/confirm/pairs";
import { getAgentRun } from "../../server/lab/agents/read";
import { startAgentRun } from "../../server/lab/agents/run";
import { getExperiment } from "../../server/lab/experiments/read";
import { startExperiment } from "../../server/lab/experiments/start";
import { loopRequestSchema } from "../../server/lab/loops/start";
import { fileBlobStore } from "../../server/platform/blobs/files";
import { retryJob } from "../../server/platform/jobs/control";
import { enqueue } from "../../server/platform/jobs/queue";
import { countActiveJobs, findJob, getJob, isJobOn, newestJobOn, searchJobs } from "../../server/platform/jobs/read";
import { prepareJob, subjectOf, subjectText } from "../../server/platform/jobs/stage";
import { work } from "../../server/platform/workers/worker";
import { getImageBuilds } from "../../server/release/images/images";
import { findVersion } from "../../server/reproduce/versions/evidence";
import { FIXTURE_INSTANCE as ID, unpackFixture } from "../support/fixtures";
import { startGitHub } from "../support/github";
import { databaseWithMigrations } from "../support/old-database";
import { nodeBugRepository } from "../support/repositories";
import { Installation, LOCAL } from "./installation";

/** How many migrations there were in 0.1.0, and when subjects were last packed into strings. */
const [RELEASED, LAST_PACKED] = [17, 23];
const CANDIDATE = "bug-b59671e095";
const MODEL = { BUGSMITH_LLM_BASE_URL: "http://127.0.0.1:1/v1", BUGSMITH_LLM_MODEL: "idle" };
const bug = nodeBugRepository("harness");

/** Today's services make the JSON of the rows that the jobs are about. No job runs here. */
function rowsForJobs() {
  const { context } = new Installation({ ...LOCAL, ...MODEL }, unpackFixture()).open();
  const sqlite = context.db.$client;
  const on = { agent: "mini-swe-agent", release: "v1", split: "test" };
  startAgentRun(context, on);
  startExperiment(context, { ...on, arms: [{ prompt: "Read the tests." }] });
  const version = findVersion(context, sqlite.prepare("select hash from versions").pluck().get());
  const only = (table: string) => sqlite.prepare(`select * from ${table}`).get();
  return {
    version,
    pair: listPairs(context).pairs[0].id,
    run: only("agent_runs"),
    experiment: only("experiments"),
    release: sqlite.prepare("select name, all_blob, train_blob, test_blob, published_by from releases").get(),
  };
}
const { version, pair, run, experiment, release } = rowsForJobs();

/** A data folder with a job of each kind, as it was stored then. Each has its subject as it is now, and its link. */
function oldFolder(migrations: number, state: string) {
  const data = unpackFixture();
  const old = databaseWithMigrations(data, migrations);
  const put = (value: unknown) => fileBlobStore(join(data, "blobs")).put(JSON.stringify(value));
  const insert = (table: string, given: object) => {
    const row = { created_at: "2026", ...given };
    const names = Object.keys(row);
    const values = names.map((name) => `@${name}`);
    return old.prepare(`insert into ${table} (${names}) values (${values})`).run(row).lastInsertRowid;
  };
  insert("agent_runs", run);
  insert("experiments", experiment);
  insert("releases", { ...release, name: "v2" });
  old.exec(`insert into release_instances values ('v2', '${ID}', 1, 'train', null)`);
  insert("distillations", { name: "tools", release: "v2" });
  insert("loops", {
    release: "v2",
    settings: JSON.stringify(loopRequestSchema.parse({ agent: "mini-swe-agent", budget: 1_000_000 })),
    started_by: "test",
  });
  insert("guards", {
    place: bug.path,
    ref: "HEAD",
    repo: "acme/harness",
    tests_from: "v1",
    strict: 0,
    bugs_blob: put([]),
  });
  insert("discovery_sources", { kind: "search", value: "agent" });
  const facts = JSON.stringify({ name: "acme/judged", description: "", topics: [] });
  insert("repositories", { name: "acme/found", found_by: "test", state: "found" });
  insert("repositories", {
    name: "acme/judged",
    found_by: "test",
    state: "awaiting_judge",
    facts,
    readme_blob: put(""),
  });
  insert("repositories", { name: "acme/kept", found_by: "test", state: "kept" });

  const { hash, content, workspace_blob } = version;
  const draft = put({ candidate_id: CANDIDATE, content, workspace_blob, start_patch_blob: content.gold_patch_blob });
  const { all_blob, train_blob, test_blob } = release;
  const plan = put({ name: "v3", sealed: false, imported_by: "test", all_blob, train_blob, test_blob, members: [] });
  const row = { instance_id: ID, language: "javascript", split: "test", dockerfile: null };
  const line = { rows_blob: put(row), start: 0, end: JSON.stringify(row).length, instance_id: ID };
  const image = `${line.rows_blob}:0:${line.end}`;
  const [chain, candidate] = [`candidate:${CANDIDATE}`, `/candidates/${CANDIDATE}`];
  const stored = [
    ["find", "1", "discovery", 1, "/discover"],
    ["screen", "1", "discovery", 1, `/discover?q=${ID}`],
    ["judge_repository", "2", "discovery", 2, `/discover?q=${ID}`],
    ["scan", "3", "discovery", 3, `/discover?q=${ID}`],
    ["trace", "acme__agent-1001", "discovery", "acme__agent-1001", "/triage?show=all&id=acme__agent-1001"],
    ["judge", "acme__agent-1002", "judge:acme__agent-1002", "acme__agent-1002", "/triage?show=all&id=acme__agent-1002"],
    ["revise", CANDIDATE, chain, CANDIDATE, candidate],
    ["narrow", draft, `narrowing:${CANDIDATE}`, { json_blob: draft }, candidate],
    ["suite", "1", chain, 1, candidate],
    ["verify", hash, chain, hash, candidate],
    ["assemble", CANDIDATE, chain, CANDIDATE, candidate],
    ["restore", plan, "import:v3", { release: "v3", json_blob: plan }, "/releases/v3"],
    ["check_health", "1", "health:1", 1, `/instances/${ID}?verification=1#health`],
    ["guard", "1", "guard:1", 1, "/guard/1"],
    migrations === RELEASED
      ? ["image", image, "images:release:v1", { ...line, platform: "linux/amd64", release: "v1" }, "/releases/v1"]
      : [
          "image",
          `${image}:linux/arm64`,
          "images:file:0a",
          { ...line, platform: "linux/arm64", release: null },
          "/releases/",
        ],
    ["evaluate", "3", "submission:3", 3, "/predictions/3"],
    ["measure", hash, "measuring", hash, `/instances/${ID}`],
    ["opine", pair, `opinion:${pair}`, pair, `/confirm?id=${pair}`],
    ["attempt", `1:${ID}`, "agent:1", { run_id: 1, instance_id: ID }, "/agents/runs/1"],
    [
      "trial",
      `1:1:0:${ID}`,
      "experiment:1",
      { experiment_id: 1, arm: 1, repeat: 0, instance_id: ID },
      "/agents/experiments/1",
    ],
    ["distil", "1", "distillation:1", 1, "/agents/skills"],
    ["propose", "1", "loop:1", { loop_id: 1, agent: "mini-swe-agent" }, "/agents/current?agent=mini-swe-agent"],
  ].map(([kind, packed, batch, subject, url]) => {
    const id = insert("jobs", { kind, subject: packed, batch, title: ID, priority: 0, state });
    return { id, kind, subject, batch, title: ID, url };
  });
  old.close();
  return { data, stored };
}

test.for([
  [RELEASED, "queued"],
  [RELEASED, "failed"],
  [RELEASED, "done"],
  [LAST_PACKED, "queued"],
  [LAST_PACKED, "done"],
] as const)(
  "after %i migrations, a %s job of each kind is listed, linked, prepared and found by its subject",
  ([count, state]) => {
    const { data, stored } = oldFolder(count, state);
    const { context } = new Installation({ ...LOCAL, ...MODEL }, data).open();
    for (const job of stored) {
      expect(newestJobOn(context, job.kind, job.subject)?.id, job.kind).toBe(job.id);
      expect(getJob(context, job.id)).toMatchObject({ state, link: { url: job.url } });
      expect(searchJobs(context, { kind: job.kind, state }).map(({ id }) => id)).toContain(job.id);
      expect(prepareJob(context, findJob(context, job.id)), job.kind).toBeTypeOf("object");
      if (state === "queued") enqueue(context, job);
    }
    const idOf = (wanted: string) => stored.find(({ kind }) => kind === wanted).id;
    const { images } = getImageBuilds(context, count === RELEASED ? "release:v1" : "file:0a");
    expect(images).toMatchObject([{ job_id: idOf("image"), instance_id: ID, state }]);
    expect(JSON.stringify(getAgentRun(context, 1))).toContain(`"job_id":${idOf("attempt")}`);
    expect(JSON.stringify(getExperiment(context, 1))).toContain(`"job_id":${idOf("trial")}`);
    expect(countActiveJobs(context)).toBe(state === "queued" ? stored.length : 0);

    const trial = stored.find(({ kind }) => kind === "trial");
    const { sql, params } = context.db
      .select()
      .from(jobs)
      .where(isJobOn(context, "trial", trial.subject))
      .toSQL();
    const [{ detail }] = context.db.$client.prepare(`explain query plan ${sql}`).all(params);
    expect(detail).toContain("jobs_by_subject (kind=? AND subject=?)");
    if (state === "failed")
      expect(retryJob(context, trial.id)).toMatchObject({ state: "queued", link: { url: trial.url } });
  },
);

test("a job of each kind that 0.1.0 queued still runs", async () => {
  const github = await startGitHub({ token: "token" });
  onTestFinished(github.close);
  const { data, stored } = oldFolder(RELEASED, "queued");
  const { context, ports } = new Installation(
    {
      ...LOCAL,
      BUGSMITH_CONCURRENCY: "1",
      GITHUB_API_URL: github.url,
      GITHUB_TOKEN: "token",
      // Git takes the local repository for the fixture's address.
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: `url.file://${bug.path}.insteadOf`,
      GIT_CONFIG_VALUE_0: "https://example.com/acme/harness.git",
    },
    data,
  ).open();
  const isFinished = () => countActiveJobs(context) === 0;
  await work(context, ports, { id: "test", signal: new AbortController().signal, isFinished });

  const endings = stored
    .map(({ id }) => getJob(context, id))
    .map(({ kind, state, cause, error }) => [kind, state === "paused" ? cause : (error ?? state)]);
  // Those that ask the model get as far as asking, and there is none.
  const asking = ["judge_repository", "judge", "revise", "opine", "attempt", "trial", "distil"];
  expect(Object.fromEntries(endings)).toEqual({
    ...Object.fromEntries(stored.map(({ kind }) => [kind, asking.includes(kind) ? "no_model" : "done"])),
    image: "The download withholds its Dockerfile.",
    // It finds its loop, whose plan has to name a model.
    propose: NO_MODEL,
  });
});

test("a subject that its stage's schema refuses is not queued, and an unknown kind is not searched for", () => {
  const { context } = new Installation().open();
  const job = { kind: "attempt", subject: `1:${ID}`, batch: "agent:1", title: "An attempt" } as const;
  expect(() => enqueue(context, job)).toThrow("expected object");
  expect(countActiveJobs(context)).toBe(0);
  expect(() => searchJobs(context, { kind: "verfy" })).toThrow('There is no stage "verfy"');
});

test.for([z.string(), z.uuid(), z.object({ id: z.uuid() })])("a subject comes back as it was stored", (schema) => {
  const stages = [{ kind: "new", subject: schema }];
  const subject = schema instanceof z.ZodObject ? { id: randomUUID() } : randomUUID();
  expect(subjectOf({ stages }, "new", subjectText({ stages }, "new", subject))).toEqual(subject);
});
