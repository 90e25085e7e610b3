import { byName, type Context, get, post } from "../../platform";
import { askForHardening, askForProbe, askForRestating, settleSchema, settleUnfair } from "../fairness/actions";
import { getFairness, getProbe } from "../fairness/read";
import { fairnessView, probeView } from "../views/fairness";
import { savedEditView } from "../views/instances";
import { byEvidence } from "./review";

const starting = (verb: string, summary: string, ask: (context: Context, id: string) => void) =>
  post(`/instances/{id}/${verb}`, summary, 202)
    .input(byName)
    .output(fairnessView)
    .handler(({ context: { services }, input: { id } }) => {
      ask(services, id);
      return getFairness(services, id);
    });

export const fairness = {
  get: get("/instances/{id}/fairness", "Get the evidence on whether an instance is fair")
    .input(byEvidence)
    .output(fairnessView)
    .handler(({ context, input }) => getFairness(context.services, input.id, input.verification)),
  findings: get("/instances/{id}/probe", "Get an instance's weak and strict tests")
    .input(byName)
    .output(probeView)
    .handler(({ context, input }) => getProbe(context.services, input.id)),
  probe: starting("probe", "Run variants of the gold patch", askForProbe),
  harden: starting(
    "harden",
    "Have the model try the tests with right and wrong fixes, and add to them",
    askForHardening,
  ),
  restate: starting("restate", "Have the model draft a statement", askForRestating),
  settle: post("/instances/{id}/settle", "Settle the unfair tests, as a new version", 202)
    .input(settleSchema)
    .output(savedEditView)
    .handler(({ context, input }) => settleUnfair(context.services, context.ports, input)),
};
