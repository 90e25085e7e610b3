import { and, eq, isNull, ne, sql } from "drizzle-orm";
import { hasRow } from "../../../db/rows";
import { agentAttempts, agentRuns, jobs } from "../../../db/schema";
import { CouldNotRun, orRefusal, Refusal } from "../../engine/base";
import { repairPrediction } from "../../engine/patch";
import { type Entering, isSameSystem, placeOf, requireOneEntry, settingsOf, storeSubmission } from "../../grade";
import { redactConfiguration } from "../../grade/rules";
import { atomically, BATCH, type Context, isOpenJob } from "../../platform";
import { mergeUsage } from "../../platform/rules";
import { listMembers } from "../../release";
import { configurationOf } from "../rules/agents/definition";
import { type AgentRun, attemptsOf, findRun } from "./read";

function enteringOf({ blobs }: Context, run: AgentRun): Entering {
  const { definition, limits, release, split, system } = run;
  return {
    release,
    split: split ?? undefined,
    name: system,
    private: run.private,
    replace: false,
    agent: definition.name,
    model: definition.model,
    configuration_blob: blobs.put(redactConfiguration(configurationOf(definition, limits))),
  };
}

function othersUnderWayAs(context: Context, { id, system }: AgentRun): AgentRun[] {
  const hasItsName = sql`lower(${agentRuns.system}) = lower(${system})`;
  const isOther = and(hasItsName, ne(agentRuns.id, id), isNull(agentRuns.submission_id));
  const runs = context.db.select().from(agentRuns).where(isOther).all();
  return runs.filter((run) => hasRow(context.db, jobs, and(eq(jobs.batch, BATCH.agentRun(run.id)), isOpenJob)));
}

/** Makes every refusal that handing in could, before tokens are spent. Runs that are under way may end first. */
export function requireRoomOnBoard(context: Context, run: AgentRun): void {
  const entering = enteringOf(context, run);
  const { name, standing } = placeOf(context, entering);
  const others = othersUnderWayAs(context, run)
    .map((other) => ({ id: other.id, ...enteringOf(context, other) }))
    .filter((other) => isSameSystem(other, entering));
  const unlike = others.find((other) => other.private !== run.private);
  if (unlike && !settingsOf(context, name).private) {
    const how = unlike.private ? "private" : "public";
    throw new Refusal("conflict", `Run ${unlike.id} is under way as "${name}", and is ${how}. Choose another name.`);
  }
  requireOneEntry(name, [...standing, ...others, entering]);
}

/** Once every instance has its attempt, the patches become a submission like any other. */
export function handInIfComplete(context: Context, run: AgentRun): void {
  const { db, blobs } = context;
  const members = listMembers(context, run.release, run.split);
  const attempts = attemptsOf(context, run.id);
  if (run.submission_id !== null || attempts.size < members.length) return;

  const predictions = members.flatMap((member) => {
    const attempt = attempts.get(member.instance_id);
    if (!attempt) return [];
    const { patch_blob, trajectory_blob } = attempt;
    return { member, ...repairPrediction(blobs.readText(patch_blob)), trajectory_blob, usage: mergeUsage(attempt) };
  });
  const entering = enteringOf(context, run);
  atomically(context, () => {
    const submission_id = storeSubmission(context, entering, predictions, { reuse: true });
    db.update(agentRuns).set({ submission_id }).where(eq(agentRuns.id, run.id)).run();
  });
}

/** If the run can't be entered, its attempts are kept, and resuming it enters it. */
export function recordAttempt(context: Context, attempt: typeof agentAttempts.$inferInsert): CouldNotRun | undefined {
  context.db.insert(agentAttempts).values(attempt).onConflictDoNothing().run();
  const refusal = orRefusal(() => handInIfComplete(context, findRun(context, attempt.run_id)));
  return refusal ? new CouldNotRun("bad_input", refusal.message) : undefined;
}
