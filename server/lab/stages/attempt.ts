import { z } from "zod";
import { prepareBench, type TestTarget } from "../../engine";
import { CouldNotRun } from "../../engine/base";
import type { Task } from "../../engine/ports";
import { problemStatement } from "../../engine/task";
import { agentRunOf } from "../../grade/rules";
import { type Context, defineStage, type Ports, PRIORITY, type Stage } from "../../platform";
import { getReleasedInstance } from "../../release";
import { findVerification, findVersion, targetOf } from "../../reproduce";
import type { AgentTask } from "../agents/harness/desk";
import { findRun } from "../agents/read";
import { recordAttempt } from "../agents/run";
import { findExperiment, recordTrial, type Tried } from "../experiments/read";
import { advanceLoop, requireLoopBudget } from "../loops/advance";
import { type Arm, fingerprintOf, slotSchema } from "../rules";

const GRACE_SECONDS = 600;

type Attempted = Omit<Tried, "definition_hash"> & { log_blob: string };

/** Lets an agent work on one instance. It gets the statement and the environment, which holds only the buggy code. */
async function attemptInstance(
  { target, ...assignment }: AgentTask & { target: TestTarget },
  ports: Ports,
  task: Task,
): Promise<Attempted> {
  const { blobs, sandboxes, agents } = ports;
  await task.ledger.requireBudget();
  const { kind, detail: why } = await sandboxes.status(target.content.recipe.toolchain, task.signal);
  const unconfined = new CouldNotRun(
    "unsupported",
    `An agent's commands run only in a container, with no network. ${why}`,
  );
  if (kind === "local") throw unconfined;
  const { sandbox, environment } = await prepareBench(target, ports, task);
  if (!sandbox.openShell || !sandbox.installKit) throw unconfined;
  const kits: Record<string, string> = {};
  for (const [folder, kit] of Object.entries(await agents.kitsFor(assignment.definition))) {
    kits[folder] = await sandbox.installKit(kit, environment, task);
  }
  const shell = await sandbox.openShell(environment, Math.ceil(assignment.limits.minutes * 60) + GRACE_SECONDS, kits);

  try {
    task.step("Starting the agent", 0.2);
    const started = performance.now();
    const { ending, detail, steps, trajectory, log, patch: own, ...spent } = await agents.run(assignment, shell, task);
    const duration_seconds = (performance.now() - started) / 1000;
    // What a crash leaves behind may be half an edit, and is not the agent's answer.
    const patch = ending === "crashed" ? "" : (own ?? (await shell.changes()));
    const ended =
      patch === null
        ? { ending: "crashed" as const, detail: "It ended its container, broke its repository or changed too much." }
        : { ending, detail };
    task.log(`\n${ended.detail}\n`);
    const redacted = agentRunOf(trajectory, trajectory).trajectory;
    return {
      ...ended,
      ...spent,
      model_calls: steps,
      duration_seconds,
      patch_blob: blobs.put(patch ?? ""),
      trajectory_blob: redacted && blobs.put(redacted()),
      log_blob: blobs.put(log),
    };
  } finally {
    await shell.close();
  }
}

function workOn(context: Context, release: string, instanceId: string): { target: TestTarget; statement: string } {
  const released = getReleasedInstance(context, instanceId, undefined, release);
  const version = findVersion(context, released.version);
  const verification = findVerification(context, released.verification_id);
  return { target: targetOf(context, version, "uploaded", verification), statement: problemStatement(version.content) };
}

export const attemptStage: Stage<"attempt", { run_id: number; instance_id: string }> = defineStage({
  kind: "attempt",
  label: "Agent",
  needs: ["sandbox", "model"],
  needsContainer: () => true,
  limit: "own",
  priority: PRIORITY.agents,
  subject: z.object({ run_id: z.int(), instance_id: z.string() }),
  link: ({ subject }) => ({ noun: "run", url: `/agents/runs/${subject.run_id}` }),
  prepare(context, job) {
    const { run_id, instance_id } = job.subject;
    const { definition, limits, release } = findRun(context, run_id);
    return { definition, limits, ...workOn(context, release, instance_id) };
  },
  run: attemptInstance,
  commit: (context, job, attempted) => recordAttempt(context, { ...job.subject, job_id: job.id, ...attempted }),
});

const trialSchema = z.object({ experiment_id: z.int(), ...slotSchema.shape });

export const trialStage: Stage<"trial", z.infer<typeof trialSchema>> = defineStage({
  kind: "trial",
  label: "Experiment",
  needs: ["sandbox", "model"],
  needsContainer: () => true,
  limit: "own",
  priority: PRIORITY.agents,
  subject: trialSchema,
  link: ({ subject }) => ({ noun: "experiment", url: `/agents/experiments/${subject.experiment_id}` }),
  prepare(context, job) {
    const { experiment_id, arm, instance_id } = job.subject;
    const { plan, loop_id } = findExperiment(context, experiment_id);
    if (loop_id) requireLoopBudget(context, loop_id);
    const { arms, limits, release } = plan;
    return { definition: (arms[arm] as Arm).definition, limits, ...workOn(context, release, instance_id) };
  },
  // The hash is of what the agent is started with, so that the gate can hold it against the plan's.
  run: async (input, ports, task) => ({
    ...(await attemptInstance(input, ports, task)),
    definition_hash: fingerprintOf(input.definition),
  }),
  commit(context, job, tried) {
    recordTrial(context, job, tried);
    advanceLoop(context, job.batch);
  },
});
