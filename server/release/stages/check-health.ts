import { z } from "zod";
import {
  type Bench,
  disposableBench,
  type EvaluateInput,
  evaluate,
  requireIndex,
  type TestTarget,
  withBuild,
} from "../../engine";
import { CouldNotRun } from "../../engine/base";
import { DISK_FULL } from "../../engine/checks";
import type { Task } from "../../engine/ports";
import type { RunRecord } from "../../engine/task";
import { defineStage, type Ports, PRIORITY, type Stage } from "../../platform";
import { findVerification, findVersion, requiredTests, targetOf } from "../../reproduce";
import { recordCheck, rotOf } from "../health/record";
import { describeDiagnosis, diagnose, goldSteps, type HealthStep, TRIES } from "../rules/health/check";

interface CheckHealthInput extends Omit<EvaluateInput, "patch_blob"> {
  /** Only then does a run outside a container say anything about it. */
  was_verified_locally: boolean;
  /** It was found rotten before, so one lucky run must not clear it. */
  is_suspect: boolean;
}

async function requireContainer({ content }: TestTarget, ports: Ports, task: Task): Promise<void> {
  const { kind, detail } = await ports.sandboxes.status(content.recipe.toolchain, task.signal);
  if (kind !== "local") return;
  const why = "It was not verified with this machine's own toolchain, so its check needs Docker or Podman.";
  throw new CouldNotRun("engine_down", `${why} ${detail}`);
}

/** The gold patch's failure is no rot where this machine had no room or time for the run. */
function requireRoom({ ending }: RunRecord, log: string): void {
  const lacksDisk = ending === "out_of_disk" || DISK_FULL.test(log);
  const limit = ending === "out_of_memory" ? "it ran out of memory" : ending === "timed_out" && "it ran out of time";
  const trouble = limit || (lacksDisk && "the disk is full");
  if (trouble) throw new CouldNotRun("unexpected", `The gold patch's run gave no answer, as ${trouble}.`);
}

/** Grades a control just as a submission is graded, but in the new build. */
async function runControl(
  kind: "gold" | "empty",
  bench: Bench,
  input: CheckHealthInput,
  ports: Ports,
  task: Task,
): Promise<HealthStep[]> {
  const patch_blob = kind === "gold" ? input.target.content.gold_patch_blob : ports.blobs.put("");
  const inBench = withBuild(ports, bench.sandbox, async () => bench.environment);
  const steps: HealthStep[] = [];
  while (steps.length < TRIES[kind] && (input.is_suspect || !steps.at(-1)?.ok)) {
    task.step(`Grading the ${kind} patch${steps.length > 0 ? " again" : ""}`, kind === "gold" ? 0.6 : 0.8);
    const graded = await evaluate({ ...input, patch_blob, control: kind }, inBench, { ...task, step() {} });
    if ("blameless" in graded) throw new Error("A control was compared with the gold patch.");
    const { grade, run, gold_failures } = graded;
    // A test that failed and then passed leaves the patch resolved, and the instance flaky.
    if (grade.outcome === "resolved") steps.push(...goldSteps(gold_failures.slice(0, 1)));
    const { sandbox, log_blob, duration_ms } = run;
    const ok = (grade.outcome === "resolved") === (kind === "gold");
    if (!ok && kind === "gold") requireRoom(run, ports.blobs.readText(log_blob));
    steps.push({ kind, ok, reason: grade.reason, sandbox, log_blob, duration_ms });
  }
  return steps;
}

/** Builds a released instance from nothing, and grades its gold and empty patches there. */
export async function checkHealth(input: CheckHealthInput, ports: Ports, task: Task): Promise<HealthStep[]> {
  if (!input.was_verified_locally) await requireContainer(input.target, ports, task);
  const steps: HealthStep[] = [];
  while (steps.length < TRIES.build) {
    task.step(`Building from scratch${steps.length > 0 ? " again" : ""}`, 0.1);
    const built = await disposableBench(input.target, "from_scratch", ports, task);
    if ("failure" in built) {
      const { failure, ...evidence } = built;
      steps.push({ kind: "build", ok: false, reason: failure, ...evidence });
      continue;
    }
    try {
      const { sandbox, log_blob, duration_ms, built_on } = built.build;
      steps.push({ kind: "build", ok: true, reason: `Built on ${built_on}.`, sandbox, log_blob, duration_ms });
      for (const kind of ["gold", "empty"] as const) steps.push(...(await runControl(kind, built, input, ports, task)));
      // An install can succeed without a package that it could not get.
      if (diagnose(steps).fault) await requireIndex(input.target, built.sandbox, built.environment.log, ports, task);
    } finally {
      await built.sandbox.discard(built.environment);
    }
    break;
  }
  task.log(`\n${describeDiagnosis(diagnose(steps))}\n`);
  return steps;
}

export const checkHealthStage: Stage<"check_health", number> = defineStage({
  kind: "check_health",
  label: "Check health",
  needs: ["sandbox"],
  needsContainer: (input: CheckHealthInput) => !input.was_verified_locally,
  priority: PRIORITY.upkeep,
  subject: z.int(),
  link: ({ subject, title }) => ({ noun: "instance", url: `/instances/${title}?verification=${subject}#health` }),
  prepare(context, job) {
    const { id, version, state, finding, suite, build } = findVerification(context, job.subject);
    return {
      target: targetOf(context, findVersion(context, version), "own"),
      required: requiredTests(finding),
      suite: suite?.parts,
      checks: finding.tamper_checks,
      was_verified_locally: state === "verified" && build.sandbox === "local",
      is_suspect: rotOf(context, id).length > 0,
    };
  },
  run: checkHealth,
  commit: (context, job, steps) => recordCheck(context, job.subject, job.id, steps),
});
