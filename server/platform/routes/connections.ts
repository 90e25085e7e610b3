import { z } from "zod";
import { get, post, put } from "../http/base";
import {
  connectGitHub,
  connectModel,
  connectSchema,
  disconnectModel,
  getConnections,
  giveRole,
  listProviderModels,
  providerRequestSchema,
  roleRequestSchema,
  testModel,
  tokenRequestSchema,
} from "../models/connect";
import { connectionsView, connectionView } from "../views/connections";

const NEVER = new AbortController().signal;

// A model's name may hold a slash, so it goes in the body.
export const connections = {
  get: get("/connections", "List the connected models, and say whether GitHub has a token")
    .output(connectionsView)
    .handler(({ context }) => getConnections(context.services)),
  offered: post("/connections/offered", "Ask a provider which models it has")
    .input(providerRequestSchema)
    .output(z.array(z.string()))
    .handler(({ context, input, signal }) => listProviderModels(context.services, input, signal ?? NEVER)),
  connect: post("/connections/models", "Connect a model, or change one")
    .input(connectSchema)
    .output(connectionsView)
    .handler(({ context, input }) => connectModel(context.services, input)),
  disconnect: post("/connections/disconnect", "Disconnect a model, and forget its key")
    .input(z.object({ name: z.string() }))
    .output(connectionsView)
    .handler(({ context, input }) => disconnectModel(context.services, input.name)),
  giveRole: put("/connections/roles", "Make a model the judge, the writer or the solver")
    .input(roleRequestSchema)
    .output(connectionsView)
    .handler(({ context, input }) => giveRole(context.services, input)),
  github: put("/connections/github", "Set or take away GitHub's token")
    .input(tokenRequestSchema)
    .output(connectionsView)
    .handler(({ context, input }) => connectGitHub(context.services, input)),
  test: post("/settings/test-model", "Make one small call to a model")
    .input(z.object({ name: z.string().optional().describe("By default, the judge") }).optional())
    .output(connectionView)
    .handler(({ context, input, signal }) => testModel(context.services, input?.name, signal ?? NEVER)),
};
