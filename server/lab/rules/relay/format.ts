import type { z } from "zod";
import { orElse } from "../../../engine/base";
import type { CallOptions, Completion, StreamEvent } from "../../../platform";
import { valueAt } from "../../../platform/rules";

export type Fields = Record<string, unknown>;
export type Prompt = CallOptions["prompt"];

/** A wire format that an agent may speak to the relay. */
export interface Format<Request = unknown> {
  wire: "chat" | "responses" | "messages";
  schema: z.ZodType<Request>;
  /** Whether the agent runs this tool itself. A provider's own tools would be a way out of the container. */
  isAgentsTool(tool: Fields): boolean;
  /** For a model that speaks another format. */
  read(request: Request): CallOptions;
  /** The reply, whole and as a stream. */
  write(reply: Reply, request: Request): { whole: Fields; events: StreamEvent[] };
}

export interface Reply extends Completion {
  id: string;
  model: string;
  usage: NonNullable<Completion["usage"]>;
}

/** What a string, or a list of parts, says. An image can't be carried to another format's model. */
export function textIn(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.map((part) => valueAt(part, "text") ?? `[${valueAt(part, "type")} left out]`).join("\n");
}

export const inputIn = (text: string): unknown => orElse(() => JSON.parse(text || "{}"), {});

export const named = (event: string, fields: Fields): StreamEvent => ({
  event,
  data: JSON.stringify({ type: event, ...fields }),
});

/** Gathers turns into a prompt that every provider takes: instructions first, and a turn's parts together. */
export class PromptWriter {
  readonly prompt: Prompt = [];
  private readonly toolNames = new Map<string, string>();

  private add(message: Exclude<Prompt[number], { role: "system" }>): void {
    const last = this.prompt.at(-1);
    if (last?.role === message.role) (last.content as unknown[]).push(...message.content);
    else this.prompt.push(message);
  }

  say(role: string, content: unknown): void {
    const text = textIn(content);
    const [first] = this.prompt;
    if (!text) return;
    if ((role !== "system" && role !== "developer") || this.prompt.some((each) => each.role !== "system")) {
      this.add({ role: role === "assistant" ? role : "user", content: [{ type: "text", text }] });
    } else if (first?.role === "system") first.content += `\n\n${text}`;
    else this.prompt.push({ role: "system", content: text });
  }

  call(toolCallId: string, toolName: string, input: unknown): void {
    this.toolNames.set(toolCallId, toolName);
    this.add({ role: "assistant", content: [{ type: "tool-call", toolCallId, toolName, input }] });
  }

  result(toolCallId: string, content: unknown): void {
    const output = { type: "text" as const, value: textIn(content) };
    const toolName = this.toolNames.get(toolCallId) ?? "tool";
    this.add({ role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] });
  }
}

export function toolOf(
  name: string,
  description: string | null | undefined,
  schema: unknown,
): NonNullable<CallOptions["tools"]>[number] {
  const inputSchema = (schema ?? { type: "object", properties: {} }) as object;
  return { type: "function", name, description: description ?? undefined, inputSchema, strict: false };
}

export function toolChoiceOf(choice: unknown): CallOptions["toolChoice"] {
  const toolName = valueAt(choice, "function.name") ?? valueAt(choice, "name");
  if (typeof toolName === "string") return { type: "tool", toolName };
  const type = valueAt(choice, "type") ?? choice;
  if (type === "required" || type === "any") return { type: "required" };
  return type === "none" ? { type } : undefined;
}

export function responseFormatOf(format: unknown): CallOptions["responseFormat"] {
  if (!String(valueAt(format, "type")).startsWith("json")) return undefined;
  return {
    type: "json",
    schema: (valueAt(format, "json_schema.schema") ?? valueAt(format, "schema")) as object | undefined,
  };
}

export const callsIn = ({
  parts,
}: Pick<Completion, "parts">): Extract<Completion["parts"][number], { type: "tool-call" }>[] =>
  parts.filter((part) => part.type === "tool-call");
