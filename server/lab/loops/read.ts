import { and, desc, eq, sql } from "drizzle-orm";
import { finderOf } from "../../../db/rows";
import { jobs, loopSchedules, loopSteps, loops, modelCalls } from "../../../db/schema";
import type { Spending } from "../../engine/task";
import { authorise, BATCH, type Context, isOpenJob, isStuck, spentOn } from "../../platform";
import { currentOf, promotionsOf } from "../agents/definitions";
import { progressOf, stateOf } from "../agents/read";
import { pointsOf } from "../experiments/gate";
import type { LoopStep } from "../rules/experiments/loop";
import type { CurrentView, LoopView } from "../views/learning";

const RECENT = 10;

export type Loop = typeof loops.$inferSelect;

export const findLoop = finderOf(loops, "loop");

export function stepsOfLoop({ db }: Context, id: number): LoopStep[] {
  const rows = db.select().from(loopSteps).where(eq(loopSteps.loop_id, id)).orderBy(loopSteps.id).all();
  return rows.map(({ step }) => step);
}

export const spentByLoop = (context: Context, id: number): Spending =>
  spentOn(context, sql`${modelCalls.job_id} in (select id from jobs where batch = ${BATCH.loop(id)})`);

function standingOf(context: Context, id: number, last: LoopStep | undefined): Pick<LoopView, "state" | "reason"> {
  if (last?.kind === "end") return { state: last.ending, reason: last.reason };
  const isOwn = eq(jobs.batch, BATCH.loop(id));
  const unfinished = [isOpenJob, isStuck].flatMap((is) => context.db.select().from(jobs).where(and(isOwn, is)).all());
  const { state = "running", reason = null } = stateOf(unfinished.map(progressOf)) ?? {};
  return { state: state === "grading" || state === "graded" ? "running" : state, reason };
}

export function getLoop(context: Context, id: number): LoopView {
  authorise(context, "curator");
  const { release, settings, created_at } = findLoop(context, id);
  const steps = stepsOfLoop(context, id);
  const spent = spentByLoop(context, id);
  return { id, release, settings, created_at, steps, spent, ...standingOf(context, id, steps.at(-1)) };
}

/** The latest, newest first. */
export function loopsOf(context: Context, agent: string): LoopView[] {
  const isOwn = sql`lower(${loops.settings} ->> '$.agent') = lower(${agent})`;
  const latest = context.db.select().from(loops).where(isOwn).orderBy(desc(loops.id)).limit(RECENT).all();
  return latest.map(({ id }) => getLoop(context, id));
}

export function getCurrent(context: Context, name: string): CurrentView {
  authorise(context, "curator");
  const { definition, promotion } = currentOf(context, name);
  const agent = definition.name;
  return {
    agent,
    definition,
    promotion,
    promotions: promotionsOf(context, agent).map(({ view }) => view),
    points: pointsOf(context, agent),
    loops: loopsOf(context, agent),
    schedule: context.db.select().from(loopSchedules).where(eq(loopSchedules.agent, agent.toLowerCase())).get() ?? null,
  };
}
