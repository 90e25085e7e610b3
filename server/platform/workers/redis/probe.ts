import { join } from "node:path";
import { messageOf } from "../../../engine/base";
import { type Config, fleetSettings } from "../../config";
import type { Answer, FleetProbe } from "../../ports/machine";
import { describeRedisTrouble, serverMarkOf } from "./redis";
import { createServerLink } from "./server-link";

const ANSWER_MS = 5000;

function settingsOf(config: Config): { url: string; token: string } {
  const settings = fleetSettings(config);
  if (!settings) throw new Error("BUGSMITH_REDIS_URL is not set.");
  return settings;
}

const answerOf = (asking: Promise<string>): Promise<Answer> =>
  asking.then(
    (said) => ({ ok: true, said }),
    (error: unknown) => ({ ok: false, said: messageOf(error) }),
  );

async function askRedis(config: Config): Promise<string> {
  const settings = { ...settingsOf(config), build: config.build };
  const { Redis } = await import("ioredis");
  const redis = new Redis(settings.url, { retryStrategy: null, connectTimeout: ANSWER_MS, commandTimeout: ANSWER_MS });
  // The command only learns that the connection closed, and this learns why.
  let cause: Error | undefined;
  redis.on("error", (error) => {
    cause ??= error;
  });
  const isServers = await redis
    .exists(serverMarkOf(settings))
    .catch((error: Error) => Promise.reject(new Error(describeRedisTrouble(cause ?? error))))
    .finally(() => redis.disconnect());
  if (isServers) return "It answers, and the server is using it.";
  if (config.serverUrl) throw new Error("It answers, but no server with this token and build is using this database.");
  return "It answers.";
}

async function askServer(config: Config, url: string): Promise<string> {
  const server = createServerLink(url, settingsOf(config).token, join(config.dataDir, "borrowed-blobs"));
  await server.ask("hello", { version: config.build });
  return `${url} accepts this worker's token and build.`;
}

export function createFleetProbe(config: Config): FleetProbe {
  return { redis: () => answerOf(askRedis(config)), server: (url) => answerOf(askServer(config, url)) };
}
