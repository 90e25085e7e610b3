import { z } from "zod";
import { sandboxStatusSchema } from "../domain/sandbox-status";
import { deliveryFailureSchema, deliveryStateSchema, eventTypeSchema } from "../domain/webhook";
import { candidateView } from "./candidates";
import { jobView, pauseView } from "./jobs";

export const statusView = z.object({
  worker_running: z.boolean(),
  awaits_workers: z.boolean().describe("Tests are left to workers on other machines, and none can run them now"),
  sandbox: sandboxStatusSchema.nullable().describe("As the worker found it. Null while it is looking"),
  allow_unisolated: z.boolean().describe("The operator's stored opt-in"),
  active_jobs: z.int(),
  paused: z.array(pauseView),
  awaiting_triage: z.int(),
  awaiting_review: z.int(),
});
export type StatusView = z.infer<typeof statusView>;

export const overviewView = z.object({
  funnel: z.object({ candidates: z.int(), verified: z.int(), approved: z.int(), released: z.int() }),
  awaiting_review: z.int(),
  awaiting_release: z.int(),
  release_due: z
    .object({ name: z.string(), due_on: z.string(), changes: z.string() })
    .nullable()
    .describe("The draft, once its month has come"),
  awaiting_triage: z.int().describe("Discovered or imported, and not yet kept or dropped"),
  suspects: z
    .array(z.object({ instance_id: z.string(), verification_id: z.int() }))
    .describe("Released instances whose gold patch failed during a grading, and that have not been checked since"),
  awaiting_look: z.int().describe("Predictions flagged for tampering that no curator has looked at"),
  latest_release: z.string().nullable(),
  has_submission: z.boolean(),
  candidates: z.array(candidateView).describe("Those that someone wants reproduced"),
  under_way: z.int().describe("How many of all such candidates are queued or running"),
  starters: z.object({ total: z.int(), could_not_run: z.int() }),
  active_jobs: z.array(jobView),
  total_active_jobs: z.int(),
});
export type OverviewView = z.infer<typeof overviewView>;

export const doctorView = z.object({
  ok: z.boolean().describe("False when something that Bugsmith can't do without is missing"),
  checks: z.array(
    z.object({
      name: z.string(),
      ok: z.boolean(),
      required: z.boolean(),
      detail: z.string(),
      fix: z.string().nullable(),
    }),
  ),
});
export type DoctorView = z.infer<typeof doctorView>;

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
