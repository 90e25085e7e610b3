import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { missingPython, skipIfMissing } from "../support/engine";
import { run } from "../support/install";
import { scriptedModelFolder } from "../support/scripted-model/folder";

const NPM_CLIENTS = ["openai@6.49.0", "@anthropic-ai/sdk@1.25.0"];
const PYPI_CLIENTS = ["openai==3.76.1", "anthropic==2.25.0"];

const STOPS = {
  chat: { end: "stop", tools: "tool_calls", length: "length" },
  responses: { end: "completed", tools: "completed", length: "incomplete" },
  messages: { end: "end_turn", tools: "tool_use", length: "max_tokens" },
};
const CALLS = [
  { name: "add", arguments: { a: 2, b: "é" } },
  { name: "clock", id: "mine" },
];
const SEEN_CALLS = [
  ["call_1_0", "add", { a: 2, b: "é" }],
  ["mine", "clock", {}],
];

function casesFor(format: string, mode: string) {
  const stops = STOPS[format];
  const answered = (whole: object, pieces: string[]) => (mode === "events" ? { pieces } : whole);
  const callPieces = ['{"a":2,', '"b":"é"}', "{", "}"];
  const cases = [
    {
      name: "text",
      turns: [{ text: "Ça va 😀", usage: { input_tokens: 7, output_tokens: 3 } }],
      sees: answered({ text: "Ça va 😀", calls: [], stop: stops.end, tokens: [7, 3] }, ["Ça ", "va ", "😀"]),
    },
    {
      name: "tool calls",
      turns: [{ tool_calls: CALLS }],
      sees: answered({ text: "", calls: SEEN_CALLS, stop: stops.tools }, callPieces),
    },
    {
      name: "text, then tool calls",
      turns: [{ text: ["Wa", "it"], tool_calls: CALLS }],
      sees: answered({ text: "Wait", calls: SEEN_CALLS, stop: stops.tools }, ["Wa", "it", ...callPieces]),
    },
    {
      name: "an HTTP error",
      turns: [{ status: 429, error: "Slow down." }],
      sees: { error: "RateLimitError", message: expect.stringContaining("Slow down.") },
    },
    {
      name: "a retry after an error",
      turns: [{ status: 500, headers: { "retry-after-ms": "1" } }, "Back"],
      retries: 1,
      sees: { ...answered({ text: "Back" }, ["Back"]), requests: 2 },
    },
    {
      name: "a malformed body",
      turns: [{ raw: mode === "plain" ? "{oops" : "event: message_start\ndata: {oops\n\n" }],
      sees: { error: expect.any(String), message: expect.stringMatching(/JSON|Expecting property name/) },
    },
    {
      name: "a reply that breaks off",
      turns: [{ text: "Half a", break_off: true }],
      sees: {
        ...answered({}, ["Half ", "a"]),
        error: expect.any(String),
        message: expect.stringMatching(/terminated|Connection error|peer closed/),
      },
    },
    {
      name: "no turns left, which is not retried",
      turns: [],
      retries: 2,
      sees: { error: "BadRequestError", message: expect.stringContaining("ran out of turns"), requests: 1 },
    },
    // Some helpers raise at the token limit, which is their own affair.
    ...(mode === "helper"
      ? []
      : [
          {
            name: "the token limit",
            turns: [{ text: "Cut", stop: "length" }],
            sees: answered({ text: "Cut", stop: stops.length }, ["Cut"]),
          },
        ]),
  ];
  return cases.map((each) => ({ ...each, format, mode }));
}

const CASES = Object.keys(STOPS).flatMap((format) =>
  ["plain", "events", "helper"].flatMap((mode) => casesFor(format, mode)),
);
const INPUT = JSON.stringify(CASES.map(({ name, sees, ...input }) => input));
const folder = scriptedModelFolder();

async function askNodeClients() {
  await run(folder, "npm", ["install", "--prefix=.", "--ignore-scripts", "--no-audit", "--no-fund", ...NPM_CLIENTS]);
  return JSON.parse(await run(folder, process.execPath, ["clients.mjs", INPUT]));
}

async function askPythonClients() {
  await run(folder, "python3", ["-m", "venv", "env"]);
  await run(folder, "env/bin/python", ["-m", "pip", "install", "--quiet", "--no-compile", ...PYPI_CLIENTS]);
  return JSON.parse(await run(folder, "env/bin/python", ["clients.py", INPUT]));
}

const missing = { npm: null, PyPI: missingPython() };
const seen = {};
beforeAll(async () => {
  [seen.npm, seen.PyPI] = await Promise.all([askNodeClients(), missing.PyPI ? [] : askPythonClients()]);
});

describe.each(["npm", "PyPI"])("the official clients on %s", (registry) => {
  beforeEach((context) => skipIfMissing(context, missing[registry]));

  test.each(CASES.map((each, index) => ({ ...each, index })))("$format, $mode: $name", ({ sees, index }) => {
    const result = seen[registry][index];
    if (!("error" in sees)) expect(result.message).toBeUndefined();
    expect(result).toMatchObject(sees);
  });
});
