import { z } from "zod";
import { CouldNotRun, LIMITS, listSome, orElse, parseInput, Refusal } from "../../engine/base";
import { fetchWhole, reasonOf } from "../../engine/host";
import { NO_MODEL } from "../../engine/task";
import { atomically, audit, authorise, type Context } from "../context";
import { tryAtOnce } from "../jobs/queue";
import {
  type Connected,
  type ConnectedModel,
  effortSchema,
  faultOf,
  keyHeaders,
  modelNameSchema,
  modelRoleSchema,
  PROVIDERS,
  type ProviderAccess,
  pricesSchema,
  providerSchema,
  rootOf,
  routeOf,
  secretSchema,
  serviceUrlSchema,
  withoutQuery,
} from "../rules";
import type { ConnectionsView, ConnectionView } from "../views/connections";
import { withoutKey } from "./endpoint";
import { Gateway } from "./gateway";
import { ledgerFor } from "./ledger";
import { pricesOf } from "./prices";

const MOST_MODELS = 50;
const LISTING_SECONDS = 20;

export function getConnections(context: Context): ConnectionsView {
  authorise(context, "curator");
  const { connections, github } = context.config;
  const { byVariables } = connections;
  const models = connections.models().map((model) => {
    const { name, id, provider, effort } = model;
    const prices = pricesOf(model);
    return {
      name,
      id,
      provider,
      effort,
      prices,
      endpoint: withoutQuery(model.url),
      has_key: model.key !== null,
      priced_by: prices && (model.prices ? ("setting" as const) : ("table" as const)),
      roles: modelRoleSchema.options.filter((role) => connections.modelFor(role)?.name === name),
      by_variables: model === byVariables.model,
    };
  });
  const has_token = connections.githubToken() !== null;
  return { models, github: { api_url: github.apiUrl, has_token, by_variable: byVariables.githubToken !== null } };
}

export const providerRequestSchema = z.object({
  provider: providerSchema,
  url: z.string().trim().pipe(serviceUrlSchema).optional().describe("By default, the provider's own"),
  key: secretSchema.optional().describe("By default, that of a model which is connected at the same address"),
});

/** A stored key is used again only at the address that it was given for. */
function accessFor({ config }: Context, asked: z.infer<typeof providerRequestSchema>): ProviderAccess {
  const { provider } = asked;
  const address = asked.url ?? PROVIDERS[provider].url;
  if (!address) throw new Refusal("bad_input", "Give the server's address, which often ends in /v1.");
  const url = rootOf(address);
  const known = config.connections.stored().models.find((model) => [model.url, withoutQuery(model.url)].includes(url));
  const key = asked.key || known?.key || null;
  if (!key && url === PROVIDERS[provider].url)
    throw new Refusal("bad_input", `${PROVIDERS[provider].label} needs a key.`);
  return { provider, url: known?.url ?? url, key };
}

const listingSchema = z.object({
  data: z.array(z.object({ id: z.string() })).nullish(),
  models: z
    .array(z.object({ name: z.string(), supportedGenerationMethods: z.array(z.string()).optional() }))
    .optional(),
});

const NOT_FOR_TEXT = /embed|whisper|tts|dall-e|moderation|transcribe|realtime|-image|-audio|sora/;

/** Asks a provider which models it has. That costs nothing, and shows whether the key is good. */
export async function listProviderModels(context: Context, input: unknown, signal: AbortSignal): Promise<string[]> {
  authorise(context, "admin");
  const access = accessFor(context, parseInput(providerRequestSchema, input));
  const [wire] = PROVIDERS[access.provider].wires;
  const allAtOnce = { messages: "limit", gemini: "pageSize", chat: null, responses: null }[wire];
  const { ok, status, body } = await fetchWhole(
    routeOf(access, "models", allAtOnce ? { [allAtOnce]: "1000" } : {}),
    { headers: keyHeaders(wire, access.key), redirect: "manual" },
    { seconds: LISTING_SECONDS, maxBytes: LIMITS.modelReplyBytes, signal },
  ).catch((error: unknown) => {
    throw new Refusal("bad_input", `The endpoint can't be reached: ${reasonOf(error)}.`);
  });
  const text = withoutKey(body?.toString("utf8") ?? "", access.key, !ok);
  if (!ok) throw new Refusal("bad_input", faultOf(status, text, null).message);
  const listing = orElse(() => listingSchema.parse(JSON.parse(text)), null);
  if (!listing) throw new Refusal("bad_input", "The endpoint's answer is not a list of models.");
  const chatting = listing.models?.filter((model) => model.supportedGenerationMethods?.includes("generateContent"));
  const ids = listing.data?.map(({ id }) => id) ?? chatting?.map(({ name }) => name.replace(/^models\//, "")) ?? [];
  return ids.filter((id) => modelNameSchema.safeParse(id).success && !NOT_FOR_TEXT.test(id)).sort();
}

/** Work that waits for a provider is tried at once, since this may be what it waited for. */
function change(
  context: Context,
  [action, subject]: [string, string],
  changes: (stored: Connected) => Partial<Connected>,
): ConnectionsView {
  const { connections } = context.config;
  atomically(context, () => {
    const changed = changes(connections.stored());
    audit(context, action, subject);
    tryAtOnce(context, undefined);
    connections.change(changed);
  });
  return getConnections(context);
}

export const connectSchema = providerRequestSchema.extend({
  model: modelNameSchema.describe("As its provider calls it"),
  name: modelNameSchema.optional().describe("By default, the model and its effort. A model of that name is replaced"),
  effort: effortSchema.optional().describe("How much it reasons. By default, as much as its provider chooses"),
  prices: pricesSchema.optional().describe("In place of the table's"),
});

export function connectModel(context: Context, input: unknown): ConnectionsView {
  authorise(context, "admin");
  const { model: id, effort = null, prices = null, ...asked } = parseInput(connectSchema, input);
  const name = asked.name ?? (effort ? `${id}:${effort}` : id);
  if (name === context.config.connections.byVariables.model?.name) {
    throw new Refusal("conflict", `The variables already set a model called ${name}.`);
  }
  const model = { ...accessFor(context, asked), name, id, effort, prices };
  return change(context, ["model.connect", name], ({ models }) => {
    const place = models.findIndex((each) => each.name === name);
    if (place < 0 && models.length >= MOST_MODELS) {
      throw new Refusal("conflict", `${MOST_MODELS} models are connected, which is the limit.`);
    }
    // A provider's other models get its new key too.
    const others = models.map((each) => (each.url === model.url && asked.key ? { ...each, key: model.key } : each));
    return { models: place < 0 ? [...others, model] : others.with(place, model) };
  });
}

function findModel({ config }: Context, name: string): ConnectedModel {
  const models = config.connections.models();
  const model = models.find((each) => each.name === name);
  if (model) return model;
  const names = models.map((each) => each.name);
  throw new Refusal(
    "not_found",
    names.length ? `There is no model "${name}". There is ${listSome(names, 8)}.` : NO_MODEL,
  );
}

export function disconnectModel(context: Context, name: string): ConnectionsView {
  authorise(context, "admin");
  if (findModel(context, name) === context.config.connections.byVariables.model) {
    throw new Refusal("conflict", `${name} is set by BUGSMITH_LLM_MODEL. Unset that, and start Bugsmith again.`);
  }
  return change(context, ["model.disconnect", name], ({ models, roles }) => ({
    models: models.filter((each) => each.name !== name),
    roles: Object.fromEntries(Object.entries(roles).filter(([, holder]) => holder !== name)),
  }));
}

export const roleRequestSchema = z.object({ role: modelRoleSchema, name: modelNameSchema });

export function giveRole(context: Context, input: unknown): ConnectionsView {
  authorise(context, "admin");
  const { role, name } = parseInput(roleRequestSchema, input);
  findModel(context, name);
  if (context.config.connections.byVariables.model) {
    throw new Refusal("conflict", "The model that BUGSMITH_LLM_MODEL sets has every role, while that is set.");
  }
  return change(context, [`model.${role}`, name], ({ roles }) => ({ roles: { ...roles, [role]: name } }));
}

export const tokenRequestSchema = z.object({ token: secretSchema.min(1).nullable().describe("Null takes it away") });

export function connectGitHub(context: Context, input: unknown): ConnectionsView {
  authorise(context, "admin");
  const { token } = parseInput(tokenRequestSchema, input);
  if (token && context.config.connections.byVariables.githubToken) {
    throw new Refusal("conflict", "GITHUB_TOKEN is set, and wins. Unset it, and start Bugsmith again.");
  }
  return change(context, [token ? "github.connect" : "github.disconnect", "GitHub"], () => ({ github_token: token }));
}

const TEST = {
  role: "judge",
  promptVersion: "connection-test",
  messages: [
    { role: "system", content: "This is a test of the connection." },
    { role: "user", content: 'Reply with {"ok": true}.' },
  ],
  schema: z.object({ ok: z.boolean() }),
  accept: (reply: unknown): unknown => reply,
} as const;

/** A real call, stored and counted like any other. With no name, it goes to the judge. */
export async function testModel(
  context: Context,
  name: string | undefined,
  signal: AbortSignal,
): Promise<ConnectionView> {
  authorise(context, "admin");
  const model = name ? findModel(context, name) : context.config.connections.modelFor("judge");
  if (!model) return { ok: false, detail: NO_MODEL, call_id: null };
  const ledger = ledgerFor(context, null);
  const result: ConnectionView = { ok: false, detail: "", call_id: null };
  const record: typeof ledger.record = async (call) => {
    result.call_id = await ledger.record(call);
    result.detail = call.error ?? `${call.model ?? model.name} answered, in the form that was asked for.`;
    return result.call_id;
  };
  try {
    await new Gateway(context.config).askOf(model, TEST, { signal, log() {}, ledger: { ...ledger, record } });
    result.ok = true;
    tryAtOnce(context, undefined);
  } catch (error) {
    if (!(error instanceof CouldNotRun)) throw error;
    result.detail ||= error.message;
  }
  audit(context, "model.test", model.name, { ok: result.ok, call_id: result.call_id });
  return result;
}
