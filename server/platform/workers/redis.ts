import type { Queue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { z } from "zod";
import { sha256 } from "../../engine/base";
import { type Config, fleetSettings, type RedisSettings } from "../config";
import type { Logger } from "../logger";
import { type Assignment, assignmentSchema, type Result, resultSchema, ticketKey } from "../rules/workers/protocol";
import { createServerLink } from "./server-link";

/** Only a way to pass messages, which may lose or repeat one. The job table says who holds what. */
interface Link {
  isUp(): boolean;
  close(): Promise<void>;
}

/** The server's end. */
export interface Dispatcher extends Link {
  send(workerId: string, assignment: Assignment): Promise<void>;
  onResult(receive: (result: Result) => void): void;
  /** Deletes the queue of a worker that is gone. */
  forget(workerId: string): Promise<void>;
}

/** A worker's end. It is up only on the Redis and the database that the server uses. */
export interface Mailbox extends Link {
  onAssignment(receive: (assignment: Assignment) => void): void;
  answer(result: Result): Promise<void>;
}

const prefixOf = ({ token, build }: RedisSettings): string => `bugsmith-${sha256(token + build).slice(0, 12)}`;

/** The server keeps this key alive, so that a worker can tell its Redis and database from any other. */
const serverMarkOf = (settings: RedisSettings): string => `${prefixOf(settings)}:server`;

function describeRedisTrouble(error: Error): string {
  if (/^(WRONGPASS|NOAUTH)\b/.test(error.message)) return "Redis refuses the password in BUGSMITH_REDIS_URL.";
  return error.message || String((error as NodeJS.ErrnoException).code);
}

const RESULTS = "results";
const RECONNECT_MS = 500;
const COMMAND_MS = 10_000;
const TEND_MS = 1000;
const MARK_SECONDS = 60;
const inboxOf = (workerId: string): string => `worker-${workerId}`;

type Settings = RedisSettings & { log: Logger };

interface Connection extends Link {
  /** A message whose id is already in the queue is dropped. */
  post(queue: string, id: string, message: object): Promise<void>;
  remove(queue: string): Promise<void>;
  listen<Message>(queue: string, schema: z.ZodType<Message>, receive: (message: Message) => void): void;
}

/** `whileUp` runs on connecting, and then every second. */
async function connect(settings: Settings, whileUp: (redis: Redis) => Promise<unknown>): Promise<Connection> {
  const { url, log } = settings;
  // Loaded here, so that no other command pays for them.
  const [bullmq, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]);
  const prefix = prefixOf(settings);
  const retryStrategy = (): number => RECONNECT_MS;
  const sending = new Redis(url, { retryStrategy, enableOfflineQueue: false, commandTimeout: COMMAND_MS });
  const listening = new Redis(url, { retryStrategy, maxRetriesPerRequest: null });
  let wasUp: boolean | undefined;
  // Said once for each outage, though every try to reconnect fails.
  const onTrouble = (error: Error): void => {
    if (wasUp !== false) log.warn({ reason: describeRedisTrouble(error) }, "Trouble with Redis");
    wasUp = isUp();
  };
  const tend = (): void => void (sending.status === "ready" && whileUp(sending).catch(onTrouble));
  const tending = setInterval(tend, TEND_MS).unref();
  sending.on("ready", () => {
    tend();
    wasUp = true;
    log.info({}, "Connected to Redis");
  });
  for (const client of [sending, listening]) client.on("error", onTrouble);
  const queues = new Map<string, Queue>();
  const listeners: Worker[] = [];
  const isUp = (): boolean => sending.status === "ready" && listening.status === "ready";

  /** A queue that could not start stays broken, so one that fails is made afresh. */
  async function withQueue(name: string, use: (queue: Queue) => Promise<unknown>): Promise<void> {
    if (!isUp()) throw new Error("Redis can't be reached.");
    const queue = queues.get(name) ?? new bullmq.Queue(name, { connection: sending, prefix }).on("error", onTrouble);
    queues.set(name, queue);
    await use(queue).catch(async (error: unknown) => {
      queues.delete(name);
      await queue.close();
      throw error;
    });
  }

  return {
    isUp,
    post: (name, jobId, message) =>
      withQueue(name, (queue) => queue.add(name, message, { jobId, removeOnComplete: true, removeOnFail: true })),
    remove: (name) =>
      withQueue(name, async (queue) => {
        await queue.obliterate({ force: true });
        queues.delete(name);
        await queue.close();
      }),
    listen(name, schema, receive) {
      const options = { connection: listening, prefix, concurrency: 8, runRetryDelay: RECONNECT_MS };
      const listener = new bullmq.Worker(name, async ({ data }) => receive(schema.parse(data)), options);
      listeners.push(listener.on("error", onTrouble).on("failed", (_job, error) => onTrouble(error)));
    },
    async close() {
      clearInterval(tending);
      // With Redis down, a polite close would wait for it.
      const closing = Promise.allSettled([
        ...listeners.map((each) => each.close(true)),
        ...[...queues.values()].map((each) => each.close()),
      ]);
      if (isUp()) await closing;
      for (const client of [sending, listening]) client.disconnect();
    },
  };
}

export async function openDispatcher(settings: Settings): Promise<Dispatcher> {
  const { isUp, close, post, listen, remove } = await connect(settings, (redis) =>
    redis.set(serverMarkOf(settings), "1", "EX", MARK_SECONDS),
  );
  return {
    isUp,
    close,
    send: (workerId, assignment) => post(inboxOf(workerId), ticketKey(assignment.ticket), assignment),
    onResult: (receive) => listen(RESULTS, resultSchema, receive),
    forget: (workerId) => remove(inboxOf(workerId)),
  };
}

export async function openMailbox(settings: Settings, workerId: string): Promise<Mailbox> {
  let isServers = false;
  const { isUp, close, post, listen } = await connect(settings, async (redis) => {
    isServers = (await redis.exists(serverMarkOf(settings))) === 1;
  });
  return {
    isUp: () => isUp() && isServers,
    close,
    onAssignment: (receive) => listen(inboxOf(workerId), assignmentSchema, receive),
    answer: (result) => post(RESULTS, ticketKey(result.ticket), result),
  };
}

const ANSWER_MS = 5000;

function settingsOf(config: Config): RedisSettings {
  const settings = fleetSettings(config);
  if (!settings) throw new Error("BUGSMITH_REDIS_URL is not set.");
  return settings;
}

/** Tries this machine's link to Redis once, for `doctor`. */
export async function askRedis(config: Config): Promise<string> {
  const settings = settingsOf(config);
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

export async function askServer(config: Config, url: string): Promise<string> {
  const server = createServerLink(url, settingsOf(config).token, config.dataDir);
  await server.ask("hello", { version: config.build });
  return `${url} accepts this worker's token and build.`;
}
