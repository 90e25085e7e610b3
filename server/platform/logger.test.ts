import { expect, test } from "vitest";
import { loadConfig } from "./config";
import { createLogger } from "./logger";

async function capture(env: Record<string, string>, isTTY = false) {
  const lines: string[] = [];
  const config = loadConfig({ packageRoot: "/", data: "/tmp", env });
  return { lines, log: await createLogger(config, { isTTY, write: (line) => lines.push(line), on() {} }) };
}

test("writes JSON lines from the level that is set", async () => {
  const { lines, log } = await capture({ BUGSMITH_LOG_LEVEL: "WARN" });
  log.info({}, "left out");
  log.warn({ job: 7 }, "job failed");
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    { level: "warn", time: expect.stringMatching(/^\d{4}-.*Z$/), pid: process.pid, job: 7, msg: "job failed" },
  ]);
});

test("keeps an error's properties and the settings' secrets out", async () => {
  const { lines, log } = await capture({
    BUGSMITH_LLM_API_KEY: 'sk-with"a-quote',
    BUGSMITH_REDIS_URL: "redis://:redis%40password@localhost:6379",
  });
  const err = Object.assign(new Error('sk-with"a-quote and redis@password were refused'), { body: "private" });
  log.error({ err }, "request failed");
  expect(JSON.parse(lines[0] ?? "").err.message).toBe("(hidden) and (hidden) were refused");
  expect(lines[0]).not.toMatch(/private|a-quote|password/);
});

test("writes a terminal plain lines that can't drive it", async () => {
  const { lines, log } = await capture({}, true);
  log.info({ path: "/\u001b[2J", reason: "two words" }, "request");
  expect(lines).toEqual([expect.stringMatching(/^\d\d:\d\d:\d\d INFO {2}request path=\/\[2J reason="two words"\n$/)]);
});
