import { z } from "zod";
import { get, patch, post } from "../../platform";
import { getPushes, pushRelease, pushSchema } from "../hub/push";
import { benchChangeSchema, changeBench, getBench } from "../releases/bench";
import { benchSchema } from "../rules/bench";
import { pushesView } from "../views/releases";

export const bench = {
  get: get("/bench", "Get the bench's name, description, licence and citation")
    .output(benchSchema)
    .handler(({ context }) => getBench(context.services)),
  change: patch("/bench", "Change them, for later releases")
    .input(benchChangeSchema)
    .output(benchSchema)
    .handler(({ context, input }) => changeBench(context.services, input)),
};

export const pushes = {
  list: get("/releases/{name}/pushes", "List a release's pushes to the Hugging Face Hub")
    .input(z.object({ name: z.string() }))
    .output(pushesView)
    .handler(({ context, input }) => getPushes(context.services, input.name)),
  start: post("/releases/{name}/pushes", "Upload a release with its card to the Hugging Face Hub", 202)
    .input(pushSchema)
    .output(pushesView)
    .handler(({ context, input }) => pushRelease(context.services, input)),
};
