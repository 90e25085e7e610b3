import { z } from "zod";
import { causeSchema } from "../../engine/base";
import { callOutcomeSchema, messageSchema, sandboxStatusSchema } from "../../engine/task";
import { jobStateSchema } from "../rules/states";
import { deliveryFailureSchema, deliveryStateSchema, eventTypeSchema } from "../rules/webhook";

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
export type JobQueueView = z.infer<typeof queueView>;

export const fleetView = z.object({
  redis: z.enum(["off", "up", "down"]).describe("As the server finds it. Off without BUGSMITH_REDIS_URL"),
  workers: z.array(workerView),
  queues: z.array(queueView).describe("A row for each kind of job that is queued, running or paused"),
  failures: z.array(jobView).describe("The latest jobs that could not run and have not been tried again"),
});
export type FleetView = z.infer<typeof fleetView>;

export const logWindowView = z.object({
  size: z.int().describe("Of the whole log, in bytes"),
  windows: z.int().describe("How many the log has"),
  index: z.int(),
  text: z.string(),
  continues: z.boolean().describe("Whether its first line began in an earlier window"),
  colours: z.string().describe("The colour codes just before it"),
  rest: z.string().describe("More of its last line, where the next window continues that"),
});
export type LogWindowView = z.infer<typeof logWindowView>;

export const logLinesView = z.object({
  lines: z.int(),
  lines_before: z.array(z.int()).describe("For each window, how many lines begin before it"),
});

const logPlaceView = z.object({
  line: z.int(),
  window: z.int(),
  row: z.int().describe("Among the lines of its window, from 0"),
});

export const logMatchesView = z.object({
  total: z.int().describe("How many lines match. A line counts once in each window where it does"),
  windows: z.array(z.object({ index: z.int(), total: z.int() })),
  first: logPlaceView.nullable(),
});

export const firstMatchView = logMatchesView.pick({ first: true });

export type LogWindow = Omit<LogWindowView, "size" | "windows">;
export type LineIndex = z.infer<typeof logLinesView>;
export type LogMatches = z.infer<typeof logMatchesView>;

export const callSummary = z.object({
  id: z.int(),
  job_id: z.int().nullable(),
  prompt_version: z.string(),
  endpoint: z.string(),
  model_asked: z.string(),
  model: z.string().nullable().describe("The model that answered, as its reply names it"),
  outcome: callOutcomeSchema,
  error: z.string().nullable(),
  input_tokens: z.int().nullable(),
  output_tokens: z.int().nullable(),
  cost_usd: z.number().nullable().describe("Null where it is unknown: no price is set, or no usage was reported"),
  duration_ms: z.int(),
  request_blob: z.string(),
  response_blob: z.string().nullable(),
  created_at: z.string(),
});
export type CallSummary = z.infer<typeof callSummary>;

export const callView = callSummary.extend({
  messages: z.array(messageSchema.extend({ role: z.string().describe("An agent's may be any, such as tool") })),
  reply: z.string().nullable(),
});
export type CallView = z.infer<typeof callView>;

export const deliveryView = z.object({
  id: z.number(),
  event_id: z.string().describe("What the receiver sees as its id"),
  type: eventTypeSchema,
  data: z.record(z.string(), z.unknown()),
  state: deliveryStateSchema,
  failures: z.array(deliveryFailureSchema),
  next_attempt_at: z.string().nullable(),
  created_at: z.string(),
  ended_at: z.string().nullable(),
});

export type DeliveryView = z.infer<typeof deliveryView>;

export const webhookView = z.object({
  host: z.string().nullable().describe("Null without a webhook. The rest of its address may be a secret"),
  deliveries: z.array(deliveryView),
  older: z.number().nullable().describe("Give it as `before` for the next page"),
});

export type WebhookView = z.infer<typeof webhookView>;
