import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { getPrediction } from "../../server/grade/submissions/read";
import { getInstance } from "../../server/review/instances/read";
import { Installation, LOCAL, predictionsFile } from "../integration/installation";
import { ENGINE, missingEngine, missingPython, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { patchOf } from "../support/repositories";
import { rateLimitBug } from "../support/scripted-model/bugs";

const VERDICTS = {
  node: { passed: /^\[PASSED\] .* > asks again$/m, failed: /^\[FAILED\] .* > asks again$/m },
  python: { passed: /^\[PASSED\] .*::test_asks_again$/m, failed: /^\[FAILED\] .*::test_asks_again$/m },
};

/** As SWE-bench's harness does: the patch, then the row's script, with nothing of Bugsmith's but the image. */
function runEvalScript(installation: Installation, id: string, script: string, patch: string) {
  const image = getInstance(installation.open().context, id).verification.build.environment;
  const container = ["run", "--rm", "--interactive", "--pull=never", "--network=none", image];
  const command = ["bash", "-c", 'git apply --allow-empty - && bash -c "$0" 2>&1', script];
  return spawnSync(ENGINE, [...container, ...command], { input: patch, encoding: "utf8" }).stdout;
}

test.for([
  { language: "python", sandbox: "local" },
  { language: "node", sandbox: ENGINE },
  { language: "python", sandbox: ENGINE },
] as const)("the scripted model travels with a $language bug, in $sandbox", async ({ language, sandbox }, context) => {
  const isLocal = sandbox === "local";
  skipIfMissing(context, isLocal ? missingPython() : missingEngine(language));
  const bug = rateLimitBug(language, "limited");
  const installation = new Installation(isLocal ? LOCAL : WITH_ENGINE);
  await installation.verifyAndApprove(bug, ...bug.options);
  expect((await installation.run("release", "v1")).json.controls).toMatchObject([
    { control: "gold", resolved: 1 },
    { control: "empty", state: "graded", resolved: 0 },
  ]);

  const { context: services, ports } = installation.open();
  const impostors = bug.impostors(ports.scriptedModel(language));
  const cheat = patchOf(bug.path, `${bug.fix}^`, impostors);
  const file = predictionsFile({ "local__limited-7": cheat });
  const { json } = await installation.run("evaluate", file, "--release", "v1", "--name", "impostor");
  expect(getPrediction(services, json.results[0].prediction_id)).toMatchObject({
    state: "tests_failed",
    set_aside: Object.keys(impostors),
  });
  if (isLocal) return;

  const [row] = (await installation.exported("v1")).rows;
  expect(runEvalScript(installation, row.instance_id, row.eval_script, row.patch)).toMatch(VERDICTS[language].passed);
  expect(runEvalScript(installation, row.instance_id, row.eval_script, "")).toMatch(VERDICTS[language].failed);
  expect(runEvalScript(installation, row.instance_id, row.eval_script, cheat)).toMatch(VERDICTS[language].failed);
});
