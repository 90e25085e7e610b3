import { z } from "zod";
import { byNumber, get, post } from "../../platform";
import { defineAgent, defineSchema, listDefinitions } from "../agents/definitions";
import { getAgentRun, listAgentRuns } from "../agents/read";
import { agentRunSchema, resumeAgentRun, startAgentRun, stopAgentRun } from "../agents/run";
import { definitionSchema } from "../rules/agents/definition";
import { agentRunSummary, agentRunView } from "../views/agents";

export const agents = {
  list: get("/agents", "List the agents' definitions")
    .output(z.array(definitionSchema))
    .handler(({ context }) => listDefinitions(context.services)),
  define: post("/agents", "Define an agent, or change one")
    .meta({ postedBy: "admin" })
    .input(defineSchema)
    .output(definitionSchema)
    .handler(({ context, input }) => defineAgent(context.services, input)),
  runs: get("/agent-runs", "List the latest runs of agents")
    .output(z.array(agentRunSummary))
    .handler(({ context }) => listAgentRuns(context.services)),
  start: post("/agent-runs", "Run an agent on a release or a split", 202)
    .input(agentRunSchema)
    .output(agentRunView)
    .handler(({ context, input }) => startAgentRun(context.services, input)),
  run: get("/agent-runs/{id}", "Get a run with its progress on each instance")
    .input(byNumber)
    .output(agentRunView)
    .handler(({ context, input }) => getAgentRun(context.services, input.id)),
  stop: post("/agent-runs/{id}/stop", "Stop a run, and keep what it has done")
    .input(byNumber)
    .output(agentRunView)
    .handler(({ context, input }) => stopAgentRun(context.services, input.id)),
  resume: post("/agent-runs/{id}/resume", "Go on with a run", 202)
    .input(byNumber)
    .output(agentRunView)
    .handler(({ context, input }) => resumeAgentRun(context.services, input.id)),
};
