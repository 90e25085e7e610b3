import { randomUUID } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { healthChecks } from "../../db/schema";
import { DEFAULT_TOOLCHAINS } from "../../server/engine/languages/list";
import type { EnvironmentSpec } from "../../server/engine/ports/sandbox";
import { KEPT_IMAGES } from "../../server/engine/sandbox/engine";
import { WORKER_ANSWERS } from "../../server/main/stages";
import { diagnoseMachine } from "../../server/main/system/doctor";
import { keepWithinBudget } from "../../server/platform/workers/worker";
import { Installation, predictionsFile } from "../integration/installation";
import { temporaryFolder, type Variables } from "../support/cli";
import { askEngine, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { wrappedEngine } from "../support/engine-wrapper";
import { letRest, specOf, taskWith } from "../support/environments";
import { nodeBugRepository } from "../support/repositories";

const missing = missingEngine("node");
beforeEach((context) => skipIfMissing(context, missing));
afterEach(() => vi.useRealTimers());

const FAILS = 'echo "Error: database is locked" >&2; exit 125';
const NO_PULL = { "pull *": 'echo "Error: toomanyrequests" >&2; exit 125' };
const pickWithOptIn = (installation: Installation) =>
  installation.open().ports.sandboxes.pick(DEFAULT_TOOLCHAINS.node, true);
const unchosen = (settings: Variables) => new Installation({ ...settings, BUGSMITH_SANDBOX: undefined });

describe("nothing runs unisolated, even with the opt-in, where an engine", () => {
  test("can't pull the base image", async () => {
    const installation = unchosen({ ...wrappedEngine(NO_PULL), BUGSMITH_NODE_IMAGE: "localhost/absent:1" });
    const { context, ports } = installation.open();
    expect((await diagnoseMachine(context.config, ports, true)).checks).toContainEqual(
      expect.objectContaining({ name: "Sandbox for node", ok: false, required: true }),
    );
    const picking = pickWithOptIn(installation);
    await expect(picking).rejects.toMatchObject({ why: "engine_down" });
    await expect(picking).rejects.toThrow("toomanyrequests");
  });

  test("can't inspect it", async () => {
    const picking = pickWithOptIn(unchosen(wrappedEngine({ "image inspect *": FAILS, ...NO_PULL })));
    await expect(picking).rejects.toMatchObject({ why: "engine_down" });
    await expect(picking).rejects.toThrow("database is locked");
  });

  test("has stopped since it verified the instance", async () => {
    const verified = { sandbox: "podman", environment: `${KEPT_IMAGES}:${"0".repeat(32)}`, built_on: "node" } as const;
    const picking = unchosen({}).open().ports.sandboxes.pick(DEFAULT_TOOLCHAINS.node, true, undefined, verified);
    await expect(picking).rejects.toMatchObject({ why: "engine_down" });
  });

  test("is slow to answer at all", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const hurry = setInterval(() => vi.advanceTimersByTime(30_000), 500);
    const picking = pickWithOptIn(unchosen(wrappedEngine({ "*": "sleep 600" })));
    await expect(picking.finally(() => clearInterval(hurry))).rejects.toMatchObject({ why: "engine_down" });
  });
});

describe("an image that is built", () => {
  const stamped = () => specOf(["od -An -N8 -tx8 /dev/urandom >/testbed/stamp"]);
  const NO_CACHE = { "build *": 'shift; real build --no-cache "$@"' };
  async function stampIn(installation: Installation, spec: EnvironmentSpec) {
    const sandbox = await pickWithOptIn(installation);
    const environment = await sandbox.build(spec, taskWith());
    return (await sandbox.run(environment, { script: "cat stamp", files: {}, timeoutSeconds: 60 }, taskWith())).log;
  }

  test("is not replaced after a failed listing, a lost log, or another data folder's build", async () => {
    const [ours, spec] = [new Installation(wrappedEngine(NO_CACHE)), stamped()];
    const stamp = await stampIn(ours, spec);
    const unlisted = stampIn(ours.with(wrappedEngine({ ...NO_CACHE, "image ls *": FAILS })), spec);
    await expect(unlisted).rejects.toMatchObject({ why: "engine_down" });

    rmSync(join(ours.data, "environments"), { recursive: true });
    expect(await stampIn(ours, spec)).toBe(stamp);
    expect(await stampIn(new Installation(ours.env), spec)).not.toBe(stamp);
    expect(await stampIn(ours, spec)).toBe(stamp);
  });

  test.for([
    "retrieving label for image",
    "checking if image 2ef756d1dd61 is dangling: reading image 2ef756d1dd61: image not known",
    "reading image 2ef756d1dd61: locating image with ID 2ef756d1dd61: image not known",
  ])("outlasts a removal that confuses the engine's cache, and its listing with '%s'", async (complaint) => {
    const marks = temporaryFolder();
    const failsOnce = (name: string, error: string) =>
      `mkdir ${marks}/${name} 2>/dev/null && { echo "Error: ${error}" >&2; exit 125; }; real "$@"`;
    const engine = wrappedEngine({
      "image ls *": failsOnce("listing", complaint),
      "build *": failsOnce("build", "checking if cached image exists"),
    });
    const [ours, spec] = [new Installation(engine), stamped()];
    const stamp = await stampIn(ours, spec);
    expect(await stampIn(ours, spec)).toBe(stamp);
    expect(readdirSync(marks).sort()).toEqual(["build", "listing"]);
  });

  test("is collected, though a long run of other removals confuses the listing", async () => {
    const marks = temporaryFolder();
    const failsAtFirst = `[ $(ls ${marks} | wc -l) -lt 8 ] && { mktemp -p ${marks} >/dev/null; echo "Error: retrieving label for image" >&2; exit 125; }; real "$@"`;
    const installation = new Installation(wrappedEngine({ "image ls --all *": failsAtFirst }));
    const { name } = await (await pickWithOptIn(installation)).build(stamped(), taskWith());
    letRest(installation.data);
    expect(await installation.open().ports.housekeeping.collectImages(0)).toMatchObject({
      removed: [name],
      failed: [],
    });
  });

  test("by two jobs at once is one image", async () => {
    const [installation, spec] = [new Installation(wrappedEngine(NO_CACHE)), stamped()];
    const sandbox = await pickWithOptIn(installation);
    const both = await Promise.all([sandbox.build(spec, taskWith()), sandbox.build(spec, taskWith())]);
    expect(both.map(({ reused }) => reused).sort()).toEqual([false, true]);
  });
});

describe("a released instance's image", () => {
  const base = `localhost/bugsmith-test-base:${randomUUID()}`;
  const settings = { ...WITH_ENGINE, BUGSMITH_NODE_IMAGE: base, BUGSMITH_DISK_BUDGET_GB: "0" };
  const bug = nodeBugRepository(`kept-${randomUUID().slice(0, 8)}`);
  const installation = new Installation(settings);
  const pointBaseAt = (image?: string) => askEngine("tag", image ?? "", base);
  let instance = "";

  beforeAll(async () => {
    if (missing) return;
    pointBaseAt(WITH_ENGINE.BUGSMITH_NODE_IMAGE);
    await installation.verifyAndApprove(bug);
    await installation.run("release", "v1");
    instance = (await installation.run("list", "instances")).json[0].instance_id;
  });
  afterAll(() => void askEngine("rmi", base));

  async function collected() {
    letRest(installation.data);
    return (await installation.run("collect")).json.environments;
  }

  test("grades after the base image's tag has moved, and after it has gone", async () => {
    const unable = installation.with(wrappedEngine({ "build *": FAILS, ...NO_PULL }, settings));
    async function resolvedBy(name: string) {
      const file = predictionsFile({ [instance]: bug.rightPatch.replace("=== ", `/* ${name} */ === `) });
      return (await unable.run("evaluate", file, "--release", "v1", "--name", name)).json.resolved_ids;
    }
    pointBaseAt(WITH_ENGINE.BUGSMITH_PYTHON_IMAGE);
    expect(await resolvedBy("moved")).toEqual([instance]);
    askEngine("rmi", base);
    expect(await resolvedBy("gone")).toEqual([instance]);
  });

  test("is kept by a worker on another machine, which collects nothing until its server answers", async () => {
    const { context, ports } = installation.open();
    async function keepAfterAsking(answer: () => Promise<string[]>) {
      const stop = new AbortController();
      const ask = () => {
        stop.abort();
        return answer();
      };
      letRest(installation.data);
      await keepWithinBudget(ports.housekeeping, 0, ask, context.log, stop.signal);
    }
    await keepAfterAsking(() => Promise.reject(new Error("The server is down.")));
    await keepAfterAsking(async () => WORKER_ANSWERS.irreplaceable(context, {}));
    expect((await collected()).irreplaceable.count).toBe(1);
  });

  test("is kept over the budget until a health check has built it again", async () => {
    const kept = { count: 0, irreplaceable: { count: 1, bytes: expect.any(Number) } };
    expect(await collected()).toMatchObject(kept);

    pointBaseAt(WITH_ENGINE.BUGSMITH_NODE_IMAGE);
    await installation.run("health", "check");
    expect((await installation.run("collect", "--dry-run")).json.environments.irreplaceable.count).toBe(0);

    const rot = { verification_id: 1, job_id: 1, verdict: "rotten", fault: "does_not_build" } as const;
    installation.open().context.db.insert(healthChecks).values(rot).run();
    expect(await collected()).toMatchObject(kept);
  });
});
