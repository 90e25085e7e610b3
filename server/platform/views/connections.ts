import { z } from "zod";
import { effortSchema, modelRoleSchema, pricesSchema, providerSchema } from "../rules";

export const modelView = z.object({
  name: z.string().describe("What runs and the leaderboard call it"),
  id: z.string().describe("What its provider calls it"),
  provider: providerSchema,
  endpoint: z.string(),
  has_key: z.boolean(),
  effort: effortSchema.nullable(),
  prices: pricesSchema.nullable(),
  priced_by: z.enum(["table", "setting"]).nullable(),
  roles: z.array(modelRoleSchema),
  by_variables: z.boolean().describe("Such a model has every role, and only the variables can change it"),
});
export type ModelView = z.infer<typeof modelView>;

export const connectionsView = z.object({
  models: z.array(modelView),
  github: z.object({ api_url: z.string(), has_token: z.boolean(), by_variable: z.boolean() }),
});
export type ConnectionsView = z.infer<typeof connectionsView>;

export const connectionView = z.object({ ok: z.boolean(), detail: z.string(), call_id: z.int().nullable() });
export type ConnectionView = z.infer<typeof connectionView>;
