import { isObject } from "../../engine/base";

export interface TrajectoryStep {
  role: string;
  text: string;
}

/** The value at a path such as `info.model_stats`. */
export function valueAt(record: unknown, path: string): unknown {
  return path.split(".").reduce((value, name) => (isObject(value) ? value[name] : undefined), record);
}

/** A trajectory's messages: a bare list, mini-swe-agent's `messages`, or the `history` of SWE-agent or OpenHands. */
export function messagesOf(trajectory: unknown): unknown[] | undefined {
  const list = [trajectory, valueAt(trajectory, "messages"), valueAt(trajectory, "history")].find(Array.isArray);
  // Older OpenHands pairs each action with its observation.
  const messages = list?.flat();
  const isMessage = (each: unknown): boolean =>
    isObject(each) && ["role", "source", "type"].some((name) => name in each);
  return messages?.length === 0 || messages?.some(isMessage) ? messages : undefined;
}

function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOf).join("\n");
  if (content === null || content === undefined) return "";
  const text = valueAt(content, "text");
  return typeof text === "string" ? text : JSON.stringify(content, null, 2);
}

function callsOf(message: unknown): string[] {
  const calls = valueAt(message, "tool_calls");
  return (Array.isArray(calls) ? calls : []).map(
    (call) => `${textOf(valueAt(call, "function.name"))}(${textOf(valueAt(call, "function.arguments"))})`,
  );
}

function stepOf(message: unknown): TrajectoryStep {
  const at = (path: string): unknown => valueAt(message, path);
  const role = at("observation") ? "tool" : textOf(at("role") ?? at("source") ?? at("type"));
  const edits = ["file_text", "old_str", "new_str"].map(
    (name) => at(`args.${name}`) && `${name}:\n${textOf(at(`args.${name}`))}`,
  );
  const parts = [at("args.thought"), at("content") || at("message"), ...edits, ...callsOf(message)].map(textOf);
  return { role: role || "unknown", text: [...new Set(parts.filter(Boolean))].join("\n\n") || textOf(message) };
}

export const stepsOf = (trajectory: unknown): TrajectoryStep[] => (messagesOf(trajectory) ?? []).map(stepOf);
