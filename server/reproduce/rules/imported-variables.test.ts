import { expect, it } from "vitest";
import { variablesIn } from "./imported-variables";

it("reads each way of setting a variable, in the last stage alone", () => {
  const dockerfile = `FROM node AS build
ENV EARLIER=1
FROM python:3.12-slim
WORKDIR /app/
env MODE=strict GREETING="it's me" \\
  # A comment
  GOOGLE_REGION='eu'
ENV TITLE two words = one value
ENV DATA=/app/data OTHER=/apple MODE=lax GATEWAY_KEY="[REDACTED]"
RUN <<END
ENV INSIDE=1
END
`;
  expect(variablesIn(dockerfile.replaceAll("\n", "\r\n"))).toEqual({
    MODE: "lax",
    GREETING: "it's me",
    GOOGLE_REGION: "eu",
    TITLE: "two words = one value",
    DATA: "/testbed/data",
    OTHER: "/apple",
    GATEWAY_KEY: "sk-dummy",
  });
});

it.each([
  "PATH=/app/bin",
  "PYTHONPATH=/app",
  "PYTEST_ADDOPTS=-x",
  "NODE_OPTIONS=--require=/a.js",
  "LD_PRELOAD=/a.so",
  "PIP_INDEX_URL=/wheels",
  "BUGSMITH_IO=/a",
  "status=0",
  'A="$(true)"',
  "A=`true`",
  'A="a\\nb"',
  "A;true=1",
  "A=\u001b[2J",
])("leaves out %j", (assignment) => {
  expect(variablesIn(`FROM a\nENV ${assignment}\n`)).toEqual({});
});

it("keeps NODE_ENV, unless it would leave out the development dependencies", () => {
  expect(variablesIn("ENV NODE_ENV=test")).toEqual({ NODE_ENV: "test" });
  expect(variablesIn("ENV NODE_ENV=production")).toEqual({});
});
