import { z } from "zod";
import { valueAt } from "../../../platform/rules";
import {
  callsIn,
  type Fields,
  type Format,
  inputIn,
  named,
  PromptWriter,
  type Reply,
  responseFormatOf,
  toolChoiceOf,
  toolOf,
} from "./format";

const toolSchema = z.object({
  type: z.string(),
  name: z.string().default(""),
  description: z.string().nullish(),
  parameters: z.unknown().optional(),
  format: z.unknown().optional(),
});
const toolsSchema = z.array(toolSchema.extend({ tools: z.array(toolSchema).optional() })).nullish();

const itemSchema = z.looseObject({
  type: z.string().default("message"),
  role: z.string().default("user"),
  call_id: z.string().default(""),
  name: z.string().default(""),
  namespace: z.string().nullish(),
  tools: toolsSchema,
});

const requestSchema = z.object({
  instructions: z.string().nullish(),
  input: z.union([z.string(), z.array(itemSchema)]),
  previous_response_id: z.null("can't be used with this model. Send the whole conversation").optional(),
  tools: toolsSchema,
  tool_choice: z.unknown().optional(),
  text: z.unknown().optional(),
  max_output_tokens: z.number().nullish(),
  temperature: z.number().nullish(),
});
type Request = z.infer<typeof requestSchema>;

/** Other formats have neither namespaces nor tools that take plain text. */
const flatName = (namespace: string | null | undefined, name: string): string =>
  namespace ? `${namespace}__${name}` : name;
const TAKES_TEXT = { type: "object", properties: { input: { type: "string" } }, required: ["input"] };

type Tool = z.infer<typeof toolSchema> & { namespace?: string };

function toolsIn({ tools, input }: Request): Tool[] {
  const all = [tools, ...(typeof input === "string" ? [] : input.map((item) => item.tools))].flatMap(
    (each) => each ?? [],
  );
  return all
    .flatMap((tool): Tool[] => tool.tools?.map((inner) => ({ ...inner, namespace: tool.name })) ?? [tool])
    .filter(({ type }) => type === "function" || type === "custom");
}

/** Each item of a reply, as it is when whole and when it starts, with the events between. */
function itemsOf(reply: Reply, request: Request): { item: Fields; start: Fields; steps: [string, Fields][] }[] {
  const { id, text } = reply;
  const part = { type: "output_text", text, annotations: [] };
  const message = {
    item: { id: `msg_${id}`, type: "message", role: "assistant", status: "completed", content: [part] },
    start: { content: [] },
    steps: [
      ["content_part.added", { content_index: 0, part: { ...part, text: "" } }],
      ["output_text.delta", { content_index: 0, delta: text }],
      ["output_text.done", { content_index: 0, text }],
      ["content_part.done", { content_index: 0, part }],
    ] as [string, Fields][],
  };
  const tools = toolsIn(request);
  const calls = callsIn(reply).map(({ toolCallId, toolName, input }, place) => {
    const tool = tools.find(({ namespace, name }) => flatName(namespace, name) === toolName);
    const isText = tool?.type === "custom";
    const type = isText ? "custom_tool_call" : "function_call";
    const field = isText ? "input" : "arguments";
    const value = isText ? String(valueAt(inputIn(input), "input") ?? "") : input;
    const call = { call_id: toolCallId, name: tool?.name ?? toolName, namespace: tool?.namespace };
    return {
      item: { id: `fc_${id}_${place}`, type, status: "completed", ...call, [field]: value },
      start: { [field]: "" },
      steps: [
        [`${type}_${field}.delta`, { delta: value }],
        [`${type}_${field}.done`, { [field]: value }],
      ] as [string, Fields][],
    };
  });
  return [...(text ? [message] : []), ...calls];
}

const UNFINISHED: Record<string, string> = { length: "max_output_tokens", "content-filter": "content_filter" };

export const RESPONSES: Format<Request> = {
  wire: "responses",
  schema: requestSchema,
  isAgentsTool: ({ type, execution, environment }) =>
    ["function", "custom", "namespace", "local_shell", "apply_patch"].includes(String(type)) ||
    (type === "tool_search" && execution === "client") ||
    (type === "shell" && valueAt(environment, "type") === "local"),

  read(request) {
    const writer = new PromptWriter();
    writer.say("system", request.instructions);
    if (typeof request.input === "string") writer.say("user", request.input);
    for (const item of typeof request.input === "string" ? [] : request.input) {
      const name = flatName(item.namespace, item.name);
      if (item.type === "message") writer.say(item.role, item.content);
      if (item.type === "function_call") writer.call(item.call_id, name, inputIn(String(item.arguments)));
      if (item.type === "custom_tool_call") writer.call(item.call_id, name, { input: item.input });
      if (item.type.endsWith("_call_output")) writer.result(item.call_id, item.output);
    }
    const tools = toolsIn(request).map(({ type, namespace, name, description, parameters, format }) => {
      const grammar = valueAt(format, "definition");
      const about = grammar ? `${description}\n\nIts input follows this grammar:\n${grammar}` : description;
      return toolOf(flatName(namespace, name), about, type === "custom" ? TAKES_TEXT : parameters);
    });
    return {
      prompt: writer.prompt,
      tools,
      toolChoice: toolChoiceOf(request.tool_choice),
      responseFormat: responseFormatOf(valueAt(request.text, "format")),
      maxOutputTokens: request.max_output_tokens ?? undefined,
      temperature: request.temperature ?? undefined,
    };
  },

  write(reply, request) {
    const { input, output, cached = 0 } = reply.usage;
    const items = itemsOf(reply, request);
    const reason = UNFINISHED[reply.finish];
    const head = {
      id: `resp_${reply.id}`,
      object: "response",
      created_at: Math.floor(Date.now() / 1000),
      model: reply.model,
    };
    const whole = {
      ...head,
      status: reason ? "incomplete" : "completed",
      incomplete_details: reason ? { reason } : null,
      output: items.map(({ item }) => item),
      usage: {
        input_tokens: input,
        input_tokens_details: { cached_tokens: cached },
        output_tokens: output,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: input + output,
      },
    };
    const events: [string, Fields][] = [
      ["created", { response: { ...head, status: "in_progress", output: [] } }],
      ...items.flatMap(({ item, start, steps }, output_index): [string, Fields][] => [
        ["output_item.added", { output_index, item: { ...item, ...start, status: "in_progress" } }],
        ...steps.map(([name, fields]): [string, Fields] => [name, { item_id: item.id, output_index, ...fields }]),
        ["output_item.done", { output_index, item }],
      ]),
      [whole.status, { response: whole }],
    ];
    return {
      whole,
      events: events.map(([name, fields], place) => named(`response.${name}`, { sequence_number: place, ...fields })),
    };
  },
};
