import { z } from "zod";
import type { ModelRole } from "../../engine/task";

/** A wire format: the shape of a model's requests and replies. */
export type Wire = "chat" | "responses" | "messages" | "gemini";

interface Provider {
  label: string;
  /** Null where the user must give one. */
  url: string | null;
  /** The best comes first. */
  wires: readonly [Wire, ...Wire[]];
}

export const PROVIDERS = {
  openai: { label: "OpenAI", url: "https://api.openai.com/v1", wires: ["responses", "chat"] },
  anthropic: { label: "Anthropic", url: "https://api.anthropic.com/v1", wires: ["messages"] },
  gemini: { label: "Gemini", url: "https://generativelanguage.googleapis.com/v1beta", wires: ["gemini"] },
  compatible: { label: "OpenAI-compatible server", url: null, wires: ["chat"] },
} as const satisfies Record<string, Provider>;

export const providerSchema = z.enum(Object.keys(PROVIDERS) as (keyof typeof PROVIDERS)[]);
export type ProviderName = z.infer<typeof providerSchema>;

export const ROLES: Readonly<Record<ModelRole, string>> = {
  judge: "Judges issues, failures, statements and patches",
  writer: "Writes tests, environments, statements and skills",
  solver: "Writes fixes, for hardening and for agents",
};

export const modelRoleSchema = z.enum(Object.keys(ROLES) as ModelRole[]);

export const effortSchema = z.enum(["low", "medium", "high"]);
export type Effort = z.infer<typeof effortSchema>;

const price = z.number().min(0).max(100_000);

export const pricesSchema = z
  .object({ input: price, output: price, cached: price.optional().describe("Input that the provider had cached") })
  .describe("US dollars for a million tokens");
export type Prices = z.infer<typeof pricesSchema>;

export const serviceUrlSchema = z
  .url({ protocol: /^https?$/, error: "must be an address that starts with http:// or https://" })
  .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), "holds a credential, which would be stored and shown");

/** Anything else would make `fetch` throw an error that repeats it. */
export const secretSchema = z
  .string()
  .trim()
  .max(4000)
  .regex(/^[!-~]*$/, "holds a space or a character that a key can't have");

export const modelNameSchema = z
  .string()
  .trim()
  .regex(/^[!-~]{1,200}$/, "must be a model's name");

/** Where a provider is, and what opens it. */
export const accessSchema = z.object({ provider: providerSchema, url: serviceUrlSchema, key: secretSchema.nullable() });
export type ProviderAccess = z.infer<typeof accessSchema>;

const connectedSchema = accessSchema.extend({
  name: modelNameSchema,
  /** What the provider calls it. */
  id: modelNameSchema,
  effort: effortSchema.nullable(),
  /** Null for those of the table. */
  prices: pricesSchema.nullable(),
});
export type ConnectedModel = z.infer<typeof connectedSchema>;

export const connectionsSchema = z.object({
  models: z.array(connectedSchema).default([]),
  roles: z.partialRecord(modelRoleSchema, z.string()).default({}),
  github_token: secretSchema.nullable().default(null),
  hub_token: secretSchema.nullable().default(null),
});
export type Connected = z.infer<typeof connectionsSchema>;

/** People paste the address of one route as well as the root. */
export function rootOf(address: string): string {
  const url = new URL(address);
  url.pathname = url.pathname.replace(/(\/(chat\/completions|responses|messages))?\/*$/, "");
  return url.href.replace(/\/$/, "");
}

/** Some endpoints take their key in the query. */
export const withoutQuery = (url: string): string => url.replace(/\?.*/, "");

export function providerAt(url: string): ProviderName {
  return providerSchema.options.find((name) => PROVIDERS[name].url === rootOf(url)) ?? "compatible";
}

/** The address of one of a provider's routes. The root's query stays. */
export function routeOf({ url }: Pick<ProviderAccess, "url">, path: string, query: Record<string, string> = {}): URL {
  const route = new URL(rootOf(url));
  route.pathname = `${route.pathname.replace(/\/$/, "")}/${path}`;
  for (const [name, value] of Object.entries(query)) route.searchParams.set(name, value);
  return route;
}

export function keyHeaders(wire: Wire, key: string | null): Record<string, string> {
  if (wire === "messages") return { "anthropic-version": "2023-06-01", ...(key && { "x-api-key": key }) };
  return key ? (wire === "gemini" ? { "x-goog-api-key": key } : { authorization: `Bearer ${key}` }) : {};
}
