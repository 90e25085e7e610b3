import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createAgents } from "../../server/lab/agents/harness/run-agent";
import { DEFAULT_LIMITS } from "../../server/lab/rules/agents/definition";
import { getSettings } from "../../server/main/system/settings";
import { createLogger } from "../../server/platform/logger";
import { connectGitHub, connectModel, giveRole, listProviderModels } from "../../server/platform/models/connect";
import { getCall, listCalls } from "../../server/platform/models/ledger";
import { smallAgentCommand } from "../support/agents";
import { bugsmith, temporaryFolder } from "../support/cli";
import { startModel } from "../support/model";
import { PROVIDER_ERRORS } from "../support/provider-errors";
import { connectedTo, REAL_KEY } from "../support/relayed";
import { streamOf } from "../support/wire-formats";
import { Installation } from "./installation";

const GOOD = { content: { answer: 4 } };
const question = {
  role: "judge",
  promptVersion: "sum/v1",
  messages: [
    { role: "system", content: "Add." },
    { role: "user", content: "2 + 2" },
  ],
  schema: z.object({ answer: z.number() }),
  accept: ({ answer }) => answer,
};

test.for([
  {
    provider: "openai",
    model: "gpt-5",
    path: "/v1/responses",
    headers: { authorization: `Bearer ${REAL_KEY}` },
    body: { stream: true, store: false, reasoning: { effort: "high" }, text: { format: { type: "json_schema" } } },
  },
  {
    provider: "anthropic",
    model: "claude-opus-4-6",
    path: "/v1/messages",
    headers: { "x-api-key": REAL_KEY, "anthropic-version": "2023-06-01" },
    body: { stream: true, output_config: { effort: "high" }, system: [{ cache_control: { type: "ephemeral" } }] },
  },
  {
    provider: "gemini",
    model: "gemini-3-pro-preview",
    path: "/v1/models/gemini-3-pro-preview:streamGenerateContent?alt=sse",
    headers: { "x-goog-api-key": REAL_KEY },
    body: { generationConfig: { thinkingConfig: { thinkingLevel: "high" }, responseMimeType: "application/json" } },
  },
])("$provider is asked in its own format, and its call has a price", async ({ provider, model: id, ...request }) => {
  const { model, context, ports, task } = await connectedTo(provider, () => GOOD, { model: id, effort: "high" });
  const { value, call_id } = await ports.model.ask(question, task);
  expect(value).toBe(4);
  expect(model.requests).toMatchObject([request]);
  const call = getCall(context, call_id);
  expect(call).toMatchObject({ model_asked: `${id}:high`, input_tokens: 1000, output_tokens: 100 });
  expect(call.messages.map(({ content }) => content.slice(0, 4))).toEqual(["Add.", "2 + "]);
  expect(call.cost_usd).toBeGreaterThan(0);
});

test("Anthropic's cached input is counted, and priced as written and as read", async () => {
  const usage = {
    input_tokens: 100,
    cache_creation_input_tokens: 1000,
    cache_read_input_tokens: 2000,
    output_tokens: 1,
  };
  const reply = streamOf(
    { type: "message_start", message: { id: "m", model: "claude-sonnet-4-5", usage } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: '{"answer": 4}' } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 10 } },
    { type: "message_stop" },
  );
  const { context, ports, task } = await connectedTo("anthropic", () => reply, { model: "claude-sonnet-4-5" });
  await ports.model.ask(question, task);
  const cost_usd = expect.closeTo((100 * 3 + 1000 * 3.75 + 2000 * 0.3 + 10 * 15) / 1e6, 8);
  expect(listCalls(context, {})).toMatchObject([{ input_tokens: 3100, output_tokens: 10, cost_usd }]);
});

describe.for(PROVIDER_ERRORS)("%s, with %s,", ([provider, , reply, why]) => {
  test("gives the judge no verdict, and an agent no score", async () => {
    const { context, ports, task } = await connectedTo(provider, () => reply);
    await expect(ports.model.ask(question, task)).rejects.toMatchObject({ why });

    const definition = { name: "small", command: smallAgentCommand(), model: "stand-in", flags: {} };
    const shell = { env: context.config.hostEnv, command: () => ["sh", "-c"] };
    const attempt = createAgents(context.config).run(
      { definition, statement: "A bug", limits: DEFAULT_LIMITS },
      shell,
      task,
    );
    await expect(attempt).rejects.toMatchObject({ why: why === "bad_input" ? "refused" : why });
  });
});

test("each role's questions go to its model, from the moment that another process gives it the role", async () => {
  const { model, app, context, ports, task } = await connectedTo("compatible", () => GOOD);
  const askedOf = async (role: string) => (await ports.model.ask({ ...question, role }, task)).model;
  await app.run("model", "connect", "compatible", "second", "--url", `${model.url}/chat/completions`);
  expect(await askedOf("writer")).toBe("stand-in-0613");
  await app.run("model", "role", "writer", "second");
  expect([await askedOf("writer"), await askedOf("judge")]).toEqual(["second-0613", "stand-in-0613"]);
  expect(model.requests[1].headers.authorization).toBe(`Bearer ${REAL_KEY}`);

  await app.run("model", "disconnect", "second");
  expect(await askedOf("writer")).toBe("stand-in-0613");
  expect(() => giveRole(context, { role: "judge", name: "second" })).toThrow('There is no model "second"');
});

test("the variables' model has every role, and a connected one can still be named", async () => {
  const { app, context } = await connectedTo("compatible", () => GOOD);
  connectGitHub(context, { token: "stored" });
  const env = { BUGSMITH_LLM_BASE_URL: "http://127.0.0.1:1", BUGSMITH_LLM_MODEL: "set", GITHUB_TOKEN: "set" };
  const set = app.with(env).open().context;
  expect(getSettings(set).models).toMatchObject([
    { name: "set", roles: { length: 3 } },
    { name: "stand-in", roles: [] },
  ]);
  expect(set.config.connections.named("stand-in").key).toBe(REAL_KEY);
  expect([set, context].map(({ config }) => config.connections.githubToken())).toEqual(["set", "stored"]);
  expect(() => giveRole(set, { role: "judge", name: "stand-in" })).toThrow("has every role");
});

test("a stored key goes to no other address", async () => {
  const { context } = await connectedTo("compatible", () => GOOD);
  const other = await startModel();
  onTestFinished(other.close);
  await listProviderModels(context, { provider: "compatible", url: other.url }, AbortSignal.timeout(60_000));
  expect(other.listings[0].headers.authorization).toBeUndefined();
  expect(() => connectModel(context, { provider: "openai", model: "gpt-5" })).toThrow("OpenAI needs a key");
});

test("a provider's models are listed, and its refusal is told without the key", async () => {
  const { model, context } = await connectedTo("gemini", () => GOOD);
  const list = () => listProviderModels(context, { provider: "gemini", url: model.url }, AbortSignal.timeout(60_000));
  model.listing.body = {
    models: [
      { name: "models/gemini-x", supportedGenerationMethods: ["generateContent"] },
      { name: "models/aqa", supportedGenerationMethods: ["generateAnswer"] },
    ],
  };
  expect(await list()).toEqual(["gemini-x"]);
  expect(model.listings).toMatchObject([{ path: "/v1/models?pageSize=1000", headers: { "x-goog-api-key": REAL_KEY } }]);
  model.listing = { status: 400, body: { error: { message: `${REAL_KEY} is not valid` } } };
  await expect(list()).rejects.toThrow("The endpoint answered 400: [redacted] is not valid.");
});

test("keys lie in one file that only its owner can read, and in no other file, backup, page or log", async () => {
  const model = await startModel(() => ({ status: 401, body: { error: `Wrong key ${REAL_KEY}` } }));
  onTestFinished(model.close);
  const app = new Installation();
  const args = ["model", "connect", "anthropic", "m", "--url", model.url, "--key-stdin"];
  const connected = await bugsmith(args, { ...app, stdin: `${REAL_KEY}\n` });
  const { context } = app.open();
  connectGitHub(context, { token: REAL_KEY });
  const tested = await app.run("model", "test");
  expect(tested).toMatchObject({ status: 1, json: { detail: "The endpoint answered 401: Wrong key [redacted]." } });
  const backup = join(temporaryFolder(), "backup");
  expect((await app.run("backup", backup)).status).toBe(0);

  const holding = [app.data, backup]
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => statSync(path).isFile() && readFileSync(path).includes(REAL_KEY));
  expect(holding).toEqual([join(app.data, "connections.json")]);
  expect(statSync(holding[0]).mode & 0o777).toBe(0o600);

  const lines: string[] = [];
  (await createLogger(context.config, { write: (line) => lines.push(line), on() {} })).warn({ said: REAL_KEY }, "Oops");
  expect(lines).toHaveLength(1);
  expect(JSON.stringify([lines, connected, tested, getSettings(context)])).not.toContain(REAL_KEY);
});
