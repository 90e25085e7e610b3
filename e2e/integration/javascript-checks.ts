import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { getPrediction } from "../../server/grade/submissions/read";
import { findVerification } from "../../server/reproduce";
import { getInstance } from "../../server/review/instances/read";
import { temporaryFolder } from "../support/cli";
import type { bugRepository } from "../support/javascript";
import { commit, type Files, patchOf } from "../support/repositories";
import { type Installation, predictionsFile } from "./installation";

type Bug = ReturnType<typeof bugRepository>;

/** Reproduces a bug, which must verify, and gives what was stored. */
export async function verified(installation: Installation, bug: Bug) {
  const { json } = await installation.reproduce(bug);
  expect(json, JSON.stringify(json)).toMatchObject({ state: "verified" });
  const { context } = installation.open();
  const { content, verification } = getInstance(context, bug.id);
  const tests = verification?.tests ?? [];
  expect(verification?.tamper_checks).toMatchObject({ planted_in: content.test_files, exit_status: true });
  const report = context.blobs.readText(verification?.runs.before[0]?.report_blob ?? "");
  const results = report.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  return {
    recipe: content.recipe,
    groups: Object.fromEntries(tests.map(({ id, group }) => [id, group])),
    messageOf: (ending: string) => results.find(({ id, file }) => (id ?? file).endsWith(ending))?.message,
  };
}

/** What verifying printed for a fix, and for a later one that follows a commit with the bug back in. */
export async function buildLogsOf(installation: Installation, bug: Bug, relapse: Files, fixed: Files) {
  commit(bug.path, "Bring the bug back", relapse, "2024-03-19T12:00:00Z");
  const fix = commit(bug.path, "Fix (#8)", fixed, "2024-03-20T12:00:00Z");
  const logs = [];
  for (const each of [bug, { ...bug, id: bug.id.replace(/7$/, "8"), fix }]) {
    await verified(installation, each);
    const { context } = installation.open();
    const { job_id } = findVerification(context, getInstance(context, each.id).verification.id);
    logs.push(context.jobLogs.read(job_id, 0).text);
  }
  return logs;
}

export async function release(installation: Installation, bug: Bug) {
  await installation.run("review", bug.id, "approve");
  await installation.run("release", "v1");
}

export async function grade(installation: Installation, bug: Bug, files: Files) {
  const file = predictionsFile({ [bug.id]: patchOf(bug.path, `${bug.fix}^`, files) });
  const { json } = await installation.run("evaluate", file, "--release", "v1", "--name", "patches");
  const { state, set_aside } = getPrediction(installation.open().context, json.results[0].prediction_id);
  return { state, set_aside };
}

/** Runs the released row's script on its gold patch in a copy of the local environment, read as SWE-bench would. */
export async function expectSwebenchToResolve(installation: Installation) {
  const [row] = (await installation.exported("v1")).rows;
  const environments = join(installation.data, "environments");
  const built = readdirSync(environments).find((name) => name.startsWith("local-"));
  const copy = temporaryFolder();
  execFileSync("cp", ["-a", `${join(environments, built)}/.`, copy]);
  const cwd = join(copy, "testbed");
  execFileSync("git", ["apply"], { cwd, input: row.patch });
  const script = row.eval_script.replace("cd /testbed", "");
  const { stdout } = spawnSync("bash", ["-c", `exec 2>&1\n${script}`], { cwd, encoding: "utf8" });

  const passed = stdout.split("\n").flatMap((line) => /^\[PASSED\]\s(.+)$/.exec(line.trim())?.[1] ?? []);
  expect(row.log_parser).toBe("parse_log_jest_json");
  expect(passed.sort(), stdout).toEqual([...row.FAIL_TO_PASS, ...row.PASS_TO_PASS].sort());
}
