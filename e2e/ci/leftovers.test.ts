import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { BUNDLE_OPTIONS } from "../../scripts/steps.js";
import { withTemporaryFolder } from "../../server/engine/host/temporary-folder";
import { eventually, Installation, LOCAL } from "../integration/installation";
import { NO_ENGINE, PACKAGE_ROOT, temporaryFolder, type Variables } from "../support/cli";
import { askEngine, ENGINE, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";

const bundle = temporaryFolder();
beforeAll(async () => {
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(bundle, "node_modules"));
  await build({ ...BUNDLE_OPTIONS, entryPoints: ["e2e/support/holder.ts"], outfile: join(bundle, "holder.mjs") });
});
afterEach(() => vi.unstubAllEnvs());

/** A process in the middle of a run and a build, with a disposable environment. */
async function startHolder(settings: Variables, wrapper: string[] = []) {
  const [temporary, mark] = [temporaryFolder(), randomUUID()];
  vi.stubEnv("TMPDIR", temporary);
  const installation = new Installation(settings);
  const { housekeeping } = installation.open().ports;
  const [file = "", ...args] = [...wrapper, process.execPath, "holder.mjs", PACKAGE_ROOT, installation.data, mark];
  const env = { ...process.env, ...NO_ENGINE, ...settings };
  const child = spawn(file, args, { cwd: bundle, env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "close");
  const kill = () => {
    child.kill("SIGKILL");
    return exited;
  };
  onTestFinished(async () => void (await kill().then(housekeeping.sweep)));
  const [line] = await Promise.race([once(child.stdout, "data"), exited]);

  const inData = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);
  return {
    installation,
    housekeeping,
    kill,
    environment: JSON.parse(String(line)).name as string,
    files: () =>
      [temporary, join(installation.data, "environments"), join(installation.data, "housekeeping")]
        .flatMap(inData)
        .filter((name) => name !== "identity"),
    waiting: () =>
      execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" })
        .split("\n")
        .filter((command) => command === `sh -c sleep 600; : ${mark}`).length,
  };
}

const NOTHING = { removed: [], failed: [] };

test("a killed process's children die with it, and a worker that starts sweeps its folders", async () => {
  const holder = await startHolder(LOCAL);
  await eventually(() => expect(holder.waiting()).toBe(2));
  const held = holder.files();
  expect(await holder.housekeeping.sweep()).toEqual(NOTHING);
  expect(holder.files()).toEqual(expect.arrayContaining([holder.environment, ...held]));

  await holder.kill();
  await eventually(() => expect(holder.waiting()).toBe(0));
  expect(holder.files()).toEqual(held);
  holder.installation.start("worker");
  await eventually(() => expect(holder.files()).toEqual([]));
});

test("an owner in another PID namespace is known to be alive, and then dead", async (context) => {
  const unshare = ["unshare", "--pid", "--kill-child"];
  const mayUnshare = spawnSync("unshare", [...unshare.slice(1), "true"]).status === 0;
  skipIfMissing(context, mayUnshare ? null : "needs the right to make a PID namespace");
  const holder = await startHolder(LOCAL, unshare);
  expect(await holder.housekeeping.sweep()).toEqual(NOTHING);
  expect(holder.files()).toContain(holder.environment);

  await holder.kill();
  await eventually(async () => {
    await holder.housekeeping.sweep();
    expect(holder.files()).toEqual([]);
  });
});

test("a sweep leaves this process's own folders, and whatever has no claim", async () => {
  const temporary = temporaryFolder();
  vi.stubEnv("TMPDIR", temporary);
  const { housekeeping } = new Installation().open().ports;
  for (const name of ["bugsmith-a1B2c3", "bugsmith-0123456789abcdef", "other-0123456789abcdef"]) {
    mkdirSync(join(temporary, name));
  }
  writeFileSync(join(temporary, "other-0123456789abcdef.claim"), "");
  await withTemporaryFolder(async () => {
    const before = readdirSync(temporary);
    expect(await housekeeping.sweep()).toEqual(NOTHING);
    expect(readdirSync(temporary)).toEqual(before);
  });
});

test("a killed process's container, build and disposable image are swept, once the engine answers", async (context) => {
  skipIfMissing(context, missingEngine("node"));
  const holder = await startHolder(WITH_ENGINE);
  const imageId = askEngine("image", "inspect", "--format={{.Id}}", holder.environment).output;
  const expectAllThere = () => {
    expect(askEngine("ps", "--quiet", `--filter=ancestor=${holder.environment}`).output).not.toBe("");
    if (ENGINE === "podman") expect(holder.waiting()).toBe(2);
  };
  const copy = new Installation(WITH_ENGINE);
  cpSync(join(holder.installation.data, "housekeeping"), join(copy.data, "housekeeping"), {
    recursive: true,
    preserveTimestamps: true,
    filter: (path) => !/\/buildah\d+$/.test(path),
  });
  expect(await holder.housekeeping.sweep()).toEqual(NOTHING);
  await copy.open().ports.housekeeping.sweep();
  expectAllThere();

  await holder.kill();
  const withoutEngine = await holder.installation.with({}).open().ports.housekeeping.sweep();
  expect(withoutEngine.failed).toContainEqual(expect.objectContaining({ name: expect.stringContaining("container") }));
  expect((await holder.housekeeping.sweep()).failed).toEqual([]);
  expect(holder.files()).toEqual([]);
  await eventually(() => expect(holder.waiting()).toBe(0));
  // Any container of the run or of the build would have kept it.
  expect(askEngine("image", "inspect", imageId).ok).toBe(false);
});
