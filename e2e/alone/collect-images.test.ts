import { randomUUID } from "node:crypto";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { MEGABYTE } from "../../server/engine/base/limits";
import { DEFAULT_TOOLCHAINS } from "../../server/engine/languages/list";
import type { EnvironmentSpec } from "../../server/engine/ports/sandbox";
import { Installation } from "../integration/installation";
import { askEngine, ENGINE, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { letRest, specOf, taskWith } from "../support/environments";

beforeEach((context) => skipIfMissing(context, missingEngine("node")));

const exists = (image: string) => askEngine("image", "inspect", image).ok;
const filling = (size: number) => `head -c ${size * MEGABYTE} /dev/urandom >/${randomUUID()}`;
const inMegabytes = (bytes: number) => Math.round(bytes / MEGABYTE);
const layersIn = (log: string) => Array.from(log.matchAll(/^--> ([0-9a-f]{11,})$/gm), ([, id]) => id);

async function dataFolder() {
  const installation = new Installation(WITH_ENGINE);
  const { sandboxes, housekeeping } = installation.open().ports;
  const sandbox = await sandboxes.pick(DEFAULT_TOOLCHAINS.node, false);
  const collect = (budgetMb: number) => {
    letRest(installation.data);
    return housekeeping.collectImages(budgetMb * MEGABYTE);
  };
  onTestFinished(async () => void (await collect(0)));
  return { sandbox, collect, build: (spec: EnvironmentSpec, task = taskWith()) => sandbox.build(spec, task) };
}

test("the oldest image goes first, a shared layer goes with its last holder, and the base image stays", async () => {
  const { build, collect } = await dataFolder();
  const shared = filling(8);
  const spec = specOf([shared, filling(2)]);
  const [older, newer] = [await build(spec), await build(specOf([shared, filling(4)]))];

  if (ENGINE === "podman") expect(inMegabytes((await collect(100)).keptBytes)).toBe(14);
  const first = await collect(13);
  expect(first).toMatchObject({ removed: [older.name], failed: [] });
  expect(inMegabytes(first.keptBytes)).toBe(12);
  expect([older.name, newer.name].map(exists)).toEqual([false, true]);

  expect(await collect(0)).toMatchObject({ removed: [newer.name], keptBytes: 0 });
  expect([newer.name, ...layersIn(older.log + newer.log)].filter(exists)).toEqual([]);
  expect(exists(WITH_ENGINE.BUGSMITH_NODE_IMAGE as string)).toBe(true);
  expect(await build(spec)).toMatchObject({ name: older.name, reused: false });
});

test.runIf(ENGINE === "podman")("what an earlier stage or a failed build left is counted, and collected", async () => {
  const { build, collect } = await dataFolder();
  let log = "";
  const task = taskWith({
    log(text) {
      log += text;
    },
  });
  const staged = specOf([filling(4)]);
  await build(
    { ...staged, dockerfile: `${staged.dockerfile}FROM $BASE_IMAGE\nCOPY --from=0 /testbed /${randomUUID()}\n` },
    task,
  );
  await expect(build(specOf([filling(2), "false"]), task)).rejects.toMatchObject({ why: "build_failed" });
  expect(layersIn(log).filter(exists)).toHaveLength(3);

  expect(inMegabytes((await collect(0)).freedBytes)).toBe(6);
  expect(layersIn(log).filter(exists)).toEqual([]);
});

test("an image stays while another data folder has it, or an agent works in it", async () => {
  const [ours, theirs] = [await dataFolder(), await dataFolder()];
  const spec = specOf([filling(1)]);
  const [onlyTheirs, both] = [await theirs.build(specOf([filling(1)])), await theirs.build(spec)];
  await ours.build(spec);
  expect((await ours.collect(0)).removed).toEqual([both.name]);
  expect([onlyTheirs.name, both.name].map(exists)).toEqual([true, true]);

  const dockerfile = `${spec.dockerfile}RUN git init -q /testbed && git -C /testbed -c user.name=a -c user.email=a@b commit -qm a --allow-empty\n`;
  const workplace = await theirs.build({ ...spec, dockerfile });
  const shell = await theirs.sandbox.openShell?.(workplace, 120);
  expect(await theirs.collect(0)).toMatchObject({ removed: [onlyTheirs.name, both.name], failed: [] });
  expect([both.name, workplace.name].map(exists)).toEqual([false, true]);
  await shell?.close();
});

test("a build that is cancelled leaves no container that would keep its layers", async () => {
  const { build, collect } = await dataFolder();
  const controller = new AbortController();
  let printed = "";
  const log = (text: string) => {
    printed += text;
    if (/waiting/.test(printed)) controller.abort();
  };
  const building = build(
    specOf([filling(1), 'echo "wait""ing"; sleep 600']),
    taskWith({ signal: controller.signal, log }),
  );
  await expect(building).rejects.toMatchObject({ name: "AbortError" });
  if (ENGINE === "podman") expect(layersIn(printed)).toHaveLength(1);
  await collect(0);
  expect(layersIn(printed).filter(exists)).toEqual([]);
});
