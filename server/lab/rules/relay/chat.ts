import { z } from "zod";
import {
  callsIn,
  type Format,
  inputIn,
  PromptWriter,
  type Reply,
  responseFormatOf,
  toolChoiceOf,
  toolOf,
} from "./format";

const callSchema = z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) });

const requestSchema = z.object({
  messages: z.array(
    z.object({
      role: z.string(),
      content: z.unknown().optional(),
      tool_calls: z.array(callSchema).nullish(),
      tool_call_id: z.string().nullish(),
    }),
  ),
  tools: z
    .array(
      z.object({
        function: z.object({ name: z.string(), description: z.string().nullish(), parameters: z.unknown().optional() }),
      }),
    )
    .nullish(),
  tool_choice: z.unknown().optional(),
  response_format: z.unknown().optional(),
  max_tokens: z.number().nullish(),
  max_completion_tokens: z.number().nullish(),
  temperature: z.number().nullish(),
  stop: z.union([z.string(), z.array(z.string())]).nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
});

export function chatMessageOf(reply: Pick<Reply, "parts" | "text">): {
  role: string;
  content: string | null;
  tool_calls?: object[];
} {
  const tool_calls = callsIn(reply).map(({ toolCallId, toolName, input }) => ({
    id: toolCallId,
    type: "function",
    function: { name: toolName, arguments: input },
  }));
  return {
    role: "assistant",
    ...(tool_calls.length > 0 ? { content: reply.text || null, tool_calls } : { content: reply.text }),
  };
}

const FINISHES: Record<string, string> = { length: "length", "content-filter": "content_filter" };

export const CHAT: Format<z.infer<typeof requestSchema>> = {
  wire: "chat",
  schema: requestSchema,
  isAgentsTool: ({ type }) => type === "function" || type === "custom",

  read(request) {
    const writer = new PromptWriter();
    for (const { role, content, tool_calls, tool_call_id } of request.messages) {
      if (role === "tool") writer.result(tool_call_id ?? "", content);
      else writer.say(role, content);
      for (const call of tool_calls ?? []) writer.call(call.id, call.function.name, inputIn(call.function.arguments));
    }
    return {
      prompt: writer.prompt,
      tools: request.tools?.map(({ function: tool }) => toolOf(tool.name, tool.description, tool.parameters)),
      toolChoice: toolChoiceOf(request.tool_choice),
      responseFormat: responseFormatOf(request.response_format),
      maxOutputTokens: request.max_completion_tokens ?? request.max_tokens ?? undefined,
      temperature: request.temperature ?? undefined,
      stopSequences: request.stop ? [request.stop].flat() : undefined,
    };
  },

  write(reply, request) {
    const { input, output, cached = 0 } = reply.usage;
    const message = chatMessageOf(reply);
    const finish_reason = FINISHES[reply.finish] ?? (message.tool_calls ? "tool_calls" : "stop");
    const head = { id: `chatcmpl-${reply.id}`, created: Math.floor(Date.now() / 1000), model: reply.model };
    const usage = {
      prompt_tokens: input,
      completion_tokens: output,
      total_tokens: input + output,
      prompt_tokens_details: { cached_tokens: cached },
    };
    const delta = { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ index, ...call })) };
    const chunks = [
      { choices: [{ index: 0, delta, finish_reason: null }] },
      { choices: [{ index: 0, delta: {}, finish_reason }] },
      ...(request.stream_options?.include_usage ? [{ choices: [], usage }] : []),
    ].map((chunk) => JSON.stringify({ ...head, object: "chat.completion.chunk", ...chunk }));
    return {
      whole: { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage },
      events: [...chunks, "[DONE]"].map((data) => ({ data })),
    };
  },
};
