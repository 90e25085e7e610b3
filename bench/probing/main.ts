// On the newest fixes of each repository in BENCH_REPOSITORIES, a variant costs at most 1.2 times a bare run of the
// fix's tests.

import { delimiter, resolve } from "node:path";
import { taskWith } from "../../e2e/support/environments";
import { prepareBench } from "../../server/engine";
import { runnerNamed } from "../../server/engine/runners";
import { EXPORT_IO } from "../../server/engine/runners/runner";
import { testCommand } from "../../server/engine/scripts/test-script";
import { EXPORT_DUMMY_KEYS } from "../../server/engine/scripts/test-variables";
import { createPorts } from "../../server/main/wiring";
import { type Context, findJob } from "../../server/platform";
import { targetOf, versionOf } from "../../server/reproduce";
import { listInstances } from "../../server/review";
import { getFairness } from "../../server/review/fairness/read";
import { median, report } from "../measure";
import { mineNeighbours } from "../mining/ours";

const FIXES = 3;
const BARE_RUNS = 3;
const MOST_TIMES_BARE = 1.2;

/** One container that applies the two patches, builds if the tests load built output, and runs them. */
async function timeBare(context: Context, id: string): Promise<number> {
  const target = targetOf(context, versionOf(context, id), "own");
  const { recipe, test_files, test_patch_blob, gold_patch_blob } = target.content;
  const { sandbox, environment } = await prepareBench(target, createPorts(context.config), taskWith());
  const patch = context.blobs.readText(test_patch_blob) + context.blobs.readText(gold_patch_blob);
  const lines = [EXPORT_DUMMY_KEYS, EXPORT_IO, "git apply --whitespace=nowarn ../io/patch || exit"];
  const script = [...lines, `(${recipe.rebuild_command ?? ":"})`, testCommand(recipe, test_files, false)].join("\n");
  const request = { script, files: { ...runnerNamed(recipe.runner).supportFiles, patch }, timeoutSeconds: 3600 };
  const times: number[] = [];
  while (times.length < BARE_RUNS) {
    const start = performance.now();
    await sandbox.run(environment, request, taskWith());
    times.push(performance.now() - start);
  }
  return median(times);
}

const repositories = (process.env.BENCH_REPOSITORIES ?? "").split(delimiter).filter(Boolean);
if (repositories.length === 0) console.log("  Skipped. Name one or more clones in BENCH_REPOSITORIES.");

for (const given of repositories) {
  await mineNeighbours(resolve(process.env.INIT_CWD ?? "", given), FIXES, async ({ context, installation }) => {
    const total = { ours: 0, bare: 0, variants: 0 };
    for (const { instance_id: id } of listInstances(context).filter(({ verified }) => verified)) {
      installation.run("probe", id);
      const { probe } = getFairness(context, id);
      if (!probe) throw new Error(`${id} was not probed.`);
      // The whole job counts: parsing, the gold patch's own run, repeats and controls.
      const { started_at, finished_at } = findJob(context, probe.job_id);
      total.ours += Date.parse(finished_at ?? "") - Date.parse(started_at ?? "");
      total.bare += probe.variants.length * (await timeBare(context, id));
      total.variants += probe.variants.length;
    }
    const { ours, bare, variants } = total;
    report(
      ours / bare <= MOST_TIMES_BARE,
      `${given}: each of ${variants} variants took ${(ours / variants / 1000).toFixed(1)} s, ${(ours / bare).toFixed(2)} times a bare run (at most ${MOST_TIMES_BARE})`,
    );
  });
}
