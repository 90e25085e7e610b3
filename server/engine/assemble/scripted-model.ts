import { readFileSync } from "node:fs";
import { join } from "node:path";
import { languageOf, scriptedModelPlaces } from "../languages";
import type { FixHistory, ScriptedModelSource } from "../ports";
import { SCRIPTED_MODEL_FILES } from "../task/scripted-model";
import type { Tests } from "./cut-patches";

/** JSON in which the scripted model puts a value for each `$name`. */
type Template = string | number | boolean | null | Template[] | { [key: string]: Template };
type Fields = Record<string, Template>;

/** A reply's text, or one of its tool calls: its place in the whole reply, and its events in a stream. */
interface PartFormat {
  item: Template;
  open: Template[];
  piece: Template[];
  close: Template[];
}

/** One provider's format as data, so that the Python and Node servers share it and know no provider themselves. */
interface WireFormat {
  /** How the request's path ends. */
  path: string;
  /** More values for the templates, by why the model stopped. */
  stops: Record<"end" | "tools" | "length", Fields>;
  whole: Template;
  open: Template[];
  text: PartFormat;
  tool: PartFormat;
  close: Template[];
  /** In place of `close`, for a request with `stream_options.include_usage`. */
  close_with_usage: Template[];
  error: Template;
  /** By HTTP status. Any other takes that of 400 or 500. */
  error_types: Record<400 | 500, string> & Record<number, string>;
}

// Fixed, so that every run sees the same bytes.
const CREATED = 1_700_000_000;

const OPENAI_ERRORS: Pick<WireFormat, "error" | "error_types"> = {
  error: { error: { message: "$message", type: "$error_type", param: null, code: null } },
  error_types: { 400: "invalid_request_error", 429: "rate_limit_error", 500: "server_error" },
};

function chatCompletions(): WireFormat {
  const head = (object: string): Fields => ({ id: "chatcmpl-$turn", object, created: CREATED, model: "$model" });
  const chunk = (delta: Fields, finish_reason: Template = null): Fields => ({
    ...head("chat.completion.chunk"),
    choices: [{ index: 0, delta, logprobs: null, finish_reason }],
  });
  const call = (written: string): Fields => ({
    id: "$call_id",
    type: "function",
    function: { name: "$name", arguments: written },
  });
  const usage = { prompt_tokens: "$input_tokens", completion_tokens: "$output_tokens", total_tokens: "$total_tokens" };
  const message = { role: "assistant", content: "$text", refusal: null, tool_calls: "$calls" };
  return {
    path: "/chat/completions",
    stops: { end: { reason: "stop" }, tools: { reason: "tool_calls" }, length: { reason: "length" } },
    whole: {
      ...head("chat.completion"),
      choices: [{ index: 0, message, logprobs: null, finish_reason: "$reason" }],
      usage,
    },
    open: [chunk({ role: "assistant", content: null })],
    text: { item: null, open: [chunk({ content: "" })], piece: [chunk({ content: "$piece" })], close: [] },
    tool: {
      item: call("$arguments"),
      open: [chunk({ tool_calls: [{ index: "$call_index", ...call("") }] })],
      piece: [chunk({ tool_calls: [{ index: "$call_index", function: { arguments: "$piece" } }] })],
      close: [],
    },
    close: [chunk({}, "$reason"), "[DONE]"],
    close_with_usage: [chunk({}, "$reason"), { ...head("chat.completion.chunk"), choices: [], usage }, "[DONE]"],
    ...OPENAI_ERRORS,
  };
}

function responses(): WireFormat {
  const event = (name: string, fields: Fields): Fields => ({
    type: `response.${name}`,
    sequence_number: "$sequence",
    ...fields,
  });
  const itemEvent = (name: string, item: Template): Fields => event(name, { output_index: "$index", item });
  const response = (fields: Fields): Fields => ({
    id: "resp_$turn",
    object: "response",
    created_at: CREATED,
    model: "$model",
    error: null,
    parallel_tool_calls: true,
    tool_choice: "auto",
    tools: [],
    ...fields,
  });
  const begun = response({ status: "in_progress", incomplete_details: null, output: [], usage: null });
  const whole = response({
    status: "$status",
    incomplete_details: "$incomplete",
    output: "$items",
    usage: {
      input_tokens: "$input_tokens",
      input_tokens_details: { cached_tokens: 0, cache_write_tokens: 0 },
      output_tokens: "$output_tokens",
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: "$total_tokens",
    },
  });
  const message = { id: "msg_$turn", type: "message", role: "assistant" };
  const part = (text: string): Fields => ({ type: "output_text", text, annotations: [], logprobs: [] });
  const inText = { item_id: message.id, output_index: "$index", content_index: 0 };
  const call = { id: "fc_$turn-$call_index", type: "function_call", call_id: "$call_id", name: "$name" };
  const inCall = { item_id: call.id, output_index: "$index" };
  const completed = { status: "completed", incomplete: null };
  const close = [event("$status", { response: whole })];
  return {
    path: "/responses",
    stops: {
      end: completed,
      tools: completed,
      length: { status: "incomplete", incomplete: { reason: "max_output_tokens" } },
    },
    whole,
    open: [event("created", { response: begun }), event("in_progress", { response: begun })],
    text: {
      item: { ...message, status: "$status", content: [part("$text")] },
      open: [
        itemEvent("output_item.added", { ...message, status: "in_progress", content: [] }),
        event("content_part.added", { ...inText, part: part("") }),
      ],
      piece: [event("output_text.delta", { ...inText, delta: "$piece", logprobs: [] })],
      close: [
        event("output_text.done", { ...inText, text: "$text", logprobs: [] }),
        event("content_part.done", { ...inText, part: part("$text") }),
        itemEvent("output_item.done", "$item"),
      ],
    },
    tool: {
      item: { ...call, status: "$status", arguments: "$arguments" },
      open: [itemEvent("output_item.added", { ...call, status: "in_progress", arguments: "" })],
      piece: [event("function_call_arguments.delta", { ...inCall, delta: "$piece" })],
      close: [
        event("function_call_arguments.done", { ...inCall, name: "$name", arguments: "$arguments" }),
        itemEvent("output_item.done", "$item"),
      ],
    },
    close,
    close_with_usage: close,
    ...OPENAI_ERRORS,
  };
}

function anthropicMessages(): WireFormat {
  const message = (content: Template, stop_reason: Template, output_tokens: Template): Fields => ({
    id: "msg_$turn",
    type: "message",
    role: "assistant",
    model: "$model",
    content,
    stop_reason,
    stop_sequence: null,
    usage: { input_tokens: "$input_tokens", output_tokens },
  });
  const block = (item: Fields, empty: Fields, delta: Fields): PartFormat => ({
    item,
    open: [{ type: "content_block_start", index: "$index", content_block: { ...item, ...empty } }],
    piece: [{ type: "content_block_delta", index: "$index", delta }],
    close: [{ type: "content_block_stop", index: "$index" }],
  });
  const close: Template[] = [
    {
      type: "message_delta",
      delta: { stop_reason: "$reason", stop_sequence: null },
      usage: { output_tokens: "$output_tokens" },
    },
    { type: "message_stop" },
  ];
  return {
    path: "/messages",
    stops: { end: { reason: "end_turn" }, tools: { reason: "tool_use" }, length: { reason: "max_tokens" } },
    whole: message("$items", "$reason", "$output_tokens"),
    open: [{ type: "message_start", message: message([], null, 0) }, { type: "ping" }],
    text: block({ type: "text", text: "$text" }, { text: "" }, { type: "text_delta", text: "$piece" }),
    tool: block(
      { type: "tool_use", id: "$call_id", name: "$name", input: "$input" },
      { input: {} },
      { type: "input_json_delta", partial_json: "$piece" },
    ),
    close,
    close_with_usage: close,
    error: { type: "error", error: { type: "$error_type", message: "$message" } },
    error_types: {
      400: "invalid_request_error",
      401: "authentication_error",
      403: "permission_error",
      404: "not_found_error",
      413: "request_too_large",
      429: "rate_limit_error",
      500: "api_error",
      529: "overloaded_error",
    },
  };
}

/** Completes a server's source. A line for each of a format's fields keeps the test patch short. */
function withWireFormats(source: string): string {
  const render = (format: WireFormat): string =>
    Object.entries(format)
      .map(([name, value]) => `  "${name}": ${JSON.stringify(value)}`)
      .join(",\n");
  const formats = [chatCompletions(), responses(), anthropicMessages()].map(render);
  return source.replace("WIRE_FORMATS", () => `[{\n${formats.join("\n}, {\n")}\n}]`);
}

export function createScriptedModelSource(packageRoot: string): ScriptedModelSource {
  const folder = join(packageRoot, "server", "engine", "assemble", "scripted-model-server");
  return (language) => withWireFormats(readFileSync(join(folder, SCRIPTED_MODEL_FILES[language]), "utf8"));
}

/**
 * Adds the scripted model to tests that import it. In the test patch it is part of the version's hash, is put back
 * after any patch, and is exported with the instance.
 */
export async function withScriptedModel(
  tests: Tests,
  history: FixHistory,
  sourceFor: ScriptedModelSource,
): Promise<Tests> {
  const files: Record<string, string> = {};
  for (const path of tests.patchPaths.filter(languageOf)) {
    const source = tests.files[path] ?? (await history.read("after", path)) ?? "";
    for (const place of scriptedModelPlaces(path, source)) {
      if (tests.patchPaths.includes(place)) continue;
      // A project that has its own copy wrote its tests for that one.
      files[place] = (await history.read("after", place)) ?? sourceFor(place.endsWith(".py") ? "python" : "node");
    }
  }
  const places = Object.keys(files);
  if (places.length === 0) return tests;
  const patch = tests.patch + (await history.patchFor(files));
  return { ...tests, patch, patchPaths: [...tests.patchPaths, ...places] };
}
