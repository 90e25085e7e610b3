import { isObject, orElse } from "../../engine/base";

export interface TrajectoryStep {
  role: string;
  text: string;
}

/** The value at a path such as `info.model_stats`. */
export function valueAt(record: unknown, path: string): unknown {
  return path.split(".").reduce((value, name) => (isObject(value) ? value[name] : undefined), record);
}

/** A trajectory's messages: a bare list, mini-swe-agent's `messages`, Harbor's `steps`, or the `history` of SWE-agent or OpenHands. */
export function messagesOf(trajectory: unknown): unknown[] | undefined {
  const list = [trajectory, ...["messages", "history", "steps"].map((name) => valueAt(trajectory, name))].find(
    Array.isArray,
  );
  // Older OpenHands pairs each action with its observation.
  const messages = list?.flat();
  const isMessage = (each: unknown): boolean =>
    isObject(each) && ["role", "source", "type"].some((name) => name in each);
  return messages?.length === 0 || messages?.some(isMessage) ? messages : undefined;
}

/** Commands and code read better without the escapes of JSON. */
function callText(name: unknown, input: unknown): string {
  const given = typeof input === "string" ? orElse(() => JSON.parse(input), input) : input;
  const plain = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  if (!isObject(given)) return `${textOf(name)}(${textOf(given)})`;
  const lines = Object.entries(given).map(([key, value]) => `${key}: ${plain(value)}`);
  return lines.length > 1 ? `${textOf(name)}(\n${lines.join("\n")}\n)` : `${textOf(name)}(${lines.join()})`;
}

function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join("\n");
  if (content === null || content === undefined) return "";
  const at = (path: string): unknown => valueAt(content, path);
  if (/^((input_)?(image|file|audio)(_url)?|document|redacted_thinking)$/.test(String(at("type"))))
    return `[${at("type")}]`;
  if (at("type") === "tool_use") return callText(at("name"), at("input"));
  if (at("type") === "tool_result") return textOf(at("content"));
  if (at("functionCall")) return callText(at("functionCall.name"), at("functionCall.args"));
  const text = at("text") ?? at("thinking") ?? at("functionResponse.response.content");
  return typeof text === "string" ? text : JSON.stringify(content, null, 2);
}

function callsOf(message: unknown): string[] {
  const calls = valueAt(message, "tool_calls");
  return (Array.isArray(calls) ? calls : []).map((call) =>
    callText(
      valueAt(call, "function.name") ?? valueAt(call, "function_name"),
      valueAt(call, "function.arguments") ?? valueAt(call, "arguments"),
    ),
  );
}

/** Responses gives a call, its result and the model's thinking as items beside the messages. */
function stepOfItem(item: unknown): TrajectoryStep | null {
  const at = (path: string): unknown => valueAt(item, path);
  const type = String(at("type"));
  if (type.endsWith("_call_output")) return { role: "tool", text: textOf(at("output")) };
  if (type === "reasoning") return { role: "assistant", text: textOf(at("summary")) || "(Its thinking is hidden.)" };
  const input = at("arguments") ?? at("input") ?? at("action");
  return type.endsWith("_call") && input ? { role: "assistant", text: callText(at("name") ?? type, input) } : null;
}

function stepsIn(message: unknown): TrajectoryStep[] {
  const at = (path: string): unknown => valueAt(message, path);
  const item = stepOfItem(message);
  if (item) return [item];
  // In Harbor's trajectories, a step holds what its calls gave.
  const results = at("observation.results");
  const isResult = [at("content")].flat().some((block) => valueAt(block, "type") === "tool_result");
  const role = isResult || (at("observation") && !results) ? "tool" : textOf(at("role") ?? at("source") ?? at("type"));
  const edits = ["file_text", "old_str", "new_str"].map(
    (name) => at(`args.${name}`) && `${name}:\n${textOf(at(`args.${name}`))}`,
  );
  const said = at("content") || at("message") || at("parts");
  const parts = [at("args.thought") ?? at("reasoning_content"), said, ...edits, ...callsOf(message)].map(textOf);
  const step = { role: role || "unknown", text: [...new Set(parts.filter(Boolean))].join("\n\n") || textOf(message) };
  const outputs = Array.isArray(results) ? results.map((result) => textOf(valueAt(result, "content"))) : [];
  return [step, ...outputs.map((text) => ({ role: "tool", text }))];
}

export const stepsOf = (trajectory: unknown): TrajectoryStep[] => (messagesOf(trajectory) ?? []).flatMap(stepsIn);

/** The messages of a request to a model, in any wire format, with its instructions first. */
export function conversationIn(request: unknown): unknown[] {
  const at = (path: string): unknown => valueAt(request, path);
  const instructions = at("system") ?? at("instructions") ?? at("systemInstruction.parts");
  const said = at("messages") ?? at("input") ?? at("contents") ?? [];
  return [
    ...(instructions ? [{ role: "system", content: instructions }] : []),
    ...(Array.isArray(said) ? said : [{ role: "user", content: said }]),
  ];
}
