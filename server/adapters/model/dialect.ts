import type { Message, ModelSettings } from "../../domain/model";

/** What one endpoint accepts, learnt from its refusals. */
export interface Dialect {
  structured: boolean;
  limitField: "max_tokens" | "max_completion_tokens";
}

export const FIRST_DIALECT: Dialect = { structured: true, limitField: "max_tokens" };

export function requestIn(
  { structured, limitField }: Dialect,
  settings: ModelSettings,
  messages: readonly Message[],
  schema: object,
): string {
  const format = { type: "json_schema", json_schema: { name: "reply", strict: true, schema } };
  return JSON.stringify({
    model: settings.name,
    messages,
    [limitField]: settings.replyTokens,
    ...(structured && { response_format: format }),
  });
}

/** Another way to ask after a refusal, or null. Servers don't agree on how to say that they lack structured output. */
export function plainerDialect(dialect: Dialect, status: number, body: string): Dialect | null {
  const isAboutRequest = status === 400 || status === 422 || status === 501;
  if (isAboutRequest && dialect.limitField === "max_tokens" && body.includes("max_completion_tokens")) {
    return { ...dialect, limitField: "max_completion_tokens" };
  }
  const mayLackIt = isAboutRequest || /response_format|json_schema/.test(body);
  return dialect.structured && mayLackIt ? { ...dialect, structured: false } : null;
}
