import { z } from "zod";
import { candidateView } from "../../collect";
import { bugRequestSchema, SCRIPTED_MODEL_FILES, scriptedModelLanguageSchema } from "../../engine/task";
import { authorise, byName, byNumber, download, downloadSchema, get, getFile, post } from "../../platform";
import { addBug, addBugSchema, dismissCandidate, queueStarterSet, reproduceCandidate } from "../candidates/add";
import { getCandidate, getCandidateRequest, getReproduction, listCandidates } from "../candidates/read";
import { funnelRequestSchema, getFunnel } from "../mined/funnel";
import { reproduceGroup, stopGroup } from "../mined/queue";
import { getTimeline, retryCandidate, retrySchema } from "../rounds/attempts";
import { getPipeline } from "../rounds/pipeline";
import { missSchema } from "../rules";
import { pipelineView, reproductionView, timelineView } from "../views/candidates";
import { funnelView } from "../views/funnel";

export const candidates = {
  list: get("/candidates", "List the candidates")
    .output(z.array(candidateView))
    .handler(({ context }) => listCandidates(context.services)),
  add: post("/candidates", "Add a bug and start to reproduce it", 202)
    .input(addBugSchema)
    .output(candidateView)
    .handler(({ context, input }) => addBug(context.services, input)),
  starter: post("/starter", "Verify the starter bugs that are not verified yet", 202)
    .output(z.array(candidateView))
    .handler(({ context }) => queueStarterSet(context.services)),
  get: get("/candidates/{id}", "Get a candidate and its progress")
    .input(byName)
    .output(candidateView)
    .handler(({ context, input }) => getCandidate(context.services, input.id)),
  request: get("/candidates/{id}/request", "Get the inputs that a candidate was added with")
    .input(byName)
    .output(bugRequestSchema)
    .handler(({ context, input }) => getCandidateRequest(context.services, input.id)),
  result: get("/candidates/{id}/result", "Get the result that `reproduce` prints")
    .input(byName)
    .output(reproductionView)
    .handler(({ context, input }) => getReproduction(context.services, input.id)),
  reproduce: post("/candidates/{id}/reproduce", "Reproduce a candidate again", 202)
    .input(byName)
    .output(candidateView)
    .handler(({ context, input }) => reproduceCandidate(context.services, input.id)),
  dismiss: post("/candidates/{id}/dismiss", "Take a candidate that led nowhere off the lists")
    .input(byName)
    .output(candidateView)
    .handler(({ context, input }) => dismissCandidate(context.services, input.id)),
  scriptedModel: getFile("/scripted-model/{language}", "Download the scripted model, to write a test with")
    .input(z.object({ language: scriptedModelLanguageSchema }))
    .output(downloadSchema)
    .handler(({ context, input: { language } }) => {
      authorise(context.services, "curator");
      return download(context.ports.scriptedModel(language), SCRIPTED_MODEL_FILES[language], "text/plain");
    }),
};

export const funnels = {
  funnel: get("/mines/{id}", "Get what has become of a mined repository's commits")
    .input(funnelRequestSchema)
    .output(funnelView)
    .handler(({ context, input }) => getFunnel(context.services, input)),
  reproduce: post("/mines/{id}/reproduce", "Reproduce its untried fixes, or again all that missed for one cause", 202)
    .input(byNumber.extend({ miss: missSchema.optional() }))
    .output(z.object({ ids: z.array(z.string()) }))
    .handler(({ context, input }) => ({ ids: reproduceGroup(context.services, input.id, input.miss) })),
  stop: post("/mines/{id}/stop", "Cancel the reproductions of its fixes that are under way")
    .input(byNumber)
    .output(z.object({ ids: z.array(z.string()) }))
    .handler(({ context, input }) => ({ ids: stopGroup(context.services, input.id) })),
};

export const rounds = {
  timeline: get("/candidates/{id}/rounds", "Get a candidate's attempts and their rounds")
    .input(byName)
    .output(timelineView)
    .handler(({ context, input }) => getTimeline(context.services, input.id)),
  retry: post("/candidates/{id}/retry", "Retry a candidate from a stage, with a hint for the model", 202)
    .input(retrySchema)
    .output(candidateView)
    .handler(({ context, input }) => retryCandidate(context.services, input)),
  pipeline: get("/pipeline", "Get the yield, cost and causes of failure of reproduction")
    .output(pipelineView)
    .handler(({ context }) => getPipeline(context.services)),
};
