import { z } from "zod";
import { agentRuns } from "../../../db/schema";
import { clip, parseInput, Refusal, visible } from "../../engine/base";
import { retrySubmission, submissionSchema } from "../../grade";
import { atomically, audit, authorise, BATCH, type Context, cancelBatch, enqueue } from "../../platform";
import { splitSchema } from "../../platform/rules";
import { listMembers } from "../../release";
import { limitsSchema } from "../rules/agents/attempt";
import { CURRENT, MINI } from "../rules/agents/definition";
import type { AgentRunView } from "../views/agents";
import { currentOf } from "./current";
import { findDefinition, readyToRun } from "./definitions";
import { handInIfComplete, requireRoomOnBoard } from "./hand-in";
import { type AgentRun, attemptsOf, findRun, getAgentRun } from "./read";

export const agentRunSchema = limitsSchema.extend({
  agent: z.string().default(MINI).describe(`Its name, which ${CURRENT} may follow`),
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

export function startAgentRun(context: Context, input: unknown): AgentRunView {
  authorise(context, "curator");
  const { agent, release, split, name, private: isPrivate, ...limits } = parseInput(agentRunSchema, input);
  const found = agent.endsWith(CURRENT)
    ? currentOf(context, agent.slice(0, -CURRENT.length)).definition
    : findDefinition(context, agent);
  if (listMembers(context, release, split).length === 0) {
    throw new Refusal("conflict", `The ${split} split of ${release} is empty.`);
  }
  const definition = readyToRun(context, found, limits);

  return atomically(context, () => {
    const system = visible(name ?? clip(`${definition.name} + ${definition.model}`, 100));
    const run = context.db
      .insert(agentRuns)
      .values({ definition, limits, release, split, system, private: isPrivate })
      .returning()
      .get();
    queueAttempts(context, run);
    audit(context, "run.start", run.id, { agent: definition.name, release });
    return getAgentRun(context, run.id);
  });
}

/** The attempts that have ended are kept. Those under way are dropped, and start afresh when it resumes. */
export function stopAgentRun(context: Context, id: number): AgentRunView {
  authorise(context, "curator");
  return atomically(context, () => {
    cancelBatch(context, BATCH.agentRun(findRun(context, id).id));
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
