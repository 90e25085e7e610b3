import type { JobKind } from "../domain/states";
import type { Ports } from "../ports";
import type { Task } from "../ports/task";
import { findCandidate, getCandidateRequest } from "../services/candidates/read";
import type { Context } from "../services/context";
import { getPrediction } from "../services/grading/read";
import { recordEvaluation } from "../services/grading/record";
import { findVerification, findVersion, requiredTests } from "../services/instances/evidence";
import { recordVerification, recordVersion } from "../services/instances/record";
import { enqueue } from "../services/jobs/enqueue";
import type { Job } from "../services/jobs/read";
import { allowsUnisolated } from "../services/system/opt-in";
import { assemble } from "../stages/assemble";
import { evaluate } from "../stages/evaluate";
import type { TestTarget } from "../stages/run-tests";
import { verify } from "../stages/verify";

interface Stage<Input, Output> {
  /** Database to JSON. */
  prepare(context: Context, job: Job): Input;
  /** JSON to JSON, with ports and no database. */
  run(input: Input, ports: Ports, task: Task): Promise<Output>;
  /** Stores the result and queues what follows, in the transaction that ends the job. */
  commit(context: Context, job: Job, output: Output): void;
}

/** Prepares and runs a stage, and gives the commit for the worker to make if it still holds the job. */
type Handler = (context: Context, ports: Ports, job: Job, task: Task) => Promise<() => void>;

function handlerOf<Input, Output>(stage: Stage<Input, Output>): Handler {
  return async (context, ports, job, task) => {
    const output = await stage.run(stage.prepare(context, job), ports, task);
    return () => stage.commit(context, job, output);
  };
}

/** Without the operator's opt-in, only a starter bug with its own gold or empty patch may run unisolated. */
function targetOf(context: Context, versionHash: string, patch: "own" | "uploaded"): TestTarget {
  const { content, workspace_blob, candidate_id } = findVersion(context, versionHash);
  const isTrusted = patch === "own" && findCandidate(context, candidate_id).origin === "starter";
  return {
    content,
    workspace_blob,
    may_run_unisolated: isTrusted || allowsUnisolated(context),
    timeout_seconds: context.config.testTimeoutSeconds,
  };
}

export const HANDLERS: Record<JobKind, Handler> = {
  assemble: handlerOf({
    prepare: (context, job) => getCandidateRequest(context, job.subject),
    run: assemble,
    commit(context, job, { content, workspace_blob }) {
      const version = recordVersion(context, job.subject, content, workspace_blob);
      enqueue(context, { ...job, kind: "verify", subject: version });
    },
  }),

  verify: handlerOf({
    prepare: (context, job) => targetOf(context, job.subject, "own"),
    run: verify,
    commit: (context, job, verified) =>
      recordVerification(context, { version: job.subject, job_id: job.id, ...verified }),
  }),

  evaluate: handlerOf({
    prepare(context, job) {
      const { version, verification_id, patch_blob, submission } = getPrediction(context, Number(job.subject));
      return {
        target: targetOf(context, version, submission?.control ? "own" : "uploaded"),
        patch_blob,
        required: requiredTests(findVerification(context, verification_id).finding),
      };
    },
    run: evaluate,
    commit: (context, job, evaluated) => recordEvaluation(context, Number(job.subject), evaluated),
  }),
};
