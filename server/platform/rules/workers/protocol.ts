import { z } from "zod";
import {
  type Cause,
  CouldNotRun,
  causeSchema,
  isDiskFull,
  messageOf,
  Paused,
  pauseCauseSchema,
  Refusal,
  ranOutOfRoom,
  SAYS_DISK_FULL,
} from "../../../engine/base";
import { type ModelRole, modelCallSchema, sandboxStatusSchema } from "../../../engine/task";
import type { ConnectedModel } from "../providers";
import { modelRoleSchema } from "../providers";

/** Names one attempt at a job. Only while the job's row says the same does that attempt hold it. */
export const ticketSchema = z.object({
  id: z.int(),
  attempts: z.int(),
  started_at: z.string().nullable(),
  lease_owner: z.string().nullable(),
});
export type Ticket = z.infer<typeof ticketSchema>;

export const ticketKey = ({ id, attempts, started_at }: Ticket): string =>
  `${id}-${attempts}-${Date.parse(started_at ?? "")}`;

const pauseSchema = z.object({ why: pauseCauseSchema, message: z.string(), waitMs: z.number() });

const jobEndSchema = z.discriminatedUnion("ending", [
  z.object({ ending: z.literal("done"), output: z.unknown().optional() }),
  pauseSchema.extend({ ending: z.literal("paused") }),
  z.object({ ending: z.literal("failed"), why: causeSchema, message: z.string(), stack: z.string().optional() }),
]);
export type JobEnd = z.infer<typeof jobEndSchema>;

function causeOf(error: unknown): Cause {
  if (error instanceof CouldNotRun) return error.why;
  return error instanceof Refusal ? "bad_input" : "unexpected";
}

export function endOfError(error: unknown): JobEnd {
  if (error instanceof Paused)
    return { ending: "paused", why: error.why, message: error.message, waitMs: error.waitMs };
  const why = causeOf(error);
  // A refusal may repeat what it refuses.
  if (isDiskFull(error) || (why !== "bad_input" && SAYS_DISK_FULL.test(messageOf(error)))) {
    return endOfError(ranOutOfRoom(messageOf(error)));
  }
  const stack = why === "unexpected" && error instanceof Error ? error.stack : undefined;
  return { ending: "failed", why, message: messageOf(error), stack };
}

/** A prepared stage, on its way to a worker. */
export const assignmentSchema = z.object({
  ticket: ticketSchema,
  kind: z.string(),
  input: z.unknown(),
  /** Stages read these without waiting, so they are fetched first. */
  blobs: z.array(z.string()),
  /** The server's, since a result is reused by it. */
  memory_mb: z.int(),
});
export type Assignment = z.infer<typeof assignmentSchema>;

export const resultSchema = z.object({ ticket: ticketSchema, outcome: jobEndSchema, log: z.string() });
export type Result = z.infer<typeof resultSchema>;

export const workerNameSchema = z.string().regex(/^\w[\w.-]{0,99}$/, "must be letters, digits, dots and dashes");

/** What must be alike for a call to mean the same, and cost the same, on two machines. */
export function modelLabel(connected: {
  models(): ConnectedModel[];
  modelFor(role: ModelRole): ConnectedModel | null;
}): string | null {
  const models = connected.models();
  const labels = models.map(({ name, effort, prices }) => {
    const roles = modelRoleSchema.options.filter((role) => connected.modelFor(role)?.name === name);
    return [
      name,
      effort && !name.endsWith(effort) && `with ${effort} effort`,
      prices && `at $${prices.input} and $${prices.output}`,
      models.length > 1 && roles.length > 0 && `as ${roles.join(" and ")}`,
    ]
      .filter(Boolean)
      .join(" ");
  });
  return labels.sort().join(", ") || null;
}

const beatSchema = z.object({
  id: z.uuid(),
  name: workerNameSchema,
  version: z.string().max(100),
  slots: z.int().min(1).max(64),
  sandbox: sandboxStatusSchema.nullable(),
  model: z.string().max(20_000).nullable(),
  reaches_redis: z.boolean(),
  jobs: z.array(z.object({ ticket: ticketSchema, step: z.string().nullable(), progress: z.number(), log: z.string() })),
});
export type Beat = z.infer<typeof beatSchema>;

export const OFF_REDIS =
  "It can't reach the server's Redis, so it gets no jobs. Check the address, password and database in its BUGSMITH_REDIS_URL.";

/** What a worker can ask of its server, beside blobs. Each is safe to send again when no answer came. */
export const CALLS = {
  hello: { request: beatSchema.pick({ version: true }), answer: z.null() },
  beat: { request: beatSchema, answer: z.object({ held: z.array(z.string()) }) },
  leave: { request: z.object({ id: z.uuid() }), answer: z.null() },
  irreplaceable: { request: z.object({}), answer: z.array(z.string()) },
  budget: { request: z.object({ job_id: z.int() }), answer: pauseSchema.nullable() },
  record: { request: z.object({ job_id: z.int(), call_key: z.uuid(), call: modelCallSchema }), answer: z.int() },
  recall: {
    request: z.object({ job_id: z.int(), question_key: z.string() }),
    answer: z.object({ id: z.int(), reply: z.string(), model: z.string() }).nullable(),
  },
} as const;

export type CallName = keyof typeof CALLS;
export type CallRequest<Name extends CallName> = z.infer<(typeof CALLS)[Name]["request"]>;
export type CallAnswer<Name extends CallName> = z.infer<(typeof CALLS)[Name]["answer"]>;

export const WORKER_API = "/api/worker/";
