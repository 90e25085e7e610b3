import { and, eq, isNull, ne, sql } from "drizzle-orm";
import { z } from "zod";
import { hasRow } from "../../../db/rows";
import { agentAttempts, agentRuns, jobs } from "../../../db/schema";
import { CouldNotRun, clip, orRefusal, parseInput, Refusal, visible } from "../../engine/base";
import { repairPrediction } from "../../engine/patch";
import {
  type Entering,
  isSameSystem,
  placeOf,
  requireOneEntry,
  retrySubmission,
  settingsOf,
  storeSubmission,
  submissionSchema,
} from "../../grade";
import { redactConfiguration } from "../../grade/rules";
import { atomically, audit, authorise, BATCH, type Context, cancelBatch, enqueue, isOpenJob } from "../../platform";
import { mergeUsage, modelNameSchema, splitSchema } from "../../platform/rules";
import { listMembers } from "../../release";
import { MINI } from "../rules/agents/built-in";
import { CURRENT, configurationOf, limitsSchema } from "../rules/agents/definition";
import type { AgentRunView, GridForecast } from "../views/learning";
import { currentOf, findDefinition, readyToRun } from "./definitions";
import { forecastCost, totalCost } from "./forecast";
import { type AgentRun, attemptsOf, findRun, getAgentRun } from "./read";

const MOST_RUNS = 25;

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
function requireRoomOnBoard(context: Context, run: AgentRun): void {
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
function handInIfComplete(context: Context, run: AgentRun): void {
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

export const agentRunSchema = limitsSchema.extend({
  agent: z.string().default(MINI).describe(`Its name, which ${CURRENT} may follow`),
  model: modelNameSchema.optional().describe("By default, its definition's, or else the solver"),
  release: z.string(),
  split: splitSchema.optional(),
  name: submissionSchema.shape.name.optional().describe("On the leaderboard. By default, the agent's and its model's"),
  private: submissionSchema.shape.private,
});

function queueAttempts(context: Context, run: AgentRun): void {
  if (run.submission_id === null) requireRoomOnBoard(context, run);
  const made = attemptsOf(context, run.id);
  for (const { instance_id } of listMembers(context, run.release, run.split)) {
    if (made.has(instance_id)) continue;
    enqueue(context, {
      kind: "attempt",
      subject: { run_id: run.id, instance_id },
      batch: BATCH.agentRun(run.id),
      title: `${run.definition.name} on ${instance_id}`,
    });
  }
}

type PlannedRun = Omit<AgentRun, "id" | "created_at" | "submission_id">;

function planRun(context: Context, request: z.output<typeof agentRunSchema>): PlannedRun {
  const { agent, model, release, split = null, name, private: isPrivate, ...limits } = request;
  const found = agent.endsWith(CURRENT)
    ? currentOf(context, agent.slice(0, -CURRENT.length)).definition
    : findDefinition(context, agent);
  if (listMembers(context, release, split).length === 0) {
    throw new Refusal("conflict", `The ${split} split of ${release} is empty.`);
  }
  const definition = readyToRun(context, { ...found, model: model ?? found.model }, limits);
  const system = visible(name ?? clip(`${definition.name} + ${definition.model}`, 100));
  return { definition, limits, release, split, system, private: isPrivate };
}

function launch(context: Context, planned: PlannedRun): AgentRunView {
  const run = context.db.insert(agentRuns).values(planned).returning().get();
  queueAttempts(context, run);
  audit(context, "run.start", run.id, { agent: run.definition.name, release: run.release });
  return getAgentRun(context, run.id);
}

export function startAgentRun(context: Context, input: unknown): AgentRunView {
  authorise(context, "curator");
  const planned = planRun(context, parseInput(agentRunSchema, input));
  return atomically(context, () => launch(context, planned));
}

export const gridSchema = agentRunSchema.omit({ agent: true, model: true }).extend({
  agents: z.array(z.string()).min(1, "must name an agent").max(MOST_RUNS),
  models: z.array(modelNameSchema).max(MOST_RUNS).default([]).describe("With none, each agent has its own"),
});

function planGrid(context: Context, input: unknown): PlannedRun[] {
  authorise(context, "curator");
  const { agents, models, ...shared } = parseInput(gridSchema, input);
  const cells = [...new Set(agents)].flatMap((agent) =>
    [...new Set(models.length > 0 ? models : [undefined])].map((model) => ({ agent, model })),
  );
  if (cells.length > MOST_RUNS)
    throw new Refusal("bad_input", `That makes ${cells.length} runs, and the limit is ${MOST_RUNS}.`);
  if (shared.name && cells.length > 1) throw new Refusal("bad_input", "A name can be given only to one run.");
  return cells.map((cell) => planRun(context, { ...shared, ...cell }));
}

/** Runs each agent with each model. If one of the runs is refused, none starts. */
export function startGrid(context: Context, input: unknown): AgentRunView[] {
  const planned = planGrid(context, input);
  return atomically(context, () => planned.map((run) => launch(context, run)));
}

export function forecastGrid(context: Context, input: unknown): GridForecast {
  const runs = planGrid(context, input).map(({ definition: { name, model }, limits, release, split }) => {
    const attempts = listMembers(context, release, split).length;
    return { agent: name, model, attempts, cost: forecastCost(context, name, model, attempts, limits) };
  });
  return { runs, cost: totalCost(runs.map(({ cost }) => cost)), day_cap: context.config.caps.day };
}

/** The attempts that have ended are kept. Those under way are dropped, and start afresh when it resumes. */
export function stopAgentRun(context: Context, id: number): AgentRunView {
  authorise(context, "curator");
  return atomically(context, () => {
    cancelBatch(context, BATCH.agentRun(findRun(context, id).id));
    audit(context, "run.stop", id);
    return getAgentRun(context, id);
  });
}

/** Goes on with what was stopped or could not run. A crash or a limit is a result, and stays. */
export function resumeAgentRun(context: Context, id: number): AgentRunView {
  authorise(context, "curator");
  return atomically(context, () => {
    const run = findRun(context, id);
    queueAttempts(context, run);
    handInIfComplete(context, run);
    if (run.submission_id !== null) retrySubmission(context, run.submission_id);
    audit(context, "run.resume", id);
    return getAgentRun(context, id);
  });
}
