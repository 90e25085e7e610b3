import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { describe, expect, test } from "vitest";
import { retryJob } from "../../server/platform/jobs/control";
import { listJobs } from "../../server/platform/jobs/read";
import { Installation, LOCAL, reproduceArguments } from "../integration/installation";
import { ENGINE, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { closedPort, offline } from "../support/registry";
import { nodeBugRepository } from "../support/repositories";

const bug = nodeBugRepository("harness");

const imagesAt = (port: number) => ({
  ...WITH_ENGINE,
  BUGSMITH_SANDBOX: undefined,
  BUGSMITH_NODE_IMAGE: `127.0.0.1:${port}/node:20`,
  BUGSMITH_PYTHON_IMAGE: `127.0.0.1:${port}/python:3.11`,
});

test.concurrent("offline and with no engine, each starter bug says why it could not run, and can be retried", async () => {
  const installation = new Installation(await offline());
  const { status, json, stderr } = await installation.run("starter");
  expect(stderr).toContain("The starter set runs locally, and its Dockerfiles are not built.");
  expect(json).toEqual(
    Array(8).fill(
      expect.objectContaining({
        instance_id: expect.stringMatching(/^[\w-]+__[\w-]+-\d+-npm$/),
        state: "error",
        cause: "network",
        reason: expect.stringMatching(/^The npm registry could not be reached for .*ECONNREFUSED/),
        FAIL_TO_PASS: [],
      }),
    ),
  );
  expect(status).toBe(1);
  expect((await installation.run("list", "instances")).json).toEqual([]);

  const { context } = installation.open();
  for (const job of listJobs(context)) retryJob(context, job.id);
  expect((await installation.run("list", "candidates")).json).toEqual(
    Array(8).fill(expect.objectContaining({ url: expect.any(String), state: "queued", verdict: null })),
  );
});

describe.concurrent("an engine that can't get its base image", () => {
  test("still counts, so nothing waits for an opt-in", async (context) => {
    skipIfMissing(context, missingEngine("node"));
    const { status, json } = await new Installation(imagesAt(await closedPort())).reproduce(bug);
    expect(json).toMatchObject({ state: "error", cause: "engine_down" });
    expect(json.reason).toContain(`${ENGINE} answers, but can't get the base image 127.0.0.1:`);
    expect(status).toBe(1);
  });

  test.for([
    { command: "reproduce", args: reproduceArguments(bug), status: 1 },
    { command: "starter", args: ["starter"], status: 1 },
    { command: "doctor", args: ["doctor"], status: 1 },
    { command: "worker", args: ["worker"], status: 0 },
  ])("stops pulling when $command is stopped", async ({ args, status }, context) => {
    skipIfMissing(context, missingEngine("node"));
    const silent = createServer((socket) => socket.resume().on("error", () => {})).listen(0, "127.0.0.1");
    await once(silent, "listening");
    context.onTestFinished(() => void silent.close());
    const { port } = silent.address() as AddressInfo;
    const { child, ended } = new Installation({ ...imagesAt(port), ...(await offline()) }).start(...args);

    await once(silent, "connection");
    child.kill("SIGTERM");
    const result = await ended;
    expect(result.status).toBe(status);
    expect(result.stdout).not.toContain("can't get the base image");
    expect(execFileSync("ps", ["-A", "-ww", "-o", "args"], { encoding: "utf8" })).not.toContain(`127.0.0.1:${port}/`);
  });
});

describe.concurrent("doctor", () => {
  const checkNamed = (report: { checks: { name: string }[] }, name: string) =>
    report.checks.find((check) => check.name === name);

  test("passes with no engine and no network, and says what is missing and how to get it", async () => {
    const { status, json } = await new Installation(await offline()).run("doctor");
    expect(checkNamed(json, "git")).toMatchObject({ ok: true, fix: null });
    expect(checkNamed(json, "npm registry")).toMatchObject({
      ok: false,
      detail: expect.stringContaining("ECONNREFUSED"),
    });
    expect(checkNamed(json, "Sandbox for node")).toMatchObject({
      ok: false,
      required: false,
      fix: expect.stringContaining("Until then only the starter set runs, locally."),
    });
    expect(status).toBe(0);
  });

  test("fails when the chosen engine is down", async () => {
    const { status, json } = await new Installation({ BUGSMITH_SANDBOX: "podman", ...(await offline()) }).run("doctor");
    expect(checkNamed(json, "Sandbox for node")).toMatchObject({ ok: false, required: true });
    expect(status).toBe(1);
  });

  test("fails and names git when it is not installed", async () => {
    const { status, json } = await new Installation({ ...LOCAL, PATH: "/nonexistent" }).run("doctor");
    expect(checkNamed(json, "git")).toMatchObject({ ok: false, detail: "git is not installed, or is not on PATH." });
    expect(status).toBe(1);
  });

  test("finds an engine by itself", async (context) => {
    skipIfMissing(context, missingEngine("node") ?? missingEngine("python"));
    const env = { ...WITH_ENGINE, BUGSMITH_SANDBOX: undefined, ...(await offline()) };
    expect(checkNamed((await new Installation(env).run("doctor")).json, "Sandbox for node")).toMatchObject({
      ok: true,
      detail: `${ENGINE} answers, and has ${WITH_ENGINE.BUGSMITH_NODE_IMAGE}.`,
    });
  });
});
