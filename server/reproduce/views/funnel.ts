import { z } from "zod";
import { candidateView, mineView } from "../../collect";
import { passedOverSchema } from "../../collect/rules";
import { pauseView } from "../../platform";
import { funnelStepSchema, missSchema } from "../rules";

const minedCommitView = z.object({
  commit: z.string(),
  title: z.string(),
  committed_at: z.string(),
  passed_over: passedOverSchema.nullable(),
  candidate: candidateView.pick({ id: true, state: true, reason: true, instance_id: true }).nullable(),
});

export const funnelView = z.object({
  mine: mineView,
  counts: z.record(funnelStepSchema, z.int()),
  passed_over: z.array(z.object({ why: passedOverSchema, count: z.int() })),
  misses: z.array(z.object({ miss: missSchema, count: z.int(), reason: z.string().describe("The newest one's") })),
  seconds_left: z.int().nullable().describe("At the pace of the last 20. Null until one has ended"),
  is_active: z.boolean(),
  paused: z.array(pauseView).describe("Of the questions to GitHub about its issues"),
  items: z.array(minedCommitView).describe("Those that `show` asks for, the newest first"),
  total: z.int(),
});
export type FunnelView = z.infer<typeof funnelView>;
