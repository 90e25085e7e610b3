import { z } from "zod";
import { byName, byNumber, download, downloadSchema, get, getFile, post } from "../../platform";
import { defineAgent, defineSchema, listDefinitions } from "../agents/definitions";
import { getAgentRun, listAgentRuns } from "../agents/read";
import {
  agentRunSchema,
  forecastGrid,
  gridSchema,
  resumeAgentRun,
  startAgentRun,
  startGrid,
  stopAgentRun,
} from "../agents/run";
import { askGate, rollBack } from "../experiments/gate";
import { getExperiment, listExperiments } from "../experiments/read";
import { forecastExperiment, resumeExperiment, startExperiment, stopExperiment } from "../experiments/start";
import { getCurrent, getLoop } from "../loops/read";
import { loopRequestSchema, loopScheduleSchema, resumeLoop, scheduleLoop, startLoop, stopLoop } from "../loops/start";
import { definitionSchema, experimentRequestSchema } from "../rules";
import {
  compareSkills,
  distilSchema,
  getDistillation,
  getSkill,
  listSkills,
  saveSkill,
  saveSkillSchema,
  startDistilling,
} from "../skills/skills";
import * as views from "../views/learning";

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
    .output(z.array(views.agentRunSummary))
    .handler(({ context }) => listAgentRuns(context.services)),
  start: post("/agent-runs", "Run an agent on a release or a split", 202)
    .input(agentRunSchema)
    .output(views.agentRunView)
    .handler(({ context, input }) => startAgentRun(context.services, input)),
  forecast: post("/agent-forecasts", "Say what several agents would cost with several models")
    .input(gridSchema)
    .output(views.gridForecast)
    .handler(({ context, input }) => forecastGrid(context.services, input)),
  startGrid: post("/agent-grids", "Run several agents, each with several models", 202)
    .input(gridSchema)
    .output(z.array(views.agentRunView))
    .handler(({ context, input }) => startGrid(context.services, input)),
  run: get("/agent-runs/{id}", "Get a run with its progress on each instance")
    .input(byNumber)
    .output(views.agentRunView)
    .handler(({ context, input }) => getAgentRun(context.services, input.id)),
  stop: post("/agent-runs/{id}/stop", "Stop a run, and keep what it has done")
    .input(byNumber)
    .output(views.agentRunView)
    .handler(({ context, input }) => stopAgentRun(context.services, input.id)),
  resume: post("/agent-runs/{id}/resume", "Go on with a run", 202)
    .input(byNumber)
    .output(views.agentRunView)
    .handler(({ context, input }) => resumeAgentRun(context.services, input.id)),
};

export const skills = {
  list: get("/skills", "List the skills, and those being distilled")
    .output(views.skillsView)
    .handler(({ context }) => listSkills(context.services)),
  distil: post("/distillations", "Distil a skill from a train split", 202)
    .input(distilSchema)
    .output(views.distillationView)
    .handler(({ context, input }) => startDistilling(context.services, input)),
  distillation: get("/distillations/{id}", "Get a distillation, and the version that it made")
    .input(byNumber)
    .output(views.distillationView)
    .handler(({ context, input }) => getDistillation(context.services, input.id)),
  save: post("/skills", "Save a SKILL.md as its skill's next version")
    .input(saveSkillSchema)
    .output(views.skillView)
    .handler(({ context, input }) => saveSkill(context.services, input)),
  get: get("/skills/{id}", "Get a skill, as NAME or NAME@VERSION")
    .input(byName)
    .output(views.skillView)
    .handler(({ context, input }) => getSkill(context.services, input.id)),
  file: getFile("/skills/{id}/file", "Download a SKILL.md")
    .input(byName)
    .output(downloadSchema)
    .handler(({ context, input }) => download(getSkill(context.services, input.id).text, "SKILL.md", "text/markdown")),
  compare: get("/skills/{id}/diff", "Compare a skill with another, or another version")
    .input(byName.extend({ from: z.string() }))
    .output(z.object({ patch: z.string() }))
    .handler(({ context, input }) => compareSkills(context.services, input.from, input.id)),
};

export const experiments = {
  list: get("/experiments", "List the latest experiments")
    .output(z.array(views.experimentSummary))
    .handler(({ context }) => listExperiments(context.services)),
  forecast: post("/experiment-forecasts", "Say what an experiment would cost and detect")
    .input(experimentRequestSchema)
    .output(views.forecastView)
    .handler(({ context, input }) => forecastExperiment(context.services, input)),
  start: post("/experiments", "Fix an experiment's plan and run it", 202)
    .input(experimentRequestSchema)
    .output(views.experimentView)
    .handler(({ context, input }) => startExperiment(context.services, input)),
  get: get("/experiments/{id}", "Get an experiment, with its runs and findings")
    .input(byNumber)
    .output(views.experimentView)
    .handler(({ context, input }) => getExperiment(context.services, input.id)),
  stop: post("/experiments/{id}/stop", "Stop an experiment, and keep what it has done")
    .input(byNumber)
    .output(views.experimentView)
    .handler(({ context, input }) => stopExperiment(context.services, input.id)),
  resume: post("/experiments/{id}/resume", "Go on with an experiment", 202)
    .input(byNumber)
    .output(views.experimentView)
    .handler(({ context, input }) => resumeExperiment(context.services, input.id)),
  gate: post("/experiments/{id}/rulings", "Take an arm to the gate")
    .input(z.strictObject({ ...byNumber.shape, arm: z.int().default(1) }))
    .output(views.rulingView)
    .handler(({ context, input }) => askGate(context.services, input.id, input.arm)),
};

export const loops = {
  current: get("/agents/{id}/current", "Get an agent's current configuration and its past")
    .input(byName)
    .output(views.currentView)
    .handler(({ context, input }) => getCurrent(context.services, input.id)),
  rollBack: post("/agents/{id}/rollback", "Take back an agent's newest promotion")
    .input(byName.extend({ promotion: z.int().optional().describe("It is refused unless this is the newest") }))
    .output(views.rulingView)
    .handler(({ context, input }) => rollBack(context.services, input.id, input.promotion)),
  start: post("/loops", "Run the loop once", 202)
    .input(loopRequestSchema)
    .output(views.loopView)
    .handler(({ context, input }) => startLoop(context.services, input)),
  get: get("/loops/{id}", "Get a loop, with its steps")
    .input(byNumber)
    .output(views.loopView)
    .handler(({ context, input }) => getLoop(context.services, input.id)),
  stop: post("/loops/{id}/stop", "Stop a loop")
    .input(byNumber)
    .output(views.loopView)
    .handler(({ context, input }) => stopLoop(context.services, input.id)),
  resume: post("/loops/{id}/resume", "Go on with a loop", 202)
    .input(byNumber)
    .output(views.loopView)
    .handler(({ context, input }) => resumeLoop(context.services, input.id)),
  schedule: post("/loop-schedule", "Run the loop every so many days, or no longer")
    .input(loopScheduleSchema)
    .output(views.currentView)
    .handler(({ context, input }) => scheduleLoop(context.services, input)),
};
