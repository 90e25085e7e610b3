import { z } from "zod";
import { clip, orElse, parseInput, parseJson, Refusal, squeezeSpaces } from "../base";
import type { TokenUsage } from "../task/model";

const tokens = z.int().min(0);

const completionSchema = z.object({
  model: z.string().min(1).max(200).nullable().catch(null),
  choices: z
    .array(
      z.object({
        finish_reason: z.string().nullish(),
        message: z.object({
          content: z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]).nullish(),
        }),
      }),
    )
    .default([]),
  usage: z.object({ prompt_tokens: tokens, completion_tokens: tokens }).nullable().catch(null),
});

export interface Completion {
  model: string | null;
  text: string;
  /** It ran into the limit on tokens, or into the provider's filter. */
  isCutOff: boolean;
  usage: TokenUsage | null;
}

/** The body of a chat completion. */
export function parseCompletion(body: string): Completion {
  const { model, choices, usage } = parseInput(completionSchema, parseJson(body));
  const content = choices[0]?.message.content ?? "";
  return {
    model,
    text: typeof content === "string" ? content : content.map((part) => part.text ?? "").join(""),
    isCutOff: ["length", "content_filter"].includes(choices[0]?.finish_reason ?? ""),
    usage: usage && { input: usage.prompt_tokens, output: usage.completion_tokens },
  };
}

const errorSchema = z.object({ error: z.union([z.string(), z.object({ message: z.string() })]) });

/** What a server said was wrong. */
export function complaintOf(body: string): string {
  const error = orElse(() => errorSchema.parse(parseJson(body)).error, body.slice(0, 1000));
  return clip(squeezeSpaces(typeof error === "string" ? error : error.message), 300);
}

/**
 * The one JSON object in a reply, which a server with no structured output may wrap in thinking, prose or a fence.
 * Two objects are refused: one of them may have been copied from the issue.
 */
export function objectIn(reply: string): unknown {
  const trimmed = reply.trim();
  const thoughtEnd = trimmed.startsWith("{") ? -1 : trimmed.indexOf("</think>");
  if (thoughtEnd < 0 && trimmed.startsWith("<think>")) throw new Refusal("bad_input", "its thinking never ends");
  const said = trimmed.slice(thoughtEnd + 1);
  const start = said.search(/\{\s*"/);
  if (start < 0) throw new Refusal("bad_input", "it holds no JSON object");
  return parseJson(said.slice(start, Math.max(said.lastIndexOf("}"), start) + 1));
}
