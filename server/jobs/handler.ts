import type { Ports } from "../ports";
import type { Task } from "../ports/task";
import type { Context } from "../services/context";
import type { Job } from "../services/jobs/read";

interface Stage<Input, Output> {
  /** Database to JSON. */
  prepare(context: Context, job: Job): Input;
  /** JSON to JSON, with ports and no database. */
  run(input: Input, ports: Ports, task: Task): Promise<Output>;
  /**
   * Stores the result and queues what follows, in the transaction that ends the job. If it returns a `CouldNotRun`,
   * all that is kept, and the job ends as failed.
   */
  commit(context: Context, job: Job, output: Output): unknown;
}

/** Prepares and runs a stage, and gives the commit for the worker to make if it still holds the job. */
export type Handler = (context: Context, ports: Ports, job: Job, task: Task) => Promise<() => unknown>;

export function handlerOf<Input, Output>(stage: Stage<Input, Output>): Handler {
  return async (context, ports, job, task) => {
    const output = await stage.run(stage.prepare(context, job), ports, task);
    return () => stage.commit(context, job, output);
  };
}
