import { createHash } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { repositorySplits, scoreSheets } from "../../db/schema";
import { idsFor } from "../../server/release/releases/sealed";
import { getInstance } from "../../server/review/instances/read";
import { type Client, clientOf } from "../support/accounts";
import { temporaryFolder } from "../support/cli";
import { startModel } from "../support/model";
import { nodeBugRepository, patchOf, temporaryFile, toolsSource } from "../support/repositories";
import { resultsTable } from "../support/results";
import { type Server, startServer } from "../support/server";
import { filesIn } from "./downloads-setup";
import { eventually, Installation, LOCAL } from "./installation";
import { member } from "./team";

const [SMALL, LARGE] = ["local__small-7", "local__large-7"];
const small = nodeBugRepository("small");
const large = nodeBugRepository("large", { buggy: { "src/table.js": "export {};\n\n".repeat(600) } });
const fixWith = (expression: string) =>
  patchOf(small.path, `${small.fix}^`, { "src/tools.js": toolsSource(expression) });

const model = await startModel(() => ({ content: { opinion: "incorrect", reason: "It <b>swallows</b> bad JSON." } }));
const app = new Installation({ ...LOCAL, ...model.env });
const { context } = app.open();
let server: Server;
let nobody: Client, owner: Client, rival: Client, ada: Client, bo: Client;

async function upload(
  client: Client,
  name: string,
  patches: Record<string, string>,
  fields: Record<string, string> = {},
) {
  const form = new FormData();
  const rows = Object.entries(patches).map(([instance_id, model_patch]) =>
    JSON.stringify({ instance_id, model_patch, cost_usd: 0.5, messages: [{ role: "user", content: "Fix it" }] }),
  );
  for (const [field, value] of Object.entries({ release: "v1", name, ...fields })) form.set(field, value);
  form.set("file", new File([rows.join("\n")], "predictions.jsonl"));
  const { status, body } = await client("POST /submissions", form);
  if (status !== 202) return { status, ...body };
  await eventually(async () => expect((await client(`/submissions/${body.id}`)).body.state).toBe("graded"));
  return (await client(`/submissions/${body.id}`)).body;
}

const entries = async (query = "", client = nobody, board = "v1") =>
  (await client(`/boards/${board}?${query}`)).body.entries;
const entry = async (name: string, ...more: Parameters<typeof entries>) =>
  (await entries(...more)).find((each) => each.name === name);
/** The large bug is sealed, so all but curators know it by this id. */
const largeId = () => idsFor(context).publicOf(LARGE);
const predictionOf = ({ results }, id = SMALL) => results.find(({ instance_id }) => instance_id === id).prediction_id;

beforeAll(async () => {
  const starting = startServer(app);
  await Promise.all([
    app.verifyAndApprove(small, "--whole-patch", "--component", "tools"),
    app.verifyAndApprove(large, "--whole-patch", "--component", "memory"),
  ]);
  context.db
    .insert(repositorySplits)
    .values([
      { repo: "local/small", split: "train" },
      { repo: "local/large", split: "test" },
    ])
    .run();
  await app.run("release", "v1", "--sealed");
  server = await starting;
  nobody = clientOf(server);
  [owner, rival] = ["owner", "rival"].map((name) => clientOf(server, member(context, "submitter", name).token));
  [ada, bo] = ["ada", "bo"].map((name) => clientOf(server, member(context, "curator", name).token));
});
afterAll(() => Promise.all([server.stop(), model.close()]));

describe("an entry", () => {
  test("is the mean of its runs, in which the same patches count once", async () => {
    await upload(
      ada,
      "steady",
      { [SMALL]: small.rightPatch, [largeId()]: large.rightPatch },
      { model: "m1", configuration: "steps: 50\n" },
    );
    await upload(ada, "Steady", { [SMALL]: small.rightPatch });
    await upload(ada, "steady", { [SMALL]: small.rightPatch }, { training_cutoff: "2099-01" });
    expect(await entry("steady")).toMatchObject({
      ...{ runs: 2, resolved: 1.5, total: 2, pass_at: [0.75, 1], missing: 1, model: "m1" },
      ...{ cost_usd: { mean: 0.5 }, training_cutoff: "2099-01-31", after_cutoff: null },
      located: { file: { rate: 1, total: 2 } },
    });
  });

  test("is another one under another configuration, and a comparison shows how", async () => {
    const other = await upload(ada, "steady", { [SMALL]: small.wrongPatch }, { configuration: "steps: 9\n" });
    expect(other.name).toBe("steady #2");
    const { json } = await app.run("compare", "v1", "steady", "steady #2");
    expect(json).toMatchObject({
      only_a: 2,
      only_b: 0,
      p_value: 0.5,
      test: "sign_flip",
      verdict: "no_detectable_difference",
    });
    expect(json.configuration_diff).toContain("-steps: 50\n+steps: 9");
    expect(await app.run("compare", "v1", "steady", "nobody")).toMatchObject({
      status: 2,
      json: { error: expect.stringContaining('"steady #2"') },
    });
  });

  test("stands as it did when the cache of its results is emptied", async () => {
    const before = await entries();
    expect(context.db.delete(scoreSheets).run().changes).toBe(6);
    expect(await entries()).toEqual(before);
  });

  test("that is private or withdrawn leaves no trace for others, until it is published", async () => {
    const patch = fixWith('JSON.parse(call.arguments || "{}") /* zz-private */');
    const submission = await upload(owner, "hush", { [SMALL]: patch }, { private: "true" });
    const id = predictionOf(submission);
    const { patch_blob, run } = (await owner(`/predictions/${id}`)).body;
    const own = [
      `/submissions/${submission.id}`,
      `/submissions/${submission.id}/report`,
      `/predictions/${id}`,
      `/predictions/${id}/trajectory`,
    ];
    own.push(`/blobs/${patch_blob}`, `/blobs/${run.log_blob}`);
    const lists = [
      "/boards/v1?private=true",
      "/submission-summaries?release=v1",
      `/boards/v1/instances/${SMALL}`,
      "/boards/v1/figures/matrix/file?private=true",
    ];
    const seenBy = async (client: Client) => ({
      own: (await Promise.all(own.map((path) => client(path)))).filter(({ status }) => status === 200).length,
      lists: (await Promise.all(lists.map((path) => client(path)))).filter(({ body }) =>
        JSON.stringify(body).includes("hush"),
      ).length,
    });
    const change = (client: Client, fields: object) => client("PATCH /entry", { name: "hush", ...fields });

    for (const client of [nobody, rival]) expect(await seenBy(client)).toEqual({ own: 0, lists: 0 });
    expect(await seenBy(owner)).toEqual({ own: 6, lists: 3 });
    expect(await entry("hush", "", owner)).toBeUndefined();
    expect((await upload(owner, "hush", { [SMALL]: "" })).visibility).toBe("private");
    expect((await change(rival, { private: false })).status).toBe(404);

    await change(owner, { private: false });
    expect(await seenBy(nobody)).toEqual({ own: 6, lists: 4 });
    expect(await upload(owner, "hush", { [SMALL]: "" }, { private: "true" })).toMatchObject({ status: 409 });
    await change(owner, { withdrawn: true, run: submission.id });
    expect(await entry("hush")).toMatchObject({ runs: 1, resolved: 0, withdrawn_runs: 1 });
    await change(owner, { withdrawn: true });
    expect(await seenBy(nobody)).toEqual({ own: 0, lists: 0 });

    const reused = await upload(rival, "echo", { [SMALL]: patch });
    expect((await nobody(`/predictions/${predictionOf(reused)}`)).body).toMatchObject({
      reused: true,
      reused_from: null,
    });
    expect((await app.run("entry", "hush", "--restore", "--private")).json).toMatchObject({
      private: true,
      uploads: [{ withdrawn: false }, { withdrawn: false }],
    });
  });
});

test("a board is sliced by what the release knows of its instances, each value with its n", async () => {
  const { facets } = (await nobody("/boards/v1?component=memory")).body;
  expect(facets).toMatchObject({
    component: [
      { value: "memory", instances: 1 },
      { value: "tools", instances: 1 },
    ],
    repo_size: [{ value: "500-2k", instances: 1 }],
    patch_size: [{ value: "1-10" }],
    language: [{ value: "javascript" }],
    had_tests: [{ value: "yes" }],
    source_kind: [{ value: "git" }],
  });
  expect(await entry("steady", "repo_size=under-500")).toMatchObject({ rate: 1, total: 1 });
  expect((await app.run("leaderboard", "v1", "--repo-size", "500-2k")).json[0]).toMatchObject({
    name: "steady",
    rate: 0.5,
  });
  expect(await app.run("leaderboard", "v1", "--component", "tool")).toMatchObject({
    status: 2,
    json: { error: expect.stringContaining("can be memory, tools") },
  });
  const found = async (q: string) =>
    (await nobody(`/boards/v1/instances?q=${q}`)).body.instances.map(({ instance_id }) => instance_id);
  expect([await found("unexpected+LARGE"), await found("%25")]).toEqual([[largeId()], []]);
});

describe("a passing patch", () => {
  const waiting = async (client: Client) => (await client("/passing-patches")).body.pairs;
  const vote = (client: Client, id: string, decision: string | null, note?: string) =>
    client(`POST /passing-patches/${id}/votes`, { decision, note });

  test("is pending until most curators decide, blind to its system and to each other", async () => {
    const submission = await upload(ada, "lenient", {
      [SMALL]: fixWith("(() => { try { return JSON.parse(call.arguments); } catch { return {}; } })()"),
    });
    const prediction = `/predictions/${predictionOf(submission)}`;
    const { patch_blob } = (await nobody(prediction)).body;
    const { id } = (await waiting(ada)).find((pair) => patch_blob.startsWith(pair.id.slice(0, 16)));
    const correct = async () => (await entry("lenient")).correct;
    expect(await correct()).toEqual({ rate: 0, confirmed: 0, incorrect: 0, pending: 1, near_copies: 0 });

    const { json: asked } = await app.run("confirm", "ask", id);
    expect(asked.opinion).toMatchObject({ opinion: "incorrect", model: "stand-in-0613" });
    expect(model.requests.at(-1).asked).toMatch(/REAL FIX.*\|\| "\{\}".*CANDIDATE.*catch/s);
    expect(JSON.stringify([asked, await waiting(ada), model.requests.at(-1).body])).not.toMatch(
      /lenient|submission|prediction/,
    );
    expect(await correct()).toMatchObject({ pending: 1 });

    expect((await vote(ada, id, "incorrect")).status).toBe(400);
    await vote(ada, id, "incorrect", "It hides malformed arguments.");
    expect(await correct()).toMatchObject({ rate: 0, incorrect: 1, pending: 0 });
    expect((await nobody(prediction)).body.correctness).toEqual({
      ...{ verdict: "incorrect", gold_overlap: expect.any(Number), pair_id: null },
      votes: [{ decision: "incorrect", note: "It hides malformed arguments.", created_at: expect.any(String) }],
    });
    await vote(bo, id, "correct");
    expect(await correct()).toMatchObject({ incorrect: 0, pending: 1 });
    expect((await app.run("confirm", "show", id)).json.votes).toEqual([]);
    await app.run("confirm", "mark", id, "correct");
    expect(await entry("lenient")).toMatchObject({ rate: 0.5, correct: { rate: 0.5, confirmed: 1, pending: 0 } });
  });

  test("that copies the gold patch is flagged, unless that would tell of a sealed fix", async () => {
    const gold = (id: string) => context.blobs.readText(getInstance(context, id).content.gold_patch_blob);
    const submission = await upload(ada, "copier", { [SMALL]: gold(SMALL), [LARGE]: gold(LARGE) });
    const copies = async (client: Client) => (await entry("copier", "", client)).correct.near_copies;
    expect([await copies(ada), await copies(nobody)]).toEqual([2, 1]);
    const { instances } = (await nobody("/boards/v1/system?system=copier")).body;
    expect(instances).toMatchObject([
      { instance_id: largeId(), cells: [{ near_copy: false }] },
      { cells: [{ near_copy: true }] },
    ]);
    expect((await nobody(`/predictions/${predictionOf(submission, LARGE)}`)).body.correctness.gold_overlap).toBeNull();
  });
});

test("reported results have a board of their own, which is never a release's", async () => {
  const table = temporaryFile("table.csv", resultsTable(3, 40));
  const report = temporaryFile(
    "fourth.json",
    JSON.stringify({ resolved_instances: 2, resolved_ids: ["new-1"], unresolved_ids: ["new-2"] }),
  );
  const { json } = await app.run("import", table, report, temporaryFile("bad.csv", "no header"), "--board", "outside");
  expect(json).toMatchObject({
    imported: 4,
    instances: 42,
    rejected: [{ where: "bad.csv" }],
    warnings: [{ where: "fourth" }, { where: "outside", reason: expect.stringContaining("fourth lacks 40") }],
  });
  expect((await nobody("/boards/outside")).body).toMatchObject({
    kind: "reported",
    total: 42,
    entries: Array(4).fill({ correct: null }),
  });
  const { runs } = (await nobody("/boards/outside/system?system=fourth")).body;
  expect((await nobody(`/blobs/${runs[0].source.blob}`)).status).toBe(200);

  await app.run("import", temporaryFile("again.csv", "system,run,id,resolved\nfourth,1,new-1,1"), "--board", "outside");
  expect(await entry("fourth", "", nobody, "outside")).toMatchObject({ runs: 1 });

  expect(await app.run("import", table, "--board", "V1")).toMatchObject({
    status: 2,
    json: { error: expect.stringContaining("never mix") },
  });
  expect((await ada("POST /releases", { name: "Outside" })).status).toBe(409);
  await app.run("boards", "remove", "outside", "--system", "Fourth");
  expect((await nobody("/boards")).body).toMatchObject([{ name: "v1" }, { name: "outside", instances: 40 }]);
});

test("public pages come rendered, with a preview for a link", async () => {
  const pages = {
    "/leaderboard?component=tools": /Tied for first: .*Resolve rates.*steady.*<svg/s,
    "/leaderboard?release=outside&figure=cost": /as reported.*Not graded here.*Pareto front/s,
    "/leaderboard/system?system=steady": /Resolved 75\.0%.*Where it fails/s,
    "/leaderboard/compare?a=steady&b=lenient": /steady against lenient.*uncorrected/s,
    "/leaderboard/methods": /Holm.*@misc\{live-harness-bench-v1/s,
    "/leaderboard?release=outside": /href="\/leaderboard\/methods\?release=outside">\s*Methods</,
    "/leaderboard/methods?release=outside": /^(?!.*@misc\{live-harness).*@misc\{reported-outside/s,
    "/instances": /Make-up/,
    [`/instances/${SMALL}`]: /Who solved it.*lenient/s,
    "/releases/v1": /1 to train on.*2 instances/s,
  };
  for (const [path, shown] of Object.entries(pages)) {
    const html = (await (await fetch(server.url + path)).text()).replace(/<script.*?<\/script>/gs, "");
    expect(html, path).toMatch(shown);
    expect(html.split("</head>")[0], path).toMatch(
      /og:title.*og:description.*og:image" content="http[^"]+\/preview\.png/s,
    );
    expect(html).not.toContain("hush");
  }
  expect((await fetch(`${server.url}/preview.png`)).headers.get("content-type")).toBe("image/png");
});

test("a static site has no broken link, true checksums, and nothing private or sealed", async () => {
  const out = join(temporaryFolder(), "site");
  const written = (await app.run("site", "v1", "--out", out)).json;
  const files = filesIn(out);
  const pages = Object.keys(files).filter((path) => path.endsWith(".html"));
  const links = pages.flatMap((path) => [...files[path].matchAll(/href="([^"]+)"/g)].map(([, href]) => href));
  expect(links.filter((href) => !(href in files))).toEqual([]);
  expect(links.filter((href) => href.startsWith("evidence/")).length).toBeGreaterThan(8);
  expect(files["index.html"]).toMatch(/steady.*75\.0%.*Pareto/s);
  for (const path of pages) expect(files[path], path).not.toMatch(/hush|<script/);

  for (const [, sum, name] of files["downloads/SHA256SUMS"].matchAll(/(\w+) {2}(.+)/g)) {
    expect(createHash("sha256").update(files[`downloads/${name}`], "latin1").digest("hex")).toBe(sum);
  }
  expect(files["downloads/live-harness-bench-v1-test.jsonl"]).not.toContain("FAIL_TO_PASS");
  const sealedLog = (await ada(`/predictions/${predictionOf((await ada("/submissions/3")).body, LARGE)}`)).body.run
    .log_blob;
  expect(files).not.toHaveProperty([`evidence/${sealedLog}.txt`]);
  expect((await app.run("site", "v1", "--out", out)).json).toEqual(written);
});

test("a new release carries every run and verdict over, until the system uploads to it", async () => {
  await app.run("release", "v2", "--sealed");
  expect(await entry("steady", "", nobody, "v2")).toMatchObject({
    runs: 2,
    resolved: 1.5,
    carried_from: { release: "v1" },
  });
  expect(await entry("lenient", "", nobody, "v2")).toMatchObject({ correct: { confirmed: 1 } });
  expect(await entry("hush", "", nobody, "v2")).toBeUndefined();
  await upload(ada, "steady", { [SMALL]: small.wrongPatch }, { release: "v2" });
  expect(await entry("steady", "", nobody, "v2")).toMatchObject({ runs: 1, resolved: 0, carried_from: null });
});

test("what a system's newest release showed of it is what the next one shows", async () => {
  await upload(ada, "steady", { [SMALL]: small.rightPatch, [LARGE]: "" }, { release: "v1" });
  await upload(ada, "lenient", { [SMALL]: "" }, { release: "v2", split: "train" });
  await app.run("release", "v3", "--sealed");
  expect(await entry("steady", "", nobody, "v3")).toMatchObject({ resolved: 0, carried_from: { release: "v2" } });
  expect(await entry("lenient", "split=train", nobody, "v3")).toMatchObject({ runs: 1, resolved: 0 });
  expect(await entry("lenient", "", nobody, "v3")).toMatchObject({ resolved: 1, carried_from: { release: "v1" } });
});

test("an upload replaces runs whole or not at all, and its model doesn't inherit another's cutoff", async () => {
  const change = (fields: Record<string, string>) => upload(ada, "mover", { [SMALL]: "" }, fields);
  await change({ model: "old", training_cutoff: "2020-01" });
  expect(await change({ split: "train", replace: "true" })).toMatchObject({ status: 409 });
  await change({ model: "old", replace: "true" });
  expect(await entry("mover")).toMatchObject({ training_cutoff: "2020-01-31", withdrawn_runs: 1 });
  await change({ model: "new", replace: "true" });
  expect(await entry("mover")).toMatchObject({ model: "new", training_cutoff: null });
});

test("runs on the two splits make one on the whole release, and a restored one reaches the releases that it missed", async () => {
  const half = (split: string, patches: Record<string, string>, cost_usd: string) =>
    upload(owner, "halves", patches, { release: "v3", split, cost_usd });
  const train = await half("train", { [SMALL]: small.rightPatch }, "1");
  expect(await entry("halves", "", nobody, "v3")).toBeUndefined();
  expect((await nobody("/boards/v3")).body.one_split_only).toContainEqual({ name: "halves", split: "train" });

  const held = await half("test", { [largeId()]: large.rightPatch }, "2");
  const whole = { runs: 1, resolved: 2, total: 2, missing: 0, cost_usd: { mean: 1.5 } };
  expect(await entry("halves", "", nobody, "v3")).toMatchObject(whole);
  expect((await nobody("/boards/v3")).body.one_split_only).toEqual([]);
  expect((await nobody("/boards/v3/system?system=halves")).body.runs).toMatchObject([
    { id: held.id, train_id: train.id },
  ]);

  await app.run("entry", "halves", "--withdraw");
  await app.run("release", "v4", "--sealed");
  expect(await entry("halves", "", nobody, "v4")).toBeUndefined();
  expect((await owner("PATCH /entry", { name: "halves", run: train.id, withdrawn: false })).status).toBe(200);
  await eventually(async () => expect(await entry("halves", "split=train", nobody, "v4")).toBeDefined());
  await app.run("entry", "halves", "--restore");
  expect(await entry("halves", "", nobody, "v4")).toMatchObject({ ...whole, carried_from: { release: "v3" } });
  const carried = "select count(*) from submissions where name = 'halves' and release = 'v4'";
  expect(context.db.$client.prepare(carried).pluck().get()).toBe(2);
});
