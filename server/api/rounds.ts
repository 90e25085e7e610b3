import { getPipeline } from "../services/rounds/pipeline";
import { retryCandidate, retrySchema } from "../services/rounds/retry";
import { getTimeline } from "../services/rounds/timeline";
import { candidateView } from "../views/candidates";
import { pipelineView, timelineView } from "../views/rounds";
import { byName, procedure } from "./base";

export const rounds = {
  timeline: procedure
    .route({ method: "GET", path: "/candidates/{id}/rounds", summary: "Get a candidate's attempts and their rounds" })
    .input(byName)
    .output(timelineView)
    .handler(({ context, input }) => getTimeline(context.services, input.id)),
  retry: procedure
    .route({
      method: "POST",
      path: "/candidates/{id}/retry",
      summary: "Retry a candidate from a stage, with a hint for the model",
      successStatus: 202,
    })
    .input(retrySchema)
    .output(candidateView)
    .handler(({ context, input }) => retryCandidate(context.services, input)),
  pipeline: procedure
    .route({ method: "GET", path: "/pipeline", summary: "Get the yield, cost and causes of failure of reproduction" })
    .output(pipelineView)
    .handler(({ context }) => getPipeline(context.services)),
};
