import { afterAll, beforeAll, expect, test } from "vitest";
import { findVersion } from "../../server/reproduce/versions/evidence";
import { recordVersion } from "../../server/reproduce/versions/record";
import { type Client, clientOf } from "../support/accounts";
import { nodeBugRepository } from "../support/repositories";
import { type Server, startServer } from "../support/server";
import { eventually, Installation } from "./installation";
import { member } from "./team";

const RELEASED = "local__shown-7";
const UNRELEASED = "local__hidden-7";
const bug = nodeBugRepository("shown");
const app = new Installation();
const { context } = app.open();
let server: Server;
let nobody: Client, submitter: Client, rival: Client, curator: Client;
let submission: { id: number; file_blob: string };

const ended = (client: Client, path: string) =>
  eventually(async () => expect((await client(path)).body.state).not.toMatch(/queued|running|grading/));

function upload(client: Client, name: string) {
  const form = new FormData();
  const lines = [RELEASED, "a-private-id"].map((instance_id) =>
    JSON.stringify({ instance_id, model_patch: bug.rightPatch }),
  );
  form.set("release", "v1");
  form.set("name", name);
  form.set("file", new File([lines.join("\n")], "predictions.jsonl"));
  return client("POST /submissions", form);
}

const blobsIn = (body: unknown) => [...JSON.stringify(body).matchAll(/_blob":"(\w{64})"/g)].map(([, hash]) => hash);
const statusesOf = (path: string) =>
  Promise.all([nobody, rival, submitter, curator].map(async (client) => (await client(path)).status));

beforeAll(async () => {
  const hidden = nodeBugRepository("hidden", { fixed: { "src/extra.js": "// Only in the unreleased fix.\n" } });
  const starting = startServer(app);
  await Promise.all([app.verifyAndApprove(bug, "--whole-patch"), app.reproduce(hidden, "--whole-patch")]);
  server = await starting;
  nobody = clientOf(server);
  submitter = clientOf(server, member(context, "submitter").token);
  rival = clientOf(server, member(context, "submitter", "rival").token);
  curator = clientOf(server, member(context, "curator").token);
  expect((await curator("POST /releases", { name: "v1" })).body.published_by).toBe("curator@example.test");
  submission = (await upload(submitter, "Mine")).body;
  await ended(submitter, `/submissions/${submission.id}`);
});
afterAll(() => server.stop());

test("the public can follow a leaderboard to every patch and log that it names, and meets no email", async () => {
  const { results } = (await nobody(`/submissions/${submission.id}`)).body;
  expect(results).toMatchObject([{ state: "resolved" }]);
  const paths = [
    ...["/releases", "/releases/v1", "/releases/v1/export", "/releases/v1/template", "/boards/v1"],
    ...["/released-instances", `/released-instances/${RELEASED}`, "/submission-summaries?release=v1", "/me"],
    `/submissions/${submission.id}`,
    ...[`/submissions/${submission.id}/report`, `/predictions/${results[0].prediction_id}`],
  ];
  const answers = await Promise.all(paths.map((path) => nobody(path)));
  const blobs = blobsIn(answers);
  expect(blobs.length).toBeGreaterThan(8);
  for (const { status, body } of [...answers, ...(await Promise.all(blobs.map((hash) => nobody(`/blobs/${hash}`))))]) {
    expect(status, JSON.stringify(body)).toBe(200);
    for (const secret of ["@example.test", UNRELEASED, "a-private-id"])
      expect(JSON.stringify(body)).not.toContain(secret);
  }
});

test("an unreleased instance, its logs, patches, jobs and tries are for curators only", async () => {
  const instance = (await curator(`/instances/${UNRELEASED}`)).body;
  const { verification, content, workspace_blob, job } = instance;
  const tried = (await curator(`POST /instances/${UNRELEASED}/tries`, { patch: bug.wrongPatch })).body;
  await ended(curator, `/predictions/${tried.prediction_id}`);
  const { run } = (await curator(`/predictions/${tried.prediction_id}`)).body;

  const logs = [...verification.runs.before, ...verification.runs.after, verification.build, run];
  const blobs = [...logs.map(({ log_blob }) => log_blob), content.gold_patch_blob, workspace_blob, tried.patch_blob];
  for (const path of [
    ...[`/instances/${UNRELEASED}`, `/jobs/${job.id}/log`, `/predictions/${tried.prediction_id}`],
    ...blobs.map((hash) => `/blobs/${hash}`),
    ...["window", "lines", "first", "search?text=a"].map((part) => `/logs/${run.log_blob}/${part}`),
  ]) {
    expect(await statusesOf(path), path).toEqual([401, 403, 403, 200]);
  }
  expect((await nobody(`/released-instances/${UNRELEASED}`)).status).toBe(404);
  expect((await nobody(`/released-instances/${RELEASED}?verification=${verification.id}`)).status).toBe(404);
  expect((await submitter(`POST /instances/${UNRELEASED}/tries`, { patch: bug.rightPatch })).status).toBe(404);
  expect((await submitter("/tries")).body).toEqual([]);
});

test("a later version of a released instance stays private, and a submitter's try is their own", async () => {
  const released = (await nobody(`/released-instances/${RELEASED}`)).body;
  const { candidate_id, content, workspace_blob } = findVersion(context, released.version);
  const gold_patch_blob = context.blobs.put("An unreleased patch");
  recordVersion(context, candidate_id, { ...content, title: "Unreleased", gold_patch_blob }, workspace_blob);
  expect((await nobody(`/released-instances/${RELEASED}`)).body).toEqual(released);
  expect(await statusesOf(`/blobs/${gold_patch_blob}`)).toEqual([401, 403, 403, 200]);
  expect(await statusesOf(`/blobs/${workspace_blob}`)).toEqual([401, 200, 200, 200]);

  const tried = (await submitter(`POST /instances/${RELEASED}/tries`, { patch: bug.wrongPatch })).body;
  expect(tried).toMatchObject({ version: released.version, job: null });
  const path = `/predictions/${tried.prediction_id}`;
  await ended(submitter, path);
  for (const own of [path, ...blobsIn((await submitter(path)).body).map((hash) => `/blobs/${hash}`)]) {
    expect(await statusesOf(own), own).toEqual([401, 403, 200, 200]);
  }
  expect((await submitter("/tries")).body).toMatchObject([{ prediction_id: tried.prediction_id }]);
  expect((await rival("/tries")).body).toEqual([]);
});

test("a submission's file, its retry and its name belong to whoever uploaded it", async () => {
  expect(await statusesOf(`/blobs/${submission.file_blob}`)).toEqual([401, 403, 200, 200]);
  expect((await rival(`POST /submissions/${submission.id}/retry`)).status).toBe(403);
  expect((await submitter(`POST /submissions/${submission.id}/retry`)).status).toBe(202);
  expect((await rival("/submission-summaries")).body).toEqual([]);
  expect((await submitter("/submission-summaries")).body).toMatchObject([{ name: "Mine" }]);
  expect((await submitter(`/submissions/${submission.id}`)).body.ignored_ids).toEqual(["a-private-id"]);
  expect((await upload(rival, "mine")).status).toBe(409);
  expect((await upload(submitter, "Mine")).status).toBe(202);
});
