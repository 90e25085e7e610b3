import { z } from "zod";
import type { jobs } from "../../../db/schema";
import { Refusal } from "../../engine/base";
import type { Task } from "../../engine/ports";
import type { Context, Ports } from "../context";
import type { JobKind } from "../rules/states";
import type { Need } from "../rules/workers/placement";
import type { JobView } from "../views/work";

export type Link = JobView["link"];

/** A job as its stage sees it. */
export type JobOn<Subject> = Omit<typeof jobs.$inferSelect, "subject"> & { subject: Subject };

/** All that the program knows of one kind of job. */
export interface Stage<Kind extends string, Subject, Input = unknown, Output = unknown> {
  kind: Kind;
  label: string;
  needs: readonly Need[];
  /** Whether the local sandbox would fail it, so that it waits for a worker that has containers. */
  needsContainer?(input: Input): boolean;
  /**
   * A stage pauses at the day's cap, and at the cap on one job's spending unless it has its `own` limits. With
   * `github` it also pauses whenever another such stage has spent GitHub's one budget of requests.
   */
  limit?: "own" | "github";
  /** It holds unless whoever queues the job gives another. */
  priority: number;
  /** What a job works on. Jobs are stored with it and found by it, so a change to it needs a migration. */
  subject: z.ZodType<Subject>;
  /** The page that shows its result. */
  link(job: JobOn<Subject>): Link;
  /** Reads the database into JSON. */
  prepare(context: Context, job: JobOn<Subject>): Input;
  /** Makes JSON from JSON, with ports and no database. */
  run(input: Input, ports: Ports, task: Task): Promise<Output>;
  /**
   * Stores the result and queues what follows, in the transaction that ends the job. If it returns a `CouldNotRun`,
   * all that is kept, and the job ends as failed.
   */
  commit(context: Context, job: JobOn<Subject>, output: Output): unknown;
}

/** The same type, with `never` wherever JSON would not carry it to another machine. */
type Plain<Value> = Value extends ReadonlyMap<unknown, unknown> | ReadonlySet<unknown> | Date | Uint8Array | Error
  ? never
  : Value extends (...args: never[]) => unknown
    ? never
    : Value extends object
      ? { [Key in keyof Value]: Plain<Value[Key]> }
      : Value;

/** Checks that a stage's three steps fit together. One whose input or output is not JSON gives no `Stage`. */
export function defineStage<Kind extends string, Subject, Input, Output>(
  stage: Stage<Kind, Subject, Input, Output>,
): [Input, Output] extends [Plain<Input>, Plain<Output>] ? Stage<Kind, Subject> : { isNotJson: Input | Output } {
  return stage as never;
}

export type SubjectOf<Kind extends JobKind> = z.infer<Extract<ListedStage, { kind: Kind }>["subject"]>;

type Listed = Pick<Context, "stages">;

export function stageOf({ stages }: Listed, kind: string): Stage<JobKind, unknown> {
  const stage = stages.find((each) => each.kind === kind);
  if (!stage)
    throw new Refusal(
      "bad_input",
      `There is no stage "${kind}". The kinds are ${stages.map((each) => each.kind).join(", ")}.`,
    );
  return stage;
}

/** A subject that is one id is stored as it is, so that queries can join on it. Any other is JSON, in its schema's order. */
export function subjectText<Kind extends JobKind>(context: Listed, kind: Kind, subject: SubjectOf<Kind>): string {
  const schema = stageOf(context, kind).subject;
  return schema instanceof z.ZodString ? schema.parse(subject) : JSON.stringify(schema.parse(subject));
}

export function subjectOf<Kind extends JobKind>(context: Listed, kind: Kind, text: string): SubjectOf<Kind> {
  const { subject } = stageOf(context, kind);
  return subject.parse(subject instanceof z.ZodString ? text : JSON.parse(text)) as SubjectOf<Kind>;
}

const opened = (context: Listed, job: JobOn<string>): JobOn<unknown> => ({
  ...job,
  subject: subjectOf(context, job.kind, job.subject),
});

export const linkOf = (context: Context, job: JobOn<string>): Link =>
  stageOf(context, job.kind).link(opened(context, job));

export const prepareJob = (context: Context, job: JobOn<string>): unknown =>
  stageOf(context, job.kind).prepare(context, opened(context, job));

export const commitJob = (context: Context, job: JobOn<string>, output: unknown): unknown =>
  stageOf(context, job.kind).commit(context, opened(context, job), output);
