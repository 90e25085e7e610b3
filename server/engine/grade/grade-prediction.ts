import { hashOf } from "../base/hash";
import { type Localisation, scoreLocalisation } from "../checks/localisation/score";
import { goldOverlap } from "../checks/near-copy";
import { fitPatch, pathsToFit } from "../patch/fit";
import type { RepairedPatch } from "../patch/repair";
import type { EnginePorts } from "../ports/engine-ports";
import type { Task } from "../ports/task";
import { prepareBench } from "../run-tests";
import type { BuildRecord } from "../task/test-results";
import { type Blameless, type Evaluated, type EvaluateInput, evaluate } from "./evaluate";

interface EarlierRun {
  evaluation_id: number;
  build: BuildRecord;
}

interface GradeInput {
  evaluation: EvaluateInput;
  /** Runs that were the same in all but, perhaps, their environment. The first that matches is reused. */
  earlier: EarlierRun[];
  reuse_key: string;
}

export type Graded =
  | { reused_from: number }
  | Blameless
  | (Evaluated & { localisation: Localisation; gold_overlap?: number; reuse_key?: string });

/** One that was built again keeps its name, but may hold other dependencies. Its log tells the two builds apart. */
const environmentOf = ({ sandbox, environment, log_blob }: BuildRecord): string =>
  hashOf([sandbox, environment, log_blob]);

/** The patch is read only here, as each copy of a large one would stay in memory for a while. */
async function fittedPatch(
  { target, patch_blob }: EvaluateInput,
  { blobs, localiser }: EnginePorts,
): Promise<RepairedPatch> {
  const patch = blobs.readText(patch_blob);
  if (patch_blob === target.content.gold_patch_blob) return { patch, repairs: [] };
  return fitPatch(patch, await localiser.read(await blobs.open(target.workspace_blob), pathsToFit(patch)));
}

async function localise(
  workspaceBlob: string,
  patches: readonly string[],
  ports: EnginePorts,
  task: Task,
): Promise<Localisation> {
  const [gold = [], patch = []] = await ports.localiser.touchedBy(await ports.blobs.open(workspaceBlob), patches, task);
  return scoreLocalisation(gold, patch);
}

/** Reuses an earlier run if its environment is still the one at hand. Otherwise it runs the tests, and localises. */
export async function gradePrediction(input: GradeInput, ports: EnginePorts, task: Task): Promise<Graded> {
  const { evaluation, earlier, reuse_key } = input;
  if (earlier.length > 0) {
    const present = environmentOf((await prepareBench(evaluation.target, ports, task)).build);
    const same = earlier.find(({ build }) => environmentOf(build) === present);
    if (same) {
      task.log("\nThis patch has run on this version, in this environment and with this grader. Reusing that run.\n");
      return { reused_from: same.evaluation_id };
    }
  }
  const { content, workspace_blob } = evaluation.target;
  const gold = ports.blobs.readText(content.gold_patch_blob);
  const { patch, repairs } = await fittedPatch(evaluation, ports);
  for (const repair of repairs) task.log(`${repair}\n`);
  // Both are waited for, so that a job which has ended leaves no container behind.
  const running = [
    evaluate(evaluation, ports, task, patch),
    localise(workspace_blob, [gold, patch], ports, task),
  ] as const;
  await Promise.allSettled(running);
  const [evaluated, localisation] = await Promise.all(running);
  if ("blameless" in evaluated) return evaluated;
  const gold_overlap = evaluated.grade.outcome === "resolved" ? goldOverlap(gold, patch) : undefined;
  const run = repairs.length > 0 ? { ...evaluated.run, repairs } : evaluated.run;
  return { ...evaluated, run, localisation, gold_overlap, ...(evaluated.reusable && { reuse_key }) };
}
