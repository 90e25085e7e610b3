import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MEGABYTE } from "../../server/engine/base/limits";
import { DEFAULT_TOOLCHAINS } from "../../server/engine/languages/list";
import { temporaryFolder } from "../support/cli";
import { letRest, specOf, taskWith } from "../support/environments";
import { Installation, LOCAL } from "./installation";

async function setUp() {
  const installation = new Installation();
  const { sandboxes, housekeeping } = installation.open().ports;
  const sandbox = await sandboxes.pick(DEFAULT_TOOLCHAINS.node, false);
  const build = (commit: string) =>
    sandbox.build(specOf([`head -c ${MEGABYTE} /dev/urandom >big`], commit), taskWith());
  const kept = () => readdirSync(join(installation.data, "environments"));
  return { installation, housekeeping, sandbox, build, kept };
}

test("the least recently used environments go until the rest fit, and are built again when needed", async () => {
  const { installation, housekeeping, build, kept } = await setUp();
  const [first, second, third] = [await build("first"), await build("second"), await build("third")];
  await build("first");
  letRest(installation.data);
  const dryRun = await housekeeping.collectImages(1.5 * MEGABYTE, { dryRun: true });
  expect(dryRun.removed).toEqual([second.name, third.name]);
  expect(kept()).toHaveLength(3);

  const { json } = await installation.with({ ...LOCAL, BUGSMITH_DISK_BUDGET_GB: String(1.5 / 1024) }).run("collect");
  expect(json.environments).toMatchObject({ count: 2, bytes: dryRun.freedBytes, kept_bytes: dryRun.keptBytes });
  expect(Math.round(dryRun.freedBytes / MEGABYTE)).toBe(2);
  expect(kept()).toEqual([first.name]);
  expect(await build("second")).toMatchObject({ name: second.name, reused: false });
});

test("an environment stays during a run, however long, and between a job's runs", async () => {
  const { installation, housekeeping, sandbox, build, kept } = await setUp();
  const environment = await build("busy");
  const gate = join(temporaryFolder(), "gate");
  const request = { script: `echo started; until [ -e ${gate} ]; do sleep 0.05; done`, files: {}, timeoutSeconds: 60 };
  let running: Promise<unknown> | undefined;
  await new Promise((log) => {
    running = sandbox.run(environment, request, taskWith({ log }));
  });
  letRest(installation.data);
  expect((await housekeeping.collectImages(0)).removed).toEqual([]);

  writeFileSync(gate, "");
  await running;
  expect((await housekeeping.collectImages(0)).removed).toEqual([]);
  letRest(installation.data);
  expect(await housekeeping.collectImages(0)).toMatchObject({ removed: [environment.name], keptBytes: 0 });
  expect(kept()).toEqual([]);
});
