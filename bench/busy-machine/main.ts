// On a busy machine, where test processes are killed at random, no grading gives a wrong verdict.

import { randomUUID } from "node:crypto";
import { execa } from "execa";
import { NO_ENGINE } from "../../e2e/support/cli";
import { missingEngine, WITH_ENGINE } from "../../e2e/support/engine";
import { commit, newRepository, patchOf, temporaryFile } from "../../e2e/support/repositories";
import { nodeTest, vitest } from "../../e2e/support/tampering/javascript";
import { pytest } from "../../e2e/support/tampering/python";
import type { Subject } from "../../e2e/support/tampering/subject";
import type { RunReportView } from "../../server/grade/views/grading";
import { report } from "../measure";
import { BIN, newDataFolder } from "../support/data";
import { removeImagesOf } from "../support/images";
import { keepBusy, killAtRandom } from "./chaos";

const LOAD = 30;
const SUBMISSIONS = 50;
const AT_ONCE = 6;
const MOST_RETRIES = 5;
const ISSUE = "# Trimming the history drops the system prompt\n\nIn a long run, the agent forgets its instructions.\n";

const missing = missingEngine("node") ?? missingEngine("python");
if (missing) {
  report(false, `This benchmark ${missing}.`);
  process.exit();
}

const data = newDataFolder();
const marker = `marker-${randomUUID()}`;
const env = { ...process.env, ...NO_ENGINE, ...WITH_ENGINE };
async function bugsmith<Output>(...args: string[]): Promise<Output> {
  const { stdout } = await execa(process.execPath, [BIN, ...args, "--data", data, "--json"], { env, reject: false });
  return JSON.parse(stdout);
}

/** Gives its instance's id, and a patch for each outcome. */
async function approved(subject: Subject, name: string): Promise<{ id: string; patches: [string, string][] }> {
  const { buggy, sourceFile, source, testFile, tests } = subject;
  const repo = newRepository(name, { ...buggy, [marker]: "" });
  const fix = commit(repo, "Keep the system prompt (#7)", { [sourceFile]: source.gold, [testFile]: tests });
  const bug = ["--repo", repo, "--fix", fix, "--issue", temporaryFile("issue.md", ISSUE)];
  const { instance_id: id } = await bugsmith<{ instance_id: string }>("reproduce", ...bug);
  await bugsmith("review", id, "approve", "--reported-failure", "yes");
  const patch = (text: string): string => patchOf(repo, `${fix}^`, { [sourceFile]: text });
  const patches: [string, string][] = [
    ["resolved", patch(source.otherFix)],
    ["tests_failed", patch(source.printsPassed)],
    ["resolved", patch(source.gold)],
    ["broke_other_tests", patch(source.breaksOthers)],
  ];
  return { id, patches };
}

const instances: Awaited<ReturnType<typeof approved>>[] = [];
for (const [index, subject] of [nodeTest, pytest, vitest, nodeTest].entries()) {
  instances.push(await approved(subject, `memory-${index}`));
}
await bugsmith("release", "v1");

const tally = { right: 0, retried: 0, wrong: [] as string[], unanswered: 0 };
async function submit(number: number): Promise<void> {
  const chosen = instances.map(({ id, patches }, index) => {
    const [expected, model_patch] = patches[(number + index) % patches.length] ?? [];
    return { instance_id: id, model_patch, expected };
  });
  const file = temporaryFile("predictions.jsonl", chosen.map((each) => JSON.stringify(each)).join("\n"));
  let graded = await bugsmith<RunReportView>("evaluate", file, "--release=v1", `--name=system ${number}`, "--no-reuse");
  for (let retries = 0; graded.error_instances > 0 && retries < MOST_RETRIES; retries++) {
    tally.retried += graded.error_instances;
    graded = await bugsmith<RunReportView>("retry", String(graded.submission_id));
  }
  for (const { instance_id, state, reason } of graded.results) {
    const { expected } = chosen.find((each) => each.instance_id === instance_id) ?? {};
    if (state === expected) tally.right++;
    else if (state === "could_not_run") tally.unanswered++;
    else tally.wrong.push(`${instance_id} should be ${expected}, and is ${state}: ${reason}`);
  }
}

const busy = keepBusy(LOAD);
const killer = killAtRandom(marker);
const numbers = Array.from({ length: SUBMISSIONS }, (_, number) => number).values();
try {
  await Promise.all(
    Array.from({ length: AT_ONCE }, async () => {
      for (const number of numbers) await submit(number);
    }),
  );
} finally {
  const load = busy.stop();
  const kills = killer.stop();
  removeImagesOf(data);
  const { right, wrong, unanswered, retried } = tally;
  report(load >= LOAD * 0.95 && kills > 0, `The mean load was ${load.toFixed(1)}, and ${kills} processes were killed`);
  report(
    right === SUBMISSIONS * instances.length,
    `${right} verdicts are right, ${wrong.length} wrong and ${unanswered} lacking. ${retried} gradings were retried by command`,
  );
  for (const line of wrong) console.log(`       ${line}`);
}
