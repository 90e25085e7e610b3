import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { DAY_MS } from "../../server/engine/base/time";
import { authoriseBlob } from "../../server/main/system/blobs";
import { cancelJob } from "../../server/platform/jobs/control";
import { listActiveJobs } from "../../server/platform/jobs/read";
import { work } from "../../server/platform/workers/worker";
import { getErratum, withdrawErratum, writeErratum } from "../../server/release/errata/errata";
import { changeSchedule, getInstanceHealth, startCheckIfDue, startChecks } from "../../server/release/health/schedule";
import { getDraft } from "../../server/release/releases/draft";
import { idsFor } from "../../server/release/releases/sealed";
import { temporaryFolder } from "../support/cli";
import { offline } from "../support/registry";
import { nodeBugRepository } from "../support/repositories";
import { dependentBug, SOUND_PARSER, withParserAs } from "../support/rot";
import { eventually, Installation, LOCAL, predictionsFile } from "./installation";

const [ROTTING, STEADY] = ["local__rotting-7", "local__steady-7"];
const bench = new Installation();
const { context } = bench.open();
const visitor = { ...context, caller: { role: null, account_id: null } };
const rightPatches = predictionsFile({ [ROTTING]: dependentBug("rotting").rightPatch });

const checkWith = (parser: string | null) =>
  withParserAs(parser, (env) => bench.with(env).run("health", "check", ROTTING));
const stepsOf = ({ json }) => json.checks[0].steps.map(({ kind, ok }) => `${kind} ${ok ? "ok" : "wrong"}`);
const drafted = () => getDraft(context).members.map(({ instance_id }) => instance_id);
const environments = () => readdirSync(join(bench.data, "environments")).sort();

let sealedOne: string;
let exported: string;
beforeAll(async () => {
  await withParserAs(SOUND_PARSER, (env) => bench.with(env).verifyAndApprove(dependentBug("rotting")));
  await bench.verifyAndApprove(nodeBugRepository("steady"));
  await bench.run("release", "v1");
  await bench.run("evaluate", rightPatches, "--release", "v1", "--name", "half");
  const { text, rows } = await bench.exported("v1");
  exported = text;
  sealedOne = rows.find(({ split }) => split === "test").instance_id;
});

describe("an environment that rots", () => {
  test("a package that its registry has lost yields an erratum with the scores it touches", async () => {
    const before = environments();
    const checked = await checkWith(null);
    expect(checked.status).toBe(0);
    expect(stepsOf(checked)).toEqual(["build wrong", "build wrong"]);
    expect(context.blobs.readText(checked.json.checks[0].steps[0].log_blob)).toContain("404");
    expect(checked.json.errata).toMatchObject([
      { id: 1, state: "open", fault: "does_not_build", instance_id: ROTTING },
    ]);
    expect(checked.json.errata[0].scores).toMatchObject([
      {
        release: "v1",
        name: "half",
        result: "resolved",
        with: { rate: 0.5, total: 2 },
        without: { rate: 0, total: 1 },
      },
    ]);
    expect(environments()).toEqual(before);
  });

  test("the release and its grading are as they were, and the next release leaves the instance out", async () => {
    expect((await bench.exported("v1")).text).toBe(exported);
    expect(drafted()).toEqual([STEADY]);
    expect(getDraft(context).left_out).toMatchObject([{ instance_id: ROTTING, cause: "erratum" }]);
    const noted = predictionsFile({ [ROTTING]: dependentBug("rotting").rightPatch.replace('"{}"', '"{ }"') });
    const graded = await bench
      .with({ ...LOCAL, ...(await offline()) })
      .run("evaluate", noted, "--release", "v1", "--name", "half");
    expect(graded.json.resolved_ids).toEqual([ROTTING]);
  });

  test("one lucky run is no recovery, and one flaky run is no rot", async () => {
    const failsOnSecondRun = `const fs = require("fs"), runs = ${JSON.stringify(join(temporaryFolder(), "runs"))};
      fs.appendFileSync(runs, "x");
      exports.parse = (text) => (fs.readFileSync(runs).length === 2 ? null : JSON.parse(text));`;
    const checked = await checkWith(failsOnSecondRun);
    expect(stepsOf(checked).slice(0, 4)).toEqual(["build ok", "gold ok", "gold wrong", "gold ok"]);
    expect(checked.json).toMatchObject({ checks: [{ state: "flaky" }], errata: [{ id: 1, state: "open" }] });
  });

  test("a recovery is recorded, and the instance may be released again", async () => {
    const before = environments();
    expect((await checkWith(SOUND_PARSER)).json).toMatchObject({ checks: [{ state: "healthy" }], errata: [] });
    expect(getErratum(visitor, 1)).toMatchObject({
      state: "recovered",
      checks: [{ state: "healthy" }, { state: "rotten" }],
    });
    expect(drafted()).toEqual([ROTTING, STEADY]);
    expect(environments()).toEqual(before);
  });

  test.each([
    ["gold_fails", "exports.parse = () => null;", ["gold wrong", "gold wrong", "gold wrong", "empty ok"]],
    ["empty_resolves", 'exports.parse = (t) => JSON.parse(t || "{}");', ["gold ok", ...Array(3).fill("empty wrong")]],
  ])("a dependency that changed is found as %s", async (fault, parser, steps) => {
    const checked = await checkWith(parser);
    expect(stepsOf(checked)).toEqual(["build ok", ...steps]);
    expect(checked.json.errata).toMatchObject([{ fault }]);
    withdrawErratum(context, { id: checked.json.errata[0].id, reason: "The registry was mended." });
  });

  test("a network that is down is not rot", async () => {
    const cutOff = bench.with({ ...LOCAL, ...(await offline()) }).open();
    startChecks(context, { instances: [ROTTING] });
    const newest = (reader = context) => getInstanceHealth(reader, ROTTING).checks[0];
    // Its last attempt, to spare the waits between them.
    context.db.$client.exec("update jobs set attempts = 2 where state = 'queued'");
    const isFinished = () => listActiveJobs(context).length === 0;
    await work(cutOff.context, cutOff.ports, { id: "test", signal: new AbortController().signal, isFinished });
    expect(newest()).toMatchObject({ state: "could_not_run", reason: expect.stringContaining("registry") });
    expect(newest(visitor)).toMatchObject({ state: "could_not_run", job_id: null });
    expect(newest(visitor).reason).not.toContain("127.0.0.1");
    expect(drafted()).toContain(ROTTING);
  });
});

describe("errata", () => {
  test("a curator writes and withdraws one, which a healthy check does not close", async () => {
    const { json } = await bench.run("errata", "add", STEADY, "--reason", "Its statement gives the fix away.");
    expect(json.scores).toMatchObject([
      { name: "half", result: "no_patch", with: { rate: 0.5 }, without: { rate: 1 } },
    ]);
    expect((await bench.run("health", "check", STEADY)).json).toMatchObject({
      checks: [{ state: "healthy" }],
      errata: [{ id: json.id, state: "open" }],
    });
    expect(drafted()).toEqual([ROTTING]);

    const withdraw = () => bench.run("errata", "withdraw", String(json.id), "--reason", "It was misread.");
    expect((await withdraw()).json).toMatchObject({ state: "withdrawn", ending: { reason: "It was misread." } });
    expect((await withdraw()).status).toBe(2);
    expect(getErratum(visitor, json.id)).toMatchObject({ reason: json.reason, written_by: null });
  });

  test("bad requests are refused, and evidence can't be changed", () => {
    expect(() => writeErratum(context, { instance_id: "none", reason: "Why" })).toThrow('No release holds "none"');
    expect(() => writeErratum(context, { instance_id: STEADY, reason: " " })).toThrow("reason: is empty");
    expect(() => startChecks(context, { release: "v1", instances: ["none"] })).toThrow("v1 doesn't hold none");
    for (const table of ["errata", "erratum_endings", "health_checks", "health_steps"]) {
      expect(() => context.db.$client.exec(`delete from ${table}`)).toThrow("append-only");
    }
  });

  test("anyone reads the logs of runs, unless the instance is sealed", () => {
    const stepsFor = (reader) => getInstanceHealth(reader, sealedOne).checks.flatMap(({ steps }) => steps);
    const [build, run] = ["build", "gold"].map((kind) => stepsFor(context).find((step) => step.kind === kind));
    expect(stepsFor(visitor)).toContainEqual(run);
    expect(stepsFor(visitor)).not.toContainEqual(build);
    authoriseBlob(visitor, run.log_blob);
    expect(() => authoriseBlob(visitor, build.log_blob)).toThrow("Sign in");

    const { id } = writeErratum(context, { instance_id: sealedOne, reason: "It is called with no arguments twice." });
    context.db.$client.exec(`drop trigger releases_no_update; update releases set sealed = 1;
      insert into change_marks (topic, key) values ('release', '')`);
    const shown = JSON.stringify([
      getInstanceHealth(visitor, idsFor(visitor).shown(sealedOne)),
      getErratum(visitor, id),
    ]);
    expect(shown).not.toMatch(/no arguments twice|tools\.test\.js|"log_blob":"/);
    expect(shown).not.toContain(sealedOne);
    expect(() => authoriseBlob(visitor, run.log_blob)).toThrow("Sign in");
  });
});

describe("the schedule", () => {
  const queuedAfter = (days: number) => {
    startCheckIfDue(context, Date.now() + days * DAY_MS);
    return listActiveJobs(context);
  };

  test("starts one check at a time, when it is due, unless it is off", () => {
    expect(queuedAfter(6)).toEqual([]);
    expect(queuedAfter(8)).toMatchObject([{ kind: "check_health", title: ROTTING }]);
    const [job, ...others] = queuedAfter(8);
    expect(others).toEqual([]);
    cancelJob(context, job.id);
    expect(changeSchedule(context, { every_days: 0 }).next_at).toBeNull();
    expect(queuedAfter(400)).toEqual([]);
  });

  test("the standing worker keeps to it", async () => {
    const answers = () => getInstanceHealth(context, STEADY).checks.filter(({ state }) => state === "healthy").length;
    const before = answers();
    expect((await bench.run("health", "schedule", "0.00001")).json.every_days).toBe(0.00001);
    const worker = bench.start("worker");
    await eventually(() => expect(answers()).toBeGreaterThan(before));
    worker.child.kill();
    await worker.ended;
  });
});
