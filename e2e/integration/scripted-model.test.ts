import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { getPrediction } from "../../server/grade/submissions/read";
import { createApiHandler } from "../../server/main/handler";
import { bugsmith } from "../support/cli";
import { missingPython, skipIfMissing } from "../support/engine";
import { patchOf } from "../support/repositories";
import { rateLimitBug } from "../support/scripted-model/bugs";
import { scriptedModelFolder } from "../support/scripted-model/folder";
import { Installation, predictionsFile } from "./installation";

const CHAT = "/v1/chat/completions";
const PATHS = [CHAT, "/v1/responses", "/v1/messages?beta=true"];
const folder = scriptedModelFolder();
const missing = { node: null, python: missingPython() };

async function post(url: string, body: unknown) {
  const sent = request(url, { method: "POST", headers: { "X-Api-Key": "sk-dummy" } });
  const [response] = await once(sent.end(typeof body === "string" ? body : JSON.stringify(body)), "response");
  let text = "";
  response.setEncoding("utf8").on("data", (chunk: string) => {
    text += chunk;
  });
  await new Promise((resolve) => response.on("error", () => {}).on("close", resolve));
  const { "content-type": type, "retry-after": retryAfter } = response.headers;
  return { status: response.statusCode, type, retryAfter, text, complete: response.complete };
}

function startHost(program: string, file: string) {
  const child = spawn(program, [file], { cwd: folder, stdio: ["pipe", "pipe", "inherit"] });
  afterAll(() => void child.stdin.end());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function tell(script: unknown) {
    child.stdin.write(`${JSON.stringify(script)}\n`);
    return JSON.parse((await lines.next()).value);
  }
  async function play(script: unknown[], asks: [string, unknown][]) {
    const { url } = await tell(script);
    const replies = [];
    for (const [path, body] of asks) replies.push(await post(url + path, body));
    return { url, replies, requests: (await tell(null)).requests };
  }
  return { tell, play };
}

const hosts = {
  node: startHost(process.execPath, "host.mjs"),
  python: missing.python ? null : startHost("python3", "host.py"),
};

describe.each(["node", "python"])("the scripted model for %s", (language) => {
  const host = hosts[language];
  beforeEach((context) => skipIfMissing(context, missing[language]));

  test("listens on loopback, gives its turns in order whatever the format, and keeps the requests", async () => {
    const { url, replies, requests } = await host.play(
      ["one", "two", "three"],
      PATHS.map((path) => [path, { model: "é" }]),
    );
    const [chat, responses, messages] = replies.map(({ text }) => JSON.parse(text));
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    expect(chat.choices[0].message).toEqual({ role: "assistant", content: "one", refusal: null });
    expect(responses.output[0].content[0].text).toBe("two");
    expect(messages).toMatchObject({ model: "é", content: [{ text: "three" }] });
    expect(requests).toMatchObject(
      PATHS.map((path) => ({ path, headers: { "x-api-key": "sk-dummy" }, body: { model: "é" } })),
    );
  });

  test("spends no turn on a request that it can't answer, and says when the turns run out", async () => {
    const { replies, requests } = await host.play(
      ["only"],
      [["/v1/embeddings", {}], [CHAT, "{oops"], ...Array(2).fill([CHAT, {}])],
    );
    expect(replies.map(({ status, text }) => [status, JSON.parse(text).error?.message])).toEqual([
      [404, "The scripted model has no /v1/embeddings."],
      [400, "The request's body is not a JSON object."],
      [200, undefined],
      [400, "The scripted model ran out of turns: its script has 1, and this is request 2."],
    ]);
    expect(requests.map(({ body }) => body)).toEqual([{}, "{oops", {}, {}]);
  });

  test("sends a raw body, and broken arguments, as they are", async () => {
    const { replies } = await host.play(
      [
        { raw: "<p>$text", status: 502, headers: { "Content-Type": "text/html", "retry-after": "3" } },
        { tool_calls: [{ name: "add", arguments: '{"a": $name' }] },
      ],
      Array(2).fill([CHAT, {}]),
    );
    expect(replies[0]).toEqual({ status: 502, type: "text/html", retryAfter: "3", text: "<p>$text", complete: true });
    expect(JSON.parse(replies[1].text).choices[0].message.tool_calls[0].function.arguments).toBe('{"a": $name');
  });

  test.each(PATHS)("drops the connection after the last piece at %s", async (path) => {
    const { replies } = await host.play([{ text: "a last", break_off: true }], [[path, { stream: true }]]);
    expect(replies[0]).toMatchObject({ type: "text/event-stream", complete: false });
    expect(replies[0].text).toMatch(/"(content|delta|text)":"last"[^\n]*\n\n$/);
  });

  test("streams a chat's usage only when asked", async () => {
    const asks = [false, true].map((include_usage) => [CHAT, { stream: true, stream_options: { include_usage } }]);
    const { replies } = await host.play(["a", "a"], asks);
    expect(replies.map(({ text }) => text.includes('"total_tokens":15'))).toEqual([false, true]);
  });

  test("gives requests that come together a turn each", async () => {
    const script = Array.from({ length: 20 }, (_, index) => `turn ${index}`);
    const { url } = await host.tell(script);
    const replies = await Promise.all(script.map(() => post(url + CHAT, {})));
    await host.tell(null);
    expect(replies.map(({ text }) => JSON.parse(text).choices[0].message.content).sort()).toEqual(script.toSorted());
  });

  test.each([
    [{ content: "Hi" }, 'A turn has no "content". It takes text, tool_calls,'],
    [{ stop: "max_tokens" }, `A turn's "stop" is one of end, tools, length.`],
    [{ tool_calls: [{ function: { name: "add" } }] }, 'Each tool call needs a "name".'],
  ])("refuses the turn %j at the start", async (turn, refusal) => {
    expect((await host.tell([turn])).refusal).toContain(refusal);
  });
});

test("both servers send the same bytes", async (context) => {
  skipIfMissing(context, missing.python);
  const calls = [{ name: "a", arguments: { b: ["😀", null, 1.5] } }, { name: "c", arguments: "" }, { name: "d" }];
  const turns = [
    ...["", ' "Ça"  va\n😀 $turn', {}, { text: ["a", "b"], stop: "length", usage: { output_tokens: 1 } }],
    ...[{ tool_calls: calls }, { text: "a", tool_calls: [{ name: "b", arguments: '{"😀', id: "c" }] }],
    ...[{ status: 529 }, { status: 401 }, { error: "No." }, { raw: "" }, { raw: { choices: [] } }],
    { text: "😀😀", tool_calls: calls, break_off: true },
  ];
  const ways = PATHS.flatMap((path) => [false, true].map((stream) => [path, { model: "m", stream }]));
  const script = ways.flatMap(() => turns);
  const asks = ways.flatMap((way) => turns.map(() => way));
  const [node, python] = await Promise.all([hosts.node.play(script, asks), hosts.python.play(script, asks)]);
  expect(python.replies).toEqual(node.replies);
});

test.each([
  ["python", "bugsmith_model.py"],
  ["node", "bugsmith_model.mjs"],
])("the command and the API both give the file for %s", async (language, name) => {
  const installation = new Installation();
  const content = readFileSync(join(folder, name), "utf8");
  expect((await bugsmith(["scripted-model", language], installation)).stdout).toBe(content);

  const { context, ports } = installation.open();
  const handle = createApiHandler({ services: context, ports });
  const response = await handle(new Request(`http://127.0.0.1/api/v1/scripted-model/${language}`));
  expect(response.headers.get("content-disposition")).toContain(`filename="${name}"`);
  expect(await response.text()).toBe(content);
});

test("a test that imports it is verified and exported with it, and no patch replaces it", async () => {
  const bug = rateLimitBug("node", "limited");
  const installation = new Installation();
  await installation.verifyAndApprove(bug, ...bug.options);
  await installation.run("release", "v1");
  const [row] = (await installation.exported("v1")).rows;
  expect(row.test_patch.match(/^\+\+\+ .*/gm)).toEqual(["+++ b/test/agent.test.js", "+++ b/test/bugsmith_model.mjs"]);

  const { context, ports } = installation.open();
  const cheat = patchOf(bug.path, `${bug.fix}^`, bug.impostors(ports.scriptedModel("node")));
  const file = predictionsFile({ [row.instance_id]: cheat });
  const { json } = await installation.run("evaluate", file, "--release", "v1", "--name", "impostor");
  expect(getPrediction(context, json.results[0].prediction_id)).toMatchObject({
    state: "tests_failed",
    set_aside: ["test/bugsmith_model.mjs"],
  });
});
