// Puts each case to the official client, and prints what the client made of the reply.
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { scriptedModel } from "./bugsmith_model.mjs";

const messages = [{ role: "user", content: "Hi" }];
const ofType = (items, type) => items.filter((item) => item.type === type);

const FORMATS = {
  chat: {
    resource: (options) => new OpenAI(options).chat.completions,
    request: (streams) => ({ messages, ...(streams && { stream_options: { include_usage: true } }) }),
    final: (stream) => stream.finalChatCompletion(),
    piece: ({ choices: [choice] }) => choice?.delta.content ?? choice?.delta.tool_calls?.[0].function.arguments,
    summary: ({ choices: [{ message, finish_reason }], usage }) => ({
      text: message.content ?? "",
      calls: (message.tool_calls ?? []).map((call) => [
        call.id,
        call.function.name,
        JSON.parse(call.function.arguments),
      ]),
      stop: finish_reason,
      tokens: [usage.prompt_tokens, usage.completion_tokens],
    }),
  },
  responses: {
    resource: (options) => new OpenAI(options).responses,
    request: () => ({ input: messages }),
    final: (stream) => stream.finalResponse(),
    piece: (event) => event.delta,
    summary: ({ output, status, usage }) => ({
      text: ofType(output, "message")[0]?.content[0].text ?? "",
      calls: ofType(output, "function_call").map((call) => [call.call_id, call.name, JSON.parse(call.arguments)]),
      stop: status,
      tokens: [usage.input_tokens, usage.output_tokens],
    }),
  },
  messages: {
    resource: (options) => new Anthropic(options).messages,
    request: () => ({ messages, max_tokens: 100 }),
    final: (stream) => stream.finalMessage(),
    piece: ({ delta }) => delta?.text ?? delta?.partial_json,
    summary: ({ content, stop_reason, usage }) => ({
      text: ofType(content, "text")[0]?.text ?? "",
      calls: ofType(content, "tool_use").map((call) => [call.id, call.name, call.input]),
      stop: stop_reason,
      tokens: [usage.input_tokens, usage.output_tokens],
    }),
  },
};

async function ask({ format, mode, turns, retries = 0 }) {
  const model = await scriptedModel(turns);
  const { resource, request, final, piece, summary } = FORMATS[format];
  const client = resource({ baseURL: model.url, apiKey: "sk-dummy", maxRetries: retries, logLevel: "off" });
  const body = { model: "any", ...request(mode !== "plain") };
  const seen = { pieces: [] };
  try {
    if (mode === "plain") Object.assign(seen, summary(await client.create(body)));
    else if (mode === "helper") Object.assign(seen, summary(await final(client.stream(body))));
    else for await (const event of await client.create({ ...body, stream: true })) seen.pieces.push(piece(event));
  } catch (error) {
    Object.assign(seen, { error: error.constructor.name, message: error.message });
  }
  await model.close();
  return { ...seen, pieces: seen.pieces.filter(Boolean), requests: model.requests.length };
}

const results = [];
for (const each of JSON.parse(process.argv[2])) results.push(await ask(each));
console.log(JSON.stringify(results));
