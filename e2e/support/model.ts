import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { conversationIn, stepsOf } from "../../server/platform/rules/trajectory";
import { answerIn } from "./wire-formats";

export interface ModelRequest {
  path: string;
  headers: IncomingHttpHeaders;
  body: { model: string; messages: { role: string; content: string }[]; [field: string]: unknown };
  /** Its conversation, whatever the wire format. */
  steps: { role: string; text: string }[];
  /** The user's first message. */
  asked: string;
}

export type Reply =
  | { content: unknown; tool_calls?: object[]; finish?: string; usage?: object | null; model?: string }
  | { status: number; body?: unknown; headers?: Record<string, string> }
  | ((response: ServerResponse) => unknown)
  | "hang"
  | "drop";

export type Script = (request: ModelRequest, count: number) => Reply | Promise<Reply>;

export const USAGE = { prompt_tokens: 1000, completion_tokens: 100 };

export const titleIn = (asked: string): string => /^# (.*)$/m.exec(asked)?.[1] ?? "";

/** A reply of the issue judge that quotes the title. */
export function vote({ asked }: ModelRequest, isBug: boolean, changes: object = {}): Reply {
  const verdict = isBug
    ? { verdict: "harness_bug", component: "tools" }
    : { verdict: "not_harness_bug", component: null };
  const rationale = isBug ? "The loop fails while it runs a tool." : "It asks for something new.";
  return { content: { quotations: [titleIn(asked)], rationale, confidence: "high", ...verdict, ...changes } };
}

/** Keeps repositories whose README says "agent loop", and issues whose title doesn't start with "Add". */
export const judgeByKeyword: Script = (request) => {
  const { asked } = request;
  if (asked.startsWith("Reply with")) return { content: { ok: true } };
  if (!asked.includes("===== REPOSITORY")) return vote(request, !titleIn(asked).startsWith("Add"));
  const is_agent_project = asked.includes("agent loop");
  return {
    content: { is_agent_project, rationale: is_agent_project ? "It has its own agent loop." : "It runs no model." },
  };
};

/**
 * A stand-in for a provider, which answers in the wire format that it is asked in. Assign `script` to change how. Like
 * many small servers, it streams chat only if `streamsChat` is set.
 */
export async function startModel(script: Script = judgeByKeyword) {
  const server = createServer(async (request, response) => {
    const { url: path = "", headers } = request;
    if (request.method === "GET") {
      model.listings.push({ path, headers });
      return void response.writeHead(model.listing.status).end(JSON.stringify(model.listing.body));
    }
    const body = JSON.parse(await text(request));
    const steps = stepsOf(conversationIn(body));
    const seen = { path, headers, body, steps, asked: body.messages?.[1]?.content ?? "" };
    if (!path.includes("/chat/")) seen.asked = steps.find(({ role }) => role === "user")?.text ?? "";
    const reply = await model.script(seen, model.requests.push(seen));
    if (reply === "hang") return;
    if (reply === "drop") return void response.destroy();
    if (typeof reply === "function") return void reply(response);
    if ("status" in reply) {
      response.writeHead(reply.status, reply.headers);
      return void response.end(typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body ?? {}));
    }
    const { content, finish = "stop", usage = USAGE, tool_calls } = reply;
    const said = content && typeof content === "object" ? JSON.stringify(content) : content;
    const name = reply.model ?? `${body.model}-0613`;
    if (!path.includes("/chat/") || (body.stream && model.streamsChat)) {
      return answerIn(seen, { text: said ?? "", calls: tool_calls ?? [], model: name, usage }, response);
    }
    const message = { role: "assistant", tool_calls, content: said };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ model: name, choices: [{ message, finish_reason: finish }], usage }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const model = {
    url,
    script,
    streamsChat: false,
    listing: { status: 200, body: { data: [{ id: "stand-in" }] } as unknown },
    listings: [] as { path: string; headers: IncomingHttpHeaders }[],
    requests: [] as ModelRequest[],
    env: { BUGSMITH_LLM_BASE_URL: url, BUGSMITH_LLM_MODEL: "stand-in" },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  return model;
}
