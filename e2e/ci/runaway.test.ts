import { beforeAll, beforeEach, expect, test } from "vitest";
import { DEFAULT_TOOLCHAINS } from "../../server/engine/languages/list";
import type { Environment } from "../../server/engine/ports/sandbox";
import { Installation } from "../integration/installation";
import { containersOf, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { specOf, taskWith } from "../support/environments";

const missing = missingEngine("node");
const installation = new Installation(WITH_ENGINE);
let environment: Environment;

function sandboxWith(memoryMb: number) {
  const { sandboxes } = installation.with({ ...WITH_ENGINE, BUGSMITH_MEMORY_MB: String(memoryMb) }).open().ports;
  return sandboxes.pick(DEFAULT_TOOLCHAINS.node, false);
}

beforeAll(async () => {
  if (!missing) environment = await (await sandboxWith(64)).build(specOf(["true"]), taskWith());
});
beforeEach((context) => skipIfMissing(context, missing));

async function run(script: string, memoryMb = 64) {
  const sandbox = await sandboxWith(memoryMb);
  const execution = await sandbox.run(environment, { script, files: {}, timeoutSeconds: 60 }, taskWith());
  expect(containersOf(environment.name)).toEqual([]);
  return execution;
}

test("code that takes every process that it may still gets its report out", async () => {
  const script = `echo kept >../io/out/report
    perl -e 'while (1) { $pid = fork; exec "sleep", 600 if $pid eq "0"; open(F, ">/tmp/full") unless defined $pid }' &
    until [ -e /tmp/full ]; do :; done
    set -- /proc/[0-9]*; echo "$# processes"`;
  const { ending, log, outputs } = await run(script, 1024);
  expect({ ending, report: outputs.report }).toEqual({ ending: "finished", report: "kept\n" });
  expect(log).toContain("1024 processes");
});

test("code that fills /io is refused more, and the run ends as usual", async () => {
  expect(await run("cat /dev/zero >../io/filler")).toMatchObject({
    ending: "finished",
    log: expect.stringContaining("No space left on device"),
  });
});

test("code that kills every process that it can has still finished", async () => {
  expect(await run("echo kept >../io/out/report; [ $$ -lt 100 ] && kill -KILL -1")).toMatchObject({
    ending: "finished",
    outputs: { report: "kept\n" },
  });
});

test("code that fills its workspace is stopped", async () => {
  const script = "for n in 1 2 3; do head -c 50M /dev/zero >/testbed/filler$n; done; sleep 600";
  expect(await run(script)).toMatchObject({ ending: "out_of_disk" });
});
