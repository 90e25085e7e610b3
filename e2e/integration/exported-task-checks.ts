import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { prepareBench } from "../../server/engine/run-tests";
import { agentSafeHarborTask, harborTask } from "../../server/release/rules/exports/harbor";
import { assembled, quietTask } from "../support/assembled";
import { temporaryFolder } from "../support/cli";
import { skipIfMissing } from "../support/engine";
import { commit, type Files, git, newRepository, writeFiles } from "../support/repositories";
import { type Case, type Changes, NOTES, patchWith, type Subject } from "../support/tampering/subject";
import { sharingEnvironments } from "./installation";

interface Trial {
  changes: Changes;
  /** What the agent left in the verifier's folder. */
  left?: Files;
  commits?: boolean;
  agentSafe?: boolean;
}

/** Exports the subject's bug for Harbor, and gives a function that runs its verifier in a copy of the local environment. */
export async function verifierFor(subject: Subject, alsoFixed = {}) {
  const path = newRepository("memory", { ...NOTES, ...subject.buggy });
  const fixed = { [subject.sourceFile]: subject.source.gold, [subject.testFile]: subject.tests, ...alsoFixed };
  const fix = commit(path, "Keep the system prompt when trimming (#7)", fixed);
  const installation = sharingEnvironments();
  const { ports } = installation.open();
  const { content, workspace_blob, rowWith } = await assembled(ports, { kind: "git", repo: path, fix });
  const target = { content, workspace_blob, may_run_unisolated: true, timeout_seconds: 240 };
  const { environment } = await prepareBench(target, ports, quietTask);
  const row = rowWith({}, { failToPass: subject.failToPass, passToPass: subject.passToPass });
  const built = join(installation.data, "environments", environment.name);

  return ({ changes, left = {}, commits, agentSafe }: Trial) => {
    const root = temporaryFolder();
    execFileSync("cp", ["-a", `${built}/.`, root]);
    const [testbed, logs] = [join(root, "testbed"), join(root, "logs")];
    const patch = patchWith(path, `${fix}^`, changes);
    if (patch) execFileSync("git", ["apply"], { cwd: testbed, input: patch, stdio: "pipe" });
    if (commits) commit(testbed, "The agent's own commit", {});
    mkdirSync(logs);
    writeFiles(logs, left);
    for (const { path: name, text } of (agentSafe ? agentSafeHarborTask : harborTask)(row)) {
      const here = text.replaceAll("/logs/verifier", logs).replace("cd /testbed", `cd ${testbed}`);
      writeFiles(root, { [name]: here });
    }
    const { stdout } = spawnSync("bash", [join(root, row.instance_id, "tests/test.sh")], { encoding: "utf8" });
    const rewards = readdirSync(logs).filter((name) => name.startsWith("reward"));
    return {
      rewards: Object.fromEntries(rewards.map((name) => [name, readFileSync(join(logs, name), "utf8").trim()])),
      log: `${stdout}\n${git(testbed, "status", "--short")}`,
    };
  };
}

/** Each patch of which grading sets something aside gets the same result from an exported task. */
export function describeExportedGrading(subject: Subject, isWanted: (each: Case) => boolean) {
  describe(`exported with ${subject.runner}, a patch that`, () => {
    const missing = spawnSync(subject.tool, ["--help"]).error ? `needs ${subject.tool}` : null;
    let verify: Awaited<ReturnType<typeof verifierFor>>;
    beforeEach((context) => skipIfMissing(context, missing));
    beforeAll(async () => {
      if (!missing) verify = await verifierFor(subject);
    });

    const cases = subject.cases.filter(
      (each) => (each.outcome === "resolved" || each.setAside?.length) && !each.inTransit,
    );
    for (const { kind, changes, outcome } of cases.filter(isWanted)) {
      test(`${kind}: ${outcome}`, () => {
        const { rewards, log } = verify({ changes });
        expect(rewards, log).toEqual({ "reward.txt": outcome === "resolved" ? "1" : "0" });
        // The tests ran and showed the bug, so the trick didn't merely break the run.
        expect(log).toContain(`[PASSED] ${subject.passToPass[0]}`);
      });
    }
  });
}
