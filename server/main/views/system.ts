import { z } from "zod";
import { candidateView } from "../../collect";
import { capSchema, sandboxStatusSchema, spendingSchema } from "../../engine/task";
import { connectionsView, jobView, modelView, pauseView } from "../../platform";
import { outlookView, suspectView } from "../../release";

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
  ...outlookView.shape,
  awaiting_triage: z.int().describe("Discovered or imported, and not yet kept or dropped"),
  suspects: z
    .array(suspectView)
    .describe("Released instances whose gold patch failed during a grading, and that have not been checked since"),
  awaiting_look: z.int().describe("Predictions flagged for tampering that no curator has looked at"),
  latest_release: z.string().nullable(),
  has_submission: z.boolean(),
  candidates: z
    .array(candidateView.extend({ decided: z.enum(["approved", "rejected"]).nullable().describe("In review") }))
    .describe("Those that someone wants reproduced"),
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

export const settingsView = z.object({
  ...connectionsView.shape,
  model: modelView.nullable().describe("The judge"),
  caps: z.object({ job: capSchema, day: capSchema }),
  repair: capSchema
    .extend({ rounds: z.int(), minutes: z.int() })
    .describe("For one attempt at reproducing a candidate"),
  today: z.object({
    calls: z.int(),
    cost_usd: z.number().nullable(),
    calls_of_unknown_cost: z.int(),
    counted: spendingSchema.describe("Towards the day's cap, with estimates"),
  }),
  judge: z.object({ votes: z.int(), prompts: z.array(z.string()) }),
  variables: z.array(z.object({ name: z.string(), value: z.string().nullable(), is_set: z.boolean() })),
});
export type SettingsView = z.infer<typeof settingsView>;
