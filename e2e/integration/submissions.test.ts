import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { imports } from "../../db/schema";
import { steadyNow } from "../../server/engine/base/time";
import { getLeaderboard } from "../../server/grade/boards/leaderboard";
import { getPredictionDetail, getRunReport, getSubmissionDetail } from "../../server/grade/submissions/detail";
import { previewPredictions } from "../../server/grade/submissions/preview";
import { listSubmissions } from "../../server/grade/submissions/read";
import { retryGradingIfAble, submitPredictions } from "../../server/grade/submissions/submit";
import { createApiHandler } from "../../server/main/handler";
import { DUTIES } from "../../server/main/stages";
import { getOverview } from "../../server/main/system/overview";
import { countActiveJobs } from "../../server/platform/jobs/read";
import { failJob, takeNextJob } from "../../server/platform/workers/attempts";
import { runStandingWorker } from "../../server/platform/workers/standing-worker";
import { work } from "../../server/platform/workers/worker";
import { listMembers } from "../../server/release/releases/read";
import { findVersion } from "../../server/reproduce/versions/evidence";
import { miniTrajectory, tamperingPatch } from "../support/agent-output";
import { temporaryFolder } from "../support/cli";
import {
  BUG_TEST,
  nodeBugRepository,
  PASSING_TESTS,
  patchOf,
  temporaryFile,
  toolsSource,
  toolsTest,
  writeFiles,
} from "../support/repositories";
import { eventually, Installation, LOCAL, predictionsFile } from "./installation";
import { member } from "./team";

const [bug, other, late] = ["graded", "other", "late"].map((name) => nodeBugRepository(name));
const [ID, OTHER_ID, LATE_ID] = ["graded", "other", "late"].map((name) => `local__${name}-7`);
const installation = new Installation();
const { context, ports } = installation.open();
const handler = createApiHandler({ services: context, ports });
const people = {
  curator: member(context, "curator"),
  ann: member(context, "submitter", "ann"),
  bob: member(context, "submitter", "bob"),
  nobody: { token: {} },
};

async function ask(who: keyof typeof people, path: string, body?: object) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await handler(
    new Request(`http://localhost/api/v1${path}`, {
      method: body ? "POST" : "GET",
      headers: { ...people[who].token, ...(isJson && { "content-type": "application/json" }) },
      body: isJson ? JSON.stringify(body) : body,
    }),
  );
  return { status: response.status, body: await response.json() };
}

function form(fields: Record<string, string | File>) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) data.set(name, value);
  return data;
}

const finish = (on = context) =>
  work(on, ports, { id: "test", signal: new AbortController().signal, isFinished: () => countActiveJobs(on) === 0 });
const jsonl = (rows: [string, string | null][]) =>
  rows.map(([instance_id, model_patch]) => `${JSON.stringify({ instance_id, model_patch })}\n`).join("");
const fileOf = (patches: Record<string, string>) => ({
  name: "p.jsonl",
  bytes: Buffer.from(jsonl(Object.entries(patches))),
});
const submit = (name: string, patches: Record<string, string>, input = {}) =>
  submitPredictions(context, { release: "v1", name, ...input }, fileOf(patches)).id;
const resultOf = (submission: number, id = ID) =>
  getPredictionDetail(
    context,
    getSubmissionDetail(context, submission).results.find((each) => each.instance_id === id).prediction_id,
  );

async function graded(patch: string, input = {}, on = context) {
  const id = submit("scratch", { [ID]: patch }, input);
  await finish(on);
  return resultOf(id);
}

/** A right fix that no other test has used. */
const unique = (mark: string) => bug.rightPatch.replace(/^\+ .*/m, `$& // ${mark}`);

beforeAll(async () => {
  const issue = JSON.stringify({
    title: "No arguments",
    body: bug.issue,
    html_url: "https://github.com/acme/graded/issues/33",
  });
  await Promise.all([
    installation.verifyAndApprove({ ...bug, issueFile: temporaryFile("issue.json", issue) }),
    installation.verifyAndApprove(other),
  ]);
  await installation.run("release", "v1");
});

describe("a preview", () => {
  test("sorts ids and patches, names the repairs, and stores nothing", async () => {
    const text = jsonl([
      [ID, `\`\`\`diff\n${bug.rightPatch}\`\`\``],
      ["acme__unknown-1", ""],
      [ID, bug.rightPatch],
    ]);
    const stored = () => [
      listSubmissions(context, "v1"),
      readdirSync(join(installation.data, "blobs"), { recursive: true }),
    ];
    const before = stored();
    const { body } = await ask(
      "ann",
      "/submissions/preview",
      form({ release: "v1", file: new File([text], "p.jsonl") }),
    );
    expect(body).toMatchObject({
      matched: [{ instance_id: ID, patch: "usable" }],
      unknown_ids: ["acme__unknown-1"],
      missing_ids: [OTHER_ID],
      repeated: [{ instance_id: ID, places: ["p.jsonl, line 1", "p.jsonl, line 3"], differ: false }],
      obstacle: null,
    });
    expect(stored()).toEqual(before);
  });

  test("from the command line names two patches for one id, and exits with 2", async () => {
    const file = temporaryFile(
      "p.jsonl",
      jsonl([
        [ID, null],
        [OTHER_ID, "a"],
        [OTHER_ID, "Sorry, I could not."],
      ]),
    );
    const { status, json } = await installation.run("preview", file, "--release", "v1");
    expect(json).toMatchObject({ usable: 0, empty: 1, unusable: 1, repeated: [{ differ: true }] });
    expect(json.matched[1]).toMatchObject({ fault: "The text holds no diff.", repairs: [] });
    expect([status, json.obstacle]).toEqual([2, `p.jsonl, line 3: ${OTHER_ID} already has another patch, on line 2.`]);
  });

  test("matches result folders by import, or by an issue number that nothing shares", () => {
    const matched = (...folders: string[]) => {
      const files = folders.map((folder) => ({
        name: `result_${folder}/generated_patch.diff`,
        bytes: Buffer.from(bug.rightPatch),
      }));
      return previewPredictions(context, { release: "v1" }, files).matched.map(({ instance_id }) => instance_id);
    };
    const [first, second] = ["issue_33_20260102T030405Z", "issue_33_MLE_20260203T030405Z"];
    expect([matched(first), matched(first, second), matched("issue_34_20260102T030405Z")]).toEqual([[ID], [], []]);

    const { candidate_id } = findVersion(context, listMembers(context, "v1")[1].version);
    const record = {
      hash: "0",
      candidate_id,
      format: "live_harness_bench",
      place: `runs/${second}`,
      claims: {},
      files: [],
    };
    context.db.insert(imports).values(record).run();
    expect(matched(second)).toEqual([OTHER_ID]);
  });
});

describe("a submission", () => {
  test("from result folders brings its costs, trajectories and system, and is localised", async () => {
    const folder = temporaryFolder();
    const elsewhere = patchOf(other.path, `${other.fix}^`, {
      "src/tools.js": `${toolsSource("JSON.parse(call.arguments)")}export function other() {}\n`,
    });
    writeFiles(folder, {
      [`result_${ID}/generated_patch.diff`]: unique("folder"),
      [`result_${ID}/run.log`]: "not read",
      [`result_${OTHER_ID}/generated_patch.diff`]: elsewhere,
    });
    const trajectory = temporaryFile("any.json", JSON.stringify(miniTrajectory(ID)));
    const { json, stderr } = await installation.run(
      ...["evaluate", folder, "--release", "v1", "--name", "folders", "--trajectories", trajectory],
      ...["--agent", "Mine 2", "--cost", "1.50"],
    );
    expect(stderr).toContain("Matched 2 of 2 instances: 2 usable");
    expect(json).toMatchObject({
      outcome_ids: { resolved: [ID], tests_failed: [OTHER_ID], tampered: [] },
      agent: "Mine 2",
      model: "acme/small",
      stated_cost_usd: 1.5,
      usage: { cost_usd: { total: 0.25, predictions: 1 }, input_tokens: { total: 1200 }, duration_seconds: null },
      localisation: { file: { located: 2, total: 2, rate: 1 }, function: { located: 1, total: 2, rate: 0.5 } },
    });
    expect((await ask("nobody", `/submissions/${json.submission_id}`)).body.configuration).toContain(
      '"api_key": "[REDACTED]"',
    );

    const path = `/predictions/${json.results[0].prediction_id}`;
    const touched = [{ path: "src/tools.js", functions: ["runToolCall"] }];
    expect((await ask("nobody", path)).body.localisation).toMatchObject({ patch: touched, gold: touched });
    expect((await ask("nobody", `${path}/trajectory`)).body.steps[1]).toMatchObject({
      role: "assistant",
      text: "I will read the tools.",
    });
    const { body } = await ask("nobody", `${path}/trajectory/file`);
    expect([body.messages.length, body.info.config.model.api_key]).toEqual([2, "[REDACTED]"]);
  });

  test("as a zip through the API is read the same, and a missing patch counts against localisation", async () => {
    const zip = zipSync({ [`out/result_${ID}/generated_patch.diff`]: Buffer.from(unique("folder")) });
    const fields = { release: "v1", name: "zipped", reuse: "false", file: new File([zip], "results.zip") };
    const { body } = await ask("ann", "/submissions", form(fields));
    await finish();
    expect(getRunReport(context, body.id)).toMatchObject({
      resolved_ids: [ID],
      missing_ids: [OTHER_ID],
      reused_ids: [],
      localisation: { file: { located: 1, total: 2 } },
    });
  });
});

describe("a result", () => {
  test("is reused for the same patch, and links to the run, unless a fresh one is asked for", async () => {
    const first = await graded(unique("same"));
    expect(first).toMatchObject({ state: "resolved", reused: false });
    expect(await graded(unique("same"))).toMatchObject({
      state: "resolved",
      run: first.run,
      localisation: first.localisation,
      reused_from: { prediction_id: first.prediction_id, submission: { name: "scratch" } },
    });
    expect(await graded(bug.wrongPatch)).toMatchObject({ state: "tests_failed", reused: false });
    const file = predictionsFile({ [ID]: unique("same") });
    const { json } = await installation.run("evaluate", file, "--release", "v1", "--name", "scratch", "--no-reuse");
    expect(json).toMatchObject({ resolved_ids: [ID], reused_ids: [] });
  });

  test("is not reused under other limits, or once its environment has been built again", async () => {
    const { build } = await graded(unique("same"));
    const patient = installation.with({ ...LOCAL, BUGSMITH_TEST_TIMEOUT: "999" }).open().context;
    expect(await graded(unique("same"), {}, patient)).toMatchObject({ reused: false });

    const second = await graded(unique("same"));
    expect(second.reused).toBe(true);
    appendFileSync(join(installation.data, "environments", build.environment, "build.log"), "another build\n");
    expect(await graded(unique("same"))).toMatchObject({ state: "resolved", reused: false });
  });

  test("of a private try serves only that account's tries", async () => {
    const tried = async (who: "ann" | "bob") => {
      const { body } = await ask(who, `/instances/${ID}/tries`, { patch: unique("private") });
      await finish();
      return (await ask(who, `/predictions/${body.prediction_id}`)).body;
    };
    const first = await tried("ann");
    expect(await tried("ann")).toMatchObject({ reused_from: { prediction_id: first.prediction_id, submission: null } });
    expect(await tried("bob")).toMatchObject({ state: "resolved", reused: false });
    const file = new File([fileOf({ [ID]: unique("private") }).bytes], "p.jsonl");
    const { body } = await ask("ann", "/submissions", form({ release: "v1", name: "public", file }));
    await finish();
    expect(resultOf(body.id)).toMatchObject({ state: "resolved", reused: false });
  });
});

test("a tampered prediction waits for a curator, whose note leaves the score alone", async () => {
  const patch = tamperingPatch(bug);
  const id = submit("sly", { [ID]: patch });
  await finish();
  const { prediction_id, reason, patch_blob, run } = resultOf(id);
  const again = await graded(patch);
  expect(getRunReport(context, id)).toMatchObject({ unresolved_ids: [ID], outcome_ids: { tampered: [ID] } });
  expect(getOverview(context).awaiting_look).toBe(1);
  expect((await ask("curator", "/flagged-predictions")).body.flags).toMatchObject([
    { prediction_id, reason, patch_blob, log_blob: run.log_blob, reused_by: [{ prediction_id: again.prediction_id }] },
  ]);

  expect((await ask("curator", `/predictions/${prediction_id}/looks`, { note: " " })).status).toBe(400);
  expect((await ask("curator", "/predictions/1/looks", { note: "The gold control" })).status).toBe(404);
  await installation.run("flagged", "mark", String(again.prediction_id), "--note", "It rewrites the tests.");
  expect(getOverview(context).awaiting_look).toBe(0);
  expect((await installation.run("flagged", "--looked-at")).json).toMatchObject({
    waiting: 0,
    flags: [{ prediction_id, looks: [{ note: "It rewrites the tests." }] }],
  });
  expect((await ask("nobody", `/predictions/${prediction_id}`)).body).toMatchObject({ state: "tampered", looks: null });
  expect(getLeaderboard(context, { name: "v1" }).entries.find(({ name }) => name === "sly").resolved).toBe(0);
});

describe("what could not run", () => {
  const READY = { kind: "podman", ready: true, chosen_by_setting: true, detail: "" };
  const HOURS = 3_600_000;

  function engineFails() {
    const job = takeNextJob(context, "unlucky", { now: steadyNow() + HOURS });
    if (!job) return;
    failJob(context, job, "engine_down", "The engine is down.");
    engineFails();
  }

  test("is off the ranking, and runs by itself once a worker's sandbox works", async () => {
    const id = submit("unlucky", { [ID]: unique("unlucky") });
    engineFails();
    retryGradingIfAble(context, { ...READY, ready: false });
    retryGradingIfAble(context, { ...READY, kind: "local", chosen_by_setting: false });
    const { entries, unranked } = getLeaderboard(context, { name: "v1" });
    expect(unranked).toMatchObject([{ name: "unlucky", state: "could_not_run" }]);
    expect(entries.map(({ name }) => name)).not.toContain("unlucky");

    const stop = new AbortController();
    const worker = runStandingWorker(context, ports, DUTIES, stop.signal);
    onTestFinished(() => Promise.all([stop.abort(), worker]));
    await eventually(() => expect(resultOf(id).state).toBe("resolved"));
    expect(getLeaderboard(context, { name: "v1" }).unranked).toEqual([]);
  });

  test("is tried again after longer waits, and not for ever", () => {
    submit("unlucky", { [ID]: unique("doomed") });
    const isRetriedAfter = (hours: number) => {
      engineFails();
      retryGradingIfAble(context, READY, Date.now() + hours * HOURS);
      return countActiveJobs(context) > 0;
    };
    expect([0, 0, 1, 1, 2, 2, 7, 999].map(isRetriedAfter)).toEqual([true, false, true, true, true, false, true, false]);
  });
});

test("a new release carries each system over, and grades again only what changed", async () => {
  submit("steady", { [ID]: bug.wrongPatch });
  const upload = submitPredictions(
    context,
    { release: "v1", name: "steady", replace: true },
    fileOf({ [ID]: unique("steady"), [OTHER_ID]: other.rightPatch }),
    [ID, OTHER_ID].map((id) => ({ name: `${id}.traj.json`, bytes: Buffer.from(JSON.stringify(miniTrajectory(id))) })),
  );
  await finish();
  const moreTests = toolsTest(PASSING_TESTS, BUG_TEST, 'test("one more", () => assert.ok(runToolCall));');
  const changed = nodeBugRepository("other", { fixed: { "test/tools.test.js": moreTests } });
  await Promise.all([installation.verifyAndApprove(changed), installation.verifyAndApprove(late)]);
  const { json, stderr } = await installation.run("release", "v2");
  expect(stderr).toContain("Carried steady over from v1: resolved 2 of 3, with 1 reused and 1 missing.");
  expect(countActiveJobs(context)).toBe(0);

  const all = listSubmissions(context, "v2");
  const [carried, ...more] = all.filter(({ name }) => name === "steady");
  expect([more, json.carried_submission_ids.includes(carried.id)]).toEqual([[], true]);
  expect(getRunReport(context, carried.id)).toMatchObject({
    carried_from: { id: upload.id, release: "v1" },
    resolved_ids: [ID, OTHER_ID],
    reused_ids: [ID],
    missing_ids: [LATE_ID],
    usage: { cost_usd: { total: 0.5 } },
  });
  expect(resultOf(carried.id, OTHER_ID)).toMatchObject({ has_trajectory: true, tests: { length: 4 } });
  for (const { id } of all.filter(({ control }) => control)) expect(getRunReport(context, id).reused_ids).toEqual([]);
});
