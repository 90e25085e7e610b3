import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { getLeaderboard } from "../../server/grade/boards/leaderboard";
import { listPairs, voteOnPair } from "../../server/grade/confirm/pairs";
import { listJobs } from "../../server/platform/jobs/read";
import { getDraft } from "../../server/release/releases/draft";
import { getOutlook } from "../../server/release/releases/outlook";
import { getChecklist } from "../../server/review/checklist/read";
import { getFairness } from "../../server/review/fairness/read";
import { getInstance } from "../../server/review/instances/read";
import { getQueue } from "../../server/review/reviews/queue";
import { temporaryFolder } from "../support/cli";
import { startModel } from "../support/model";
import { nodeBugRepository, temporaryFile } from "../support/repositories";
import {
  AT_THE_LIMIT,
  FIXED_BODY,
  idOf,
  limitSource,
  limitTests,
  STATEMENT,
  STOPS,
  unfairBug,
} from "../support/unfair-bug";
import { eventually, Installation, LOCAL, predictionsFile } from "./installation";

const approve = (app: Installation, id: string) => app.run("review", id, "approve", "--reported-failure", "yes");

test("finds the weak and the strict test, keeps the unfair one from release, and settles it with no run", async () => {
  const bug = unfairBug("limit");
  const app = new Installation();
  await app.verifyAndApprove(bug);
  const { json: probed } = await app.run("probe", bug.id);
  expect(probed).toMatchObject({
    FAIL_TO_PASS: [idOf("says why"), idOf("stops")],
    weak: [{ path: "src/loop.js", line: 2, change: "In `turn >= limit`, `>=` becomes `>`." }],
    strict: [{ test: idOf("says why"), needs: "no turns" }],
    figures: { damaged: 4, weak: 1, unfair: 1, complete: true },
  });
  for (const refused of [await app.run("release", "v1"), await approve(app, bug.id)]) {
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('need "no turns"') });
  }

  const { context } = app.open();
  expect(getOutlook(context).awaiting_release).toBe(0);
  const original = getInstance(context, bug.id);
  await app.run("edit", bug.id, "--patch", temporaryFile("gold.patch", bug.patchWith(`${FIXED_BODY} // Done.`)));
  expect((await approve(app, bug.id)).stderr).toContain("An earlier version");
  await app.run("redo", original.candidate_id, "--restore", original.version);
  const { runs } = getInstance(context, bug.id).verification;
  const { json: settled } = await app.run("probe", bug.id, "--settle", "leave-out");
  expect(settled).toMatchObject({ FAIL_TO_PASS: [idOf("stops")], strict: [] });
  expect(getInstance(context, bug.id)).toMatchObject({
    state: "verified",
    lacks: ["hardening"],
    verification: { runs },
  });
  expect(listJobs(context).filter(({ kind }) => kind === "probe")).toHaveLength(1);

  await approve(app, bug.id);
  await app.run("release", "v1");
  const { rows } = await app.exported("v1");
  expect(rows[0].FAIL_TO_PASS).toHaveLength(1);
  expect(JSON.parse(rows[0].fairness)).toMatchObject({ damaged: 4, weak: 1, unfair: 0, hardened: false });
  const folder = join(temporaryFolder(), "dataset");
  await app.run("export", "v1", "--format", "parquet", "--out", folder);
  expect(readFileSync(join(folder, "README.md"), "utf8")).toContain(
    `| ${bug.id} | 3 of 4 | 1 | 0 of 0 | 0 of 0 | No |`,
  );

  // Both findings hold in grading itself.
  const patches = { weak: probed.weak[0].patch, reworded: bug.patchWith(FIXED_BODY.replace(/".*"/, '"Stop"')) };
  for (const [name, patch] of Object.entries(patches)) {
    const { json } = await app.run("evaluate", predictionsFile({ [bug.id]: patch }), "--release", "v1", "--name", name);
    expect(json.resolved_ids).toEqual([bug.id]);
  }

  const pair = listPairs(context).pairs.find(({ id }) => id.startsWith(context.blobs.put(patches.weak).slice(0, 16)));
  voteOnPair(context, { id: pair.id, decision: "incorrect", note: "It lets the limit itself through." });
  expect((await app.run("probe", bug.id)).json.figures).toMatchObject({ wrong: 1, wrong_passed: 1 });
  expect(getDraft(context).unready).toEqual([{ instance_id: bug.id, lacks: ["hardening"] }]);

  await app.run("edit", bug.id, "--test", `test/edge.test.js=${temporaryFile("edge.js", limitTests(AT_THE_LIMIT))}`);
  expect((await app.run("probe", bug.id)).json.figures).toMatchObject({ weak: 0, wrong: 1, wrong_passed: 0 });
  voteOnPair(context, { id: pair.id, decision: null });
  expect(getFairness(context, bug.id).known).toEqual([]);
  expect(getLeaderboard(context, { name: "v1", hardened: "yes" }).total).toBe(0);
});

test("a name that every test needs can only go into the statement, and a variant that the suite catches is not weak", async () => {
  const usesName = 'test("tells", () => assert.deepEqual(loop.describe(5, 5), { isSpent: true }));';
  const describing = (result: string) =>
    `${limitSource("  return true;")}export function describe(turn, limit) {\n  return ${result};\n}\n`;
  const bug = unfairBug("named", {
    buggy: {
      "src/loop.js": describing("{}"),
      "test/other.test.js": limitTests('test("early", () => assert.ok(!Object.values(loop.describe(1, 5))[0]));'),
    },
    fixed: {
      "src/loop.js": describing("{ isSpent: turn >= limit ? true : false }"),
      "test/loop.test.js": limitTests(usesName),
    },
  });
  const app = new Installation();
  await app.reproduce(bug);
  const { json } = await app.run("probe", bug.id);
  expect(json).toMatchObject({ weak: [], strict: [{ test: idOf("tells"), needs: "isSpent", kind: "key" }] });
  const { context } = app.open();
  expect(getFairness(context, bug.id).probe.variants.filter(({ suite }) => suite?.failed.length)).toHaveLength(2);

  expect(await app.run("probe", bug.id, "--settle", "leave-out")).toMatchObject({ status: 2 });
  expect((await app.run("probe", bug.id, "--settle", "interface")).json.strict).toEqual([]);
  const { content, lacks, verification } = getInstance(context, bug.id);
  expect(content.statement).toMatch(/## Interface[\s\S]*`isSpent`/);
  expect([lacks, verification.PASS_TO_PASS]).toEqual([[], [idOf("early", "other")]]);
  const { checks } = await getChecklist(context, bug.id);
  expect(checks.filter(({ id }) => ["leak", "strict", "weak"].includes(id)).map(({ state }) => state)).toEqual(
    Array(3).fill("passed"),
  );
});

test("a worker probes by itself within its limit of time, `probe` goes on from there, and the queue puts the ready first", async () => {
  const bug = unfairBug("timed");
  const app = new Installation({ ...LOCAL, BUGSMITH_PROBE: "auto", BUGSMITH_PROBE_SECONDS: "1" });
  const slow = "await new Promise((resolve) => setTimeout(resolve, 1000));\n";
  await app.reproduce(bug, "--test", temporaryFile("slow.test.js", slow + limitTests(STOPS)));
  await app.reproduce(nodeBugRepository("plain"));
  const { context } = app.open();
  expect(getFairness(context, bug.id)).toMatchObject({ probe: null, jobs: [{ kind: "probe", state: "queued" }] });
  const worker = app.start("worker");
  await eventually(() => expect(listJobs(context).filter(({ state }) => state !== "done")).toEqual([]));
  worker.child.kill();
  const first = getFairness(context, bug.id);
  expect(first.figures).toMatchObject({ complete: false, damaged: 0 });

  const { json } = await app.with(LOCAL).run("probe", "--all");
  expect(json[0]).toMatchObject({
    weak: [{ change: expect.stringContaining("`>=` becomes `>`") }],
    figures: { complete: true },
  });
  expect(getFairness(context, bug.id).probe.gold).toEqual(first.probe.gold);
  const [group] = getQueue(context, { show: "all", q: "", limit: 10, offset: 0 }).groups;
  expect(group.instances.map(({ instance_id, lacks }) => [instance_id, lacks])).toEqual([
    ["local__plain-7", []],
    [bug.id, ["hardening"]],
  ]);
});

test("the model restates until its draft gives nothing away, and without one there is a skeleton", async () => {
  const bug = unfairBug("restated");
  const app = new Installation();
  await app.reproduce(bug);
  await app.run("probe", bug.id);
  const { context } = app.open();
  const before = getInstance(context, bug.id);
  const { json: bare } = await app.run("restate", bug.id);
  expect(bare).toMatchObject({
    version: before.version,
    skeleton: expect.stringContaining("Missing expected exception"),
  });
  expect(await app.run("harden", bug.id)).toMatchObject({ status: 1, stderr: expect.stringContaining("No model") });

  const leak = "Compare the turn with the limit first.";
  const model = await startModel(({ asked }) => {
    if (asked.includes("===== ISSUE")) return { status: 400 };
    if (asked.includes("EARLIER DRAFT")) {
      return {
        content: {
          title: "Runs never end",
          statement: asked.includes("Its faults") ? STATEMENT : `${STATEMENT} ${leak}`,
        },
      };
    }
    return {
      content: { gives_away: asked.includes(leak) ? [{ quotation: leak, reason: "It is the cure." }] : [], untold: [] },
    };
  });
  onTestFinished(model.close);
  const { json } = await app.with({ ...LOCAL, ...model.env }).run("restate", bug.id);
  expect(json).toMatchObject({ state: "verified", parent: before.version, parts: ["statement"], spent: { calls: 4 } });
  const { content, verification, other_versions } = getInstance(context, bug.id);
  expect(content).toMatchObject({
    title: "Runs never end",
    restated: true,
    statement: expect.stringMatching(/Interface[\s\S]*no turns/),
  });
  expect(content.statement).not.toContain(leak);
  expect([verification.runs, other_versions[0].version]).toEqual([before.verification.runs, before.version]);
  expect((await getChecklist(context, bug.id)).checks.map(({ id }) => id)).toContain("model_statement");

  // Any statement is read, whoever wrote it.
  const watching = app.with({ ...LOCAL, ...model.env, BUGSMITH_PROBE: "auto" });
  await watching.run("edit", bug.id, "--statement", temporaryFile("statement.md", `${content.statement}\n\n${leak}`));
  watching.start("worker");
  await eventually(() => expect(getInstance(context, bug.id).lacks).toContain("rewording"));
  expect(getFairness(context, bug.id).reading.gives_away).toMatchObject([{ quotation: leak }]);
});
