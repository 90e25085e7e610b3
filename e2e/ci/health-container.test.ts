import { writeFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { DEFAULT_TOOLCHAINS } from "../../server/engine/languages/list";
import { checkHealth } from "../../server/release/stages/check-health";
import { Installation } from "../integration/installation";
import { askEngine, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";

const task = { signal: new AbortController().signal, log() {}, step() {} };
const exists = (image: string) => askEngine("image", "inspect", image).ok;

test("a build from scratch uses no cached layer, and leaves grading's image as it is", async (run) => {
  skipIfMissing(run, missingEngine("node"));
  const sandbox = await new Installation(WITH_ENGINE).open().ports.sandboxes.pick(DEFAULT_TOOLCHAINS.node, false);
  const spec = {
    recipe: { toolchain: DEFAULT_TOOLCHAINS.node, steps: [] },
    dockerfile: "ARG BASE_IMAGE\nFROM $BASE_IMAGE\nRUN echo stamp-$(cat /proc/sys/kernel/random/uuid)\n",
    baseCommit: "stamped",
    fetchWorkspace: (path) => writeFile(path, ""),
  };
  const stampOf = ({ log }) => /stamp-[\da-f-]{36}/.exec(log)?.[0];
  const idOf = ({ name }) => askEngine("image", "inspect", "--format={{.Id}}", name).output;
  const kept = await sandbox.build(spec, task);
  const id = idOf(kept);

  const fresh = await sandbox.build({ ...spec, disposable: "from_scratch" }, task);
  expect(stampOf(fresh)).toBeDefined();
  expect(stampOf(fresh)).not.toBe(stampOf(kept));
  await sandbox.discard(fresh);
  expect(exists(fresh.name)).toBe(false);

  // From the cache it is the very same image, under a second name.
  await sandbox.discard(await sandbox.build({ ...spec, disposable: "with_cache" }, task));
  expect(idOf(kept)).toBe(id);
  expect(await sandbox.build(spec, task)).toEqual({ ...kept, reused: true });
});

test("what was verified in a container is not judged without one", async () => {
  const input = {
    target: { content: { recipe: { toolchain: DEFAULT_TOOLCHAINS.node } } },
    was_verified_locally: false,
  };
  await expect(checkHealth(input, new Installation({}).open().ports, task)).rejects.toMatchObject({
    why: "engine_down",
  });
});
