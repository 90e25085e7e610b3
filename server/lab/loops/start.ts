import { eq, lte } from "drizzle-orm";
import { z } from "zod";
import { loopSchedules, loops } from "../../../db/schema";
import { DAY_MS, orRefusal, parseInput, Refusal } from "../../engine/base";
import { atomically, audit, authorise, BATCH, type Context, cancelBatch, retryStuckJobs } from "../../platform";
import { findRelease, listReleaseNames } from "../../release";
import { findDefinition } from "../agents/definitions";
import { loopSettingsSchema } from "../rules/experiments/loop";
import type { CurrentView, LoopView } from "../views/learning";
import { advanceLoop, planFor } from "./advance";
import { getCurrent, getLoop, loopsOf } from "./read";

export const loopRequestSchema = loopSettingsSchema.extend({
  release: z.string().optional().describe("By default, the latest"),
});

function refuseSecond(context: Context, agent: string): void {
  const busy = loopsOf(context, agent).find(({ state }) => state === "running" || state === "paused");
  if (busy) throw new Refusal("conflict", `Loop ${busy.id} is still at work on ${agent}.`);
}

export function startLoop(context: Context, input: unknown): LoopView {
  authorise(context, "curator");
  const { release = listReleaseNames(context)[0] ?? "", ...given } = parseInput(loopRequestSchema, input);
  const settings = { ...given, agent: findDefinition(context, given.agent).name };
  findRelease(context, release);
  return atomically(context, () => {
    refuseSecond(context, settings.agent);
    const loop = context.db.insert(loops).values({ release, settings, started_by: context.actor }).returning().get();
    // What would stop it later is refused now.
    for (const split of ["train", "test"] as const) planFor(context, loop, split);
    advanceLoop(context, BATCH.loop(loop.id));
    audit(context, "loop.start", settings.agent, { loop: loop.id, release, budget: settings.budget });
    return getLoop(context, loop.id);
  });
}

export function stopLoop(context: Context, id: number): LoopView {
  authorise(context, "curator");
  return atomically(context, () => {
    // A grade that came in would take the next step.
    cancelBatch(context, BATCH.loop(id));
    const loop = getLoop(context, id);
    audit(context, "loop.stop", loop.settings.agent, { loop: id });
    return loop;
  });
}

export function resumeLoop(context: Context, id: number): LoopView {
  authorise(context, "curator");
  return atomically(context, () => {
    if (getLoop(context, id).steps.at(-1)?.kind === "end") throw new Refusal("conflict", `Loop ${id} has ended.`);
    retryStuckJobs(context, { batch: BATCH.loop(id) });
    return getLoop(context, id);
  });
}

export const loopScheduleSchema = loopSettingsSchema.extend({
  every_days: z.coerce.number<number>().int().min(0).max(365).describe("0 ends the schedule"),
  budget: loopSettingsSchema.shape.budget.optional(),
});

const after = (days: number, now: number): string => new Date(now + days * DAY_MS).toISOString();

export function scheduleLoop(context: Context, input: unknown): CurrentView {
  authorise(context, "curator");
  const { every_days, ...given } = parseInput(loopScheduleSchema, input);
  const { name } = findDefinition(context, given.agent);
  const agent = name.toLowerCase();
  return atomically(context, () => {
    context.db.delete(loopSchedules).where(eq(loopSchedules.agent, agent)).run();
    if (every_days > 0) {
      const settings = parseInput(loopSettingsSchema, given);
      const due_at = after(every_days, Date.now());
      context.db.insert(loopSchedules).values({ agent, every_days, settings, due_at }).run();
    }
    audit(context, "loop.schedule", name, { every_days, budget: given.budget });
    return getCurrent(context, name);
  });
}

/** One that can't start is skipped until its next turn, and says why. */
export function startLoopsIfDue(context: Context, now = Date.now()): void {
  const { db } = context;
  const due = db
    .select()
    .from(loopSchedules)
    .where(lte(loopSchedules.due_at, after(0, now)));
  if (!due.get()) return;
  atomically(context, () => {
    for (const { agent, every_days, settings } of due.all()) {
      const started = orRefusal(() => startLoop(context, settings));
      const skipped = started instanceof Refusal ? started.message : null;
      db.update(loopSchedules)
        .set({ skipped, due_at: after(every_days, now) })
        .where(eq(loopSchedules.agent, agent))
        .run();
    }
  });
}
