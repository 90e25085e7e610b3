import type { ServerResponse } from "node:http";
import { CHAT } from "../../server/lab/rules/relay/chat";
import type { Format } from "../../server/lab/rules/relay/format";
import { MESSAGES } from "../../server/lab/rules/relay/messages";
import { RESPONSES } from "../../server/lab/rules/relay/responses";
import type { ModelRequest } from "./model";

export const sse = (...events: (object | string)[]): string =>
  events
    .map((each) =>
      typeof each === "string"
        ? `data: ${each}\n\n`
        : `${"type" in each ? `event: ${each.type}\n` : ""}data: ${JSON.stringify(each)}\n\n`,
    )
    .join("");

export const STREAM = { "content-type": "text/event-stream" };

/** A reply that is these events. */
export const streamOf = (...events: (object | string)[]) => ({ status: 200, headers: STREAM, body: sse(...events) });

interface Said {
  text: string;
  calls: { id: string; function: { name: string; arguments: string } }[];
  model: string;
  usage: { prompt_tokens: number; completion_tokens: number };
}

/** It borrows the relay's writers, which relay.test.ts holds to the providers' own clients. */
export function answerIn(
  { path, body }: Pick<ModelRequest, "path" | "body">,
  said: object,
  response: ServerResponse,
): void {
  const { text, calls, model, usage } = said as Said;
  if (path.includes(":streamGenerateContent")) {
    const called = calls.map(({ function: call }) => ({
      functionCall: { name: call.name, args: JSON.parse(call.arguments) },
      thoughtSignature: "signed",
    }));
    const candidates = [{ content: { role: "model", parts: [{ text }, ...called] }, finishReason: "STOP" }];
    const usageMetadata = { promptTokenCount: usage.prompt_tokens, candidatesTokenCount: usage.completion_tokens };
    response.writeHead(200, STREAM).end(sse({ candidates, usageMetadata, modelVersion: "gemini-stand-in" }));
    return;
  }
  const format: Format = path.includes("/responses") ? RESPONSES : path.includes("/messages") ? MESSAGES : CHAT;
  const parts = calls.map(({ id, function: call }) => ({
    type: "tool-call" as const,
    toolCallId: id,
    toolName: call.name,
    input: call.arguments,
  }));
  const spent = { input: usage.prompt_tokens, output: usage.completion_tokens };
  const reply = { id: crypto.randomUUID(), model, text, parts, finish: "stop" as const, usage: spent };
  const { whole, events } = format.write(reply, format.schema.parse(body));
  if (!body.stream) response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(whole));
  else response.writeHead(200, STREAM).end(sse(...events.map(({ event, data }) => (event ? JSON.parse(data) : data))));
}
