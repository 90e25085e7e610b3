// With warm images and no reused result, a prediction costs at most 1.2 times a bare container run of the same tests,
// and at most a fifth of what SWE-bench's harness takes.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { NO_ENGINE, temporaryFolder } from "../../e2e/support/cli";
import { askEngine, ENGINE, missingEngine, WITH_ENGINE } from "../../e2e/support/engine";
import { FIXED_FILES, nodeBugRepository, patchOf, temporaryFile, writeFiles } from "../../e2e/support/repositories";
import { runHarness, swebenchPython, withDockerSocket } from "../../e2e/support/swebench";
import { folderId } from "../../server/engine/sandbox/usage";
import { openContext } from "../../server/main/wiring";
import { loadConfig } from "../../server/platform/config";
import { getInstance } from "../../server/review/instances/read";
import { median, report, timed } from "../measure";
import { BIN, newDataFolder, PACKAGE_ROOT } from "../support/data";

const INSTANCES = 10;
const ROUNDS = 5;
const MOST_TIMES_BARE = 1.2;
const MOST_OF_HARNESS = 0.2;

const missing = missingEngine("node");
if (missing) {
  report(false, `This benchmark ${missing}.`);
  process.exit();
}

const data = newDataFolder();
// One at a time, as the bare runs and the harness's are.
const env = { ...process.env, ...NO_ENGINE, ...WITH_ENGINE, BUGSMITH_CONCURRENCY: "1" };
const output = (file: string, args: string[], variables = process.env): string =>
  execFileSync(file, args, { env: variables, encoding: "utf8", stdio: "pipe" });
const bugsmith = (...args: string[]) =>
  JSON.parse(output(process.execPath, [BIN, ...args, "--data", data, "--json"], env));

// Each has an image of its own, as in a real release. Their code is the same, so one patch fits all.
const bug = nodeBugRepository("timed");
const others = Array.from({ length: INSTANCES - 1 }, (_, index) => nodeBugRepository(`timed${index}`));
const ids: string[] = [bug, ...others].map(
  ({ path, fix, issueFile }) => bugsmith("reproduce", "--repo", path, "--fix", fix, "--issue", issueFile).instance_id,
);
const context = openContext(loadConfig({ packageRoot: PACKAGE_ROOT, data, env }));
const images = ids.map((id) => getInstance(context, id).verification?.build.environment as string);
context.db.$client.close();
const [instance_id, image] = [ids[0] as string, images[0] as string];
for (const id of ids) bugsmith("review", id, "approve");
bugsmith("release", "v1");

let patches = 0;
/** No two are alike, so no result can be reused. */
const newFix = (): string =>
  patchOf(bug.path, `${bug.fix}^`, { "src/tools.js": `// Patch ${++patches}\n${FIXED_FILES["src/tools.js"]}` });

/** The whole command, from its start to its report, over the number of predictions. */
function timeBugsmith(patch: () => string, count: "resolved_instances" | "empty_patch_instances"): number {
  const lines = ids.map((id) => `${JSON.stringify({ instance_id: id, model_patch: patch() })}\n`);
  const file = temporaryFile("predictions.jsonl", lines.join(""));
  const { seconds, result } = timed(() => bugsmith("evaluate", file, "--release", "v1", "--name", "timed"));
  if (result[count] !== INSTANCES) throw new Error(`It reported ${result[count]} ${count}.`);
  return seconds / INSTANCES;
}

/** The command's start is timed on empty patches and taken off, just as the harness's is. */
function timeRound(): { bare: number; whole: number; ours: number } {
  const [bare, whole] = [timeBare(bareImage), timeBugsmith(newFix, "resolved_instances")];
  return { bare, whole, ours: whole - timeBugsmith(() => "", "empty_patch_instances") };
}

/** The fix and the tests are already in this image, so a run does nothing but run them. */
function buildBareImage(name: string): void {
  const folder = temporaryFolder();
  writeFiles(folder, { ...FIXED_FILES, Dockerfile: `FROM ${image}\nCOPY src src\nCOPY test test\n` });
  output(ENGINE, ["build", `--tag=${name}`, folder]);
}

function timeBare(name: string): number {
  const run = ["run", "--rm", "--pull=never", "--network=none", name, "node", "--test", "test/tools.test.js"];
  return timed(() => ids.map(() => output(ENGINE, run))).seconds / INSTANCES;
}

/** One prediction, less the harness's start, which a large submission would spread thin. */
async function timeHarness(dataset: string): Promise<number> {
  await swebenchPython();
  return withDockerSocket(async (variables) => {
    const time = async (patch: string, list: "resolved_ids" | "empty_patch_ids"): Promise<number> => {
      const start = performance.now();
      const { report } = await runHarness(dataset, { [instance_id]: patch }, variables);
      if (!report[list].includes(instance_id)) throw new Error(`The harness reported ${JSON.stringify(report)}.`);
      return (performance.now() - start) / 1000;
    };
    const starting = await time("", "empty_patch_ids");
    return (await time(newFix(), "resolved_ids")) - starting;
  });
}

const dataset = join(temporaryFolder(), "v1.jsonl");
bugsmith("export", "v1", "--format", "jsonl", "--out", dataset);
const rows = readFileSync(dataset, "utf8").trim().split("\n");
const exported = `docker.io/${rows.map((row) => JSON.parse(row)).find((row) => row.instance_id === instance_id).image}`;
const ownTags = images.map((name) => `${name}-${folderId({ dataDir: data })}`);
const bareImage = `localhost/bugsmith-bench-bare:${process.pid}`;
try {
  buildBareImage(bareImage);
  output(ENGINE, ["tag", image, exported]);
  const rounds = Array.from({ length: ROUNDS }, timeRound);
  const [ours, bare] = [median(rounds.map((round) => round.ours)), median(rounds.map((round) => round.bare))];
  const timesBare = median(rounds.map((round) => round.ours / round.bare));
  report(
    timesBare <= MOST_TIMES_BARE,
    `A prediction takes ${ours.toFixed(2)} s, ${timesBare.toFixed(2)} times a bare run's ${bare.toFixed(2)} s (at most ${MOST_TIMES_BARE})`,
  );
  const withStart = median(rounds.map((round) => round.whole / round.bare));
  console.log(`       With the command's start spread over these ${INSTANCES}, ${withStart.toFixed(2)} times`);
  const harness = await timeHarness(dataset);
  report(
    ours / harness <= MOST_OF_HARNESS,
    `That is ${(ours / harness).toFixed(3)} of the ${harness.toFixed(1)} s that SWE-bench's harness takes (at most ${MOST_OF_HARNESS})`,
  );
} finally {
  for (const name of [bareImage, exported, ...images, ...ownTags]) askEngine("rmi", name);
}
