import { z } from "zod";
import { valueAt } from "../../../platform/rules";
import { callsIn, type Format, inputIn, named, PromptWriter, responseFormatOf, toolChoiceOf, toolOf } from "./format";

const blockSchema = z.looseObject({
  type: z.string(),
  id: z.string().default(""),
  name: z.string().default(""),
  tool_use_id: z.string().default(""),
});

const requestSchema = z.object({
  system: z.unknown().optional(),
  messages: z.array(z.object({ role: z.string(), content: z.union([z.string(), z.array(blockSchema)]) })),
  tools: z
    .array(z.object({ name: z.string(), description: z.string().nullish(), input_schema: z.unknown().optional() }))
    .nullish(),
  tool_choice: z.unknown().optional(),
  output_config: z.unknown().optional(),
  max_tokens: z.number().optional(),
  temperature: z.number().optional(),
  stop_sequences: z.array(z.string()).optional(),
});

const STOP_REASONS: Record<string, string> = { length: "max_tokens", "content-filter": "refusal" };

export const MESSAGES: Format<z.infer<typeof requestSchema>> = {
  wire: "messages",
  schema: requestSchema,
  isAgentsTool: ({ type }) => /^(custom$|bash_|text_editor_|computer_|memory_)/.test(String(type ?? "custom")),

  read(request) {
    const writer = new PromptWriter();
    writer.say("system", request.system);
    for (const { role, content } of request.messages) {
      if (typeof content === "string") writer.say(role, content);
      for (const block of typeof content === "string" ? [] : content) {
        if (block.type === "tool_use") writer.call(block.id, block.name, block.input);
        else if (block.type === "tool_result") writer.result(block.tool_use_id, block.content);
        else if (!block.type.endsWith("thinking")) writer.say(role, [block]);
      }
    }
    return {
      prompt: writer.prompt,
      tools: request.tools?.map(({ name, description, input_schema }) => toolOf(name, description, input_schema)),
      toolChoice: toolChoiceOf(request.tool_choice),
      responseFormat: responseFormatOf(valueAt(request.output_config, "format")),
      maxOutputTokens: request.max_tokens,
      temperature: request.temperature,
      stopSequences: request.stop_sequences,
    };
  },

  write(reply) {
    const { text, usage: spent } = reply;
    const { input, output, cached = 0 } = spent;
    const calls = callsIn(reply).map(({ toolCallId: id, toolName: name, input: json }) => ({
      id,
      name,
      input: inputIn(json),
    }));
    const blocks = [
      ...(text ? [{ whole: { type: "text", text }, start: { text: "" }, delta: { type: "text_delta", text } }] : []),
      ...calls.map((call) => ({
        whole: { type: "tool_use", ...call },
        start: { input: {} },
        delta: { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
      })),
    ];
    const stop_reason = STOP_REASONS[reply.finish] ?? (calls.length > 0 ? "tool_use" : "end_turn");
    const usage = { input_tokens: input - cached, cache_read_input_tokens: cached, output_tokens: output };
    const head = {
      id: `msg_${reply.id}`,
      type: "message",
      role: "assistant",
      model: reply.model,
      stop_sequence: null,
      usage,
    };
    return {
      whole: { ...head, content: blocks.map(({ whole }) => whole), stop_reason },
      events: [
        named("message_start", { message: { ...head, content: [], stop_reason: null } }),
        ...blocks.flatMap(({ whole, start, delta }, index) => [
          named("content_block_start", { index, content_block: { ...whole, ...start } }),
          named("content_block_delta", { index, delta }),
          named("content_block_stop", { index }),
        ]),
        named("message_delta", { delta: { stop_reason, stop_sequence: null }, usage }),
        named("message_stop", {}),
      ],
    };
  },
};
