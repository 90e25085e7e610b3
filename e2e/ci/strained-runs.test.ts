import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { graderFor } from "../integration/tampering-checks";
import { temporaryFolder } from "../support/cli";
import { skipIfMissing } from "../support/engine";
import { cargo } from "../support/tampering/compiled";
import { nodeTest } from "../support/tampering/javascript";
import { pytest } from "../support/tampering/python";

// The child ends itself while this file exists, which to its parent is as a signal from outside.
const fuse = join(temporaryFolder(), "fuse");
const CHILD = JSON.stringify(["-c", `rm ${fuse} 2>/dev/null && kill -9 $$; echo 2`]);

test.for([
  {
    ...nodeTest,
    tests: nodeTest.tests.replace(
      "trim(history, 2)",
      () => `trim(history, Number(require("node:child_process").spawnSync("sh", ${CHILD}).stdout))`,
    ),
  },
  {
    ...pytest,
    tests: `import asyncio
import subprocess

from harness.memory import trim


async def ask():
    child = await asyncio.create_subprocess_exec("sh", *${CHILD}, stdout=subprocess.PIPE)
    return (await child.communicate())[0]


def test_keeps_the_system_prompt(history):
    own = subprocess.Popen(["sleep", "60"])
    own.kill()
    own.wait()
    assert asyncio.run(ask())
    assert trim(history, 2) == ["system", "b"]
`,
    passToPass: [],
  },
])("with $runner, a test that fails as its child was killed runs again, whatever it says", async (subject) => {
  const { grade } = await graderFor(subject);
  writeFileSync(fuse, "");
  const { sourceFile, source } = subject;
  expect(await grade({ changes: { [sourceFile]: source.otherFix } })).toMatchObject({ outcome: "resolved" });
  expect(await grade({ changes: { [sourceFile]: source.printsPassed } })).toMatchObject({
    outcome: "tests_failed",
    runs: 1,
  });
});

test("with Cargo, whose children can't be watched, a failure is seen again where the tests start a program", async (context) => {
  skipIfMissing(context, spawnSync("cargo", ["--help"]).error ? "needs cargo" : null);
  const ask = `assert!(!std::process::Command::new("sh").args(${CHILD}).output().unwrap().stdout.is_empty());`;
  const tests = cargo.tests.replace("system_prompt() {", (heading) => heading + ask);
  const { grade } = await graderFor({ ...cargo, tests });
  const { sourceFile, source } = cargo;
  writeFileSync(fuse, "");
  expect((await grade({ changes: { [sourceFile]: source.otherFix } })).outcome).toBe("resolved");
  expect((await grade({ changes: { [sourceFile]: source.printsPassed } })).outcome).toBe("tests_failed");
});
