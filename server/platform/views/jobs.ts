import { z } from "zod";
import { causeSchema } from "../../engine/base";
import { sandboxStatusSchema } from "../../engine/task";
import { jobStateSchema } from "../rules/states";

export const stageView = z.object({ kind: z.string(), label: z.string() });
export type StageView = z.infer<typeof stageView>;

export const jobView = z.object({
  id: z.int(),
  ...stageView.shape,
  title: z.string(),
  subject: z.string().describe("What it works on: an id, a version's hash, or JSON where it has several parts"),
  link: z.object({ noun: z.string(), url: z.string() }).describe("The page that shows its result"),
  batch: z
    .string()
    .describe("What it was asked for: candidate:ID, submission:ID, prediction:ID, judge:ID, narrowing:ID or discovery"),
  state: jobStateSchema,
  attempts: z.int(),
  worker: z.string().nullable().describe("The worker on another machine that had its last attempt"),
  step: z.string().nullable(),
  progress: z.number(),
  cause: causeSchema.nullable(),
  error: z.string().nullable(),
  created_at: z.string(),
  started_at: z.string().nullable(),
  finished_at: z.string().nullable(),
});
export type JobView = z.infer<typeof jobView>;

export const pauseView = z.object({
  cause: causeSchema.nullable(),
  reason: z.string(),
  jobs: z.int(),
  job_id: z.int().describe("The newest of them"),
});
export type PauseView = z.infer<typeof pauseView>;

export const jobLogView = z.object({
  text: z.string(),
  next: z.int().describe("The offset to ask for next"),
  active: z.boolean(),
});
export type JobLogView = z.infer<typeof jobLogView>;

const workerView = z.object({
  id: z.string(),
  name: z.string().nullable().describe("Null for the server's own"),
  state: z.enum(["working", "idle", "hindered", "lost"]),
  slots: z.int(),
  sandbox: sandboxStatusSchema.nullable(),
  model: z.string().nullable(),
  seen_at: z.string(),
  hindrances: z.array(z.string()).describe("Why it can't take some jobs, and what to do"),
  jobs: z.array(jobView).describe("Those that it is running"),
});
export type WorkerView = z.infer<typeof workerView>;

const queueView = z.object({
  ...stageView.shape,
  queued: z.int(),
  running: z.int(),
  paused: z.int(),
  oldest: z.object({ job_id: z.int(), queued_at: z.string() }).nullable().describe("Of the queued ones"),
  taken_by: z.enum(["server", "workers", "nobody"]),
});
export type QueueView = z.infer<typeof queueView>;

export const fleetView = z.object({
  redis: z.enum(["off", "up", "down"]).describe("As the server finds it. Off without BUGSMITH_REDIS_URL"),
  workers: z.array(workerView),
  queues: z.array(queueView).describe("A row for each kind of job that is queued, running or paused"),
  failures: z.array(jobView).describe("The latest jobs that could not run and have not been tried again"),
});
export type FleetView = z.infer<typeof fleetView>;
