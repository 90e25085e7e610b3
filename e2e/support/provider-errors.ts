import type { Reply } from "./model";
import { streamOf } from "./wire-formats";

const NOW = { "retry-after": "0" };
const openAi = (status: number, code: string, message: string, type = "invalid_request_error"): Reply => ({
  status,
  headers: NOW,
  body: { error: { message, type, param: null, code } },
});
const anthropic = (status: number, type: string, message: string): Reply => ({
  status,
  headers: NOW,
  body: { type: "error", error: { type, message } },
});
const gemini = (code: number, status: string, message: string, details: object[] = []): Reply => ({
  status: code,
  headers: NOW,
  body: { error: { code, message, status, details } },
});
const inside200 = (error: object): Reply => ({ status: 200, headers: NOW, body: { error } });
const streamed = (...events: object[]): Reply => {
  const stream = streamOf(...events);
  return { ...stream, headers: { ...stream.headers, ...NOW } };
};

/** Each provider's errors, in the shape that it documents, with the cause that the work must stop for. */
export const PROVIDER_ERRORS: [provider: string, what: string, Reply, cause: string][] = [
  ["openai", "a wrong key", openAi(401, "invalid_api_key", "Incorrect API key provided"), "provider"],
  [
    "openai",
    "no credit",
    openAi(429, "insufficient_quota", "You exceeded your current quota", "insufficient_quota"),
    "provider",
  ],
  ["openai", "a country", openAi(403, "unsupported_country_region_territory", "Country not supported"), "provider"],
  ["openai", "no such model", openAi(404, "model_not_found", "The model does not exist"), "provider"],
  [
    "openai",
    "a rate limit",
    openAi(429, "rate_limit_exceeded", "Rate limit reached for requests", "requests"),
    "rate_limit",
  ],
  [
    "openai",
    "a large request",
    openAi(429, "rate_limit_exceeded", "Request too large for the model on tokens per min", "tokens"),
    "bad_input",
  ],
  [
    "openai",
    "a long prompt",
    openAi(400, "context_length_exceeded", "Your input exceeds the context window"),
    "bad_input",
  ],
  ["openai", "an overload", openAi(503, "", "The engine is currently overloaded", "server_error"), "model_down"],
  [
    "openai",
    "a failed response",
    streamed({ type: "response.failed", response: { error: { code: "server_error", message: "It failed" } } }),
    "provider",
  ],
  [
    "anthropic",
    "no credit",
    anthropic(400, "invalid_request_error", "Your credit balance is too low to access the API"),
    "provider",
  ],
  [
    "anthropic",
    "a spent limit",
    anthropic(400, "invalid_request_error", "You have reached your specified API usage limits"),
    "provider",
  ],
  ["anthropic", "a wrong key", anthropic(401, "authentication_error", "invalid x-api-key"), "provider"],
  ["anthropic", "billing", anthropic(402, "billing_error", "Check your payment details"), "provider"],
  ["anthropic", "no permission", anthropic(403, "permission_error", "Your key may not use this resource"), "provider"],
  ["anthropic", "no such model", anthropic(404, "not_found_error", "model: none"), "provider"],
  [
    "anthropic",
    "a large request",
    anthropic(413, "request_too_large", "Request exceeds the maximum size"),
    "bad_input",
  ],
  ["anthropic", "a rate limit", anthropic(429, "rate_limit_error", "Your account has hit a rate limit"), "rate_limit"],
  ["anthropic", "an overload", anthropic(529, "overloaded_error", "Overloaded"), "model_down"],
  [
    "anthropic",
    "an overload in a stream",
    streamed({ type: "error", error: { type: "overloaded_error", message: "Overloaded" } }),
    "provider",
  ],
  [
    "gemini",
    "a wrong key",
    gemini(400, "INVALID_ARGUMENT", "API key not valid", [{ reason: "API_KEY_INVALID" }]),
    "provider",
  ],
  [
    "gemini",
    "a country",
    gemini(400, "FAILED_PRECONDITION", "User location is not supported for the API use"),
    "provider",
  ],
  ["gemini", "no permission", gemini(403, "PERMISSION_DENIED", "The key lacks a permission"), "provider"],
  [
    "gemini",
    "a quota",
    gemini(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details"),
    "rate_limit",
  ],
  [
    "gemini",
    "a long prompt",
    gemini(400, "INVALID_ARGUMENT", "The input token count exceeds the maximum"),
    "bad_input",
  ],
  ["gemini", "an overload", gemini(503, "UNAVAILABLE", "The model is overloaded"), "model_down"],
  ["compatible", "no credit", openAi(402, "", "Insufficient Balance"), "provider"],
  ["compatible", "no credit, in a 200", inside200({ code: 402, message: "Insufficient credits" }), "provider"],
  [
    "compatible",
    "a provider's error, in a 200",
    inside200({ code: 502, message: "Provider returned error" }),
    "provider",
  ],
  ["compatible", "an error with no code, in a 200", inside200({ message: "Something went wrong" }), "provider"],
  ["compatible", "a setting that it lacks", openAi(400, "", "tools is not supported by this model"), "bad_input"],
];
