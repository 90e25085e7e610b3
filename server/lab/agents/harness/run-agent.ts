import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import {
  CouldNotRun,
  clip,
  isObject,
  LIMITS,
  megabytes,
  messageOf,
  orElse,
  Paused,
  parseJson,
  plural,
  words,
} from "../../../engine/base";
import { type ProcessResult, runProcess, withTemporaryFolder } from "../../../engine/host";
import type { Shell, Task } from "../../../engine/ports";
import { NO_MODEL } from "../../../engine/task";
import type { Config } from "../../../platform";
import { messagesOf, redact } from "../../../platform/rules";
import { type Ended, limitReached, MINI } from "../../rules/agents/definition";
import { type Agents, type AgentTask, layDesk, readLeft, type Worked } from "./desk";
import { MeteredModel, messageIn } from "./meter";

export interface Reply {
  status: number;
  body: string;
}

const refusal = (status: number, message: string): Reply => ({ status, body: JSON.stringify({ error: { message } }) });

/**
 * A chat-completions endpoint on loopback for one attempt, with a key of its own. So the agent never holds the real key,
 * and every call passes the run's limits.
 */
async function startRelay(
  complete: (fields: Record<string, unknown>) => Promise<Reply>,
): Promise<{ url: string; key: string; close(): void }> {
  const key = `sk-${randomBytes(24).toString("hex")}`;

  async function answer(request: IncomingMessage): Promise<Reply> {
    if (request.headers.authorization !== `Bearer ${key}`)
      return refusal(401, "Send OPENAI_API_KEY as the bearer token.");
    if (request.url !== "/v1/chat/completions") return refusal(404, "Only /v1/chat/completions is relayed.");
    if (!(Number(request.headers["content-length"]) <= LIMITS.trajectoryBytes)) {
      return refusal(413, `A request must state its length, which may be ${megabytes(LIMITS.trajectoryBytes)}.`);
    }
    const fields = parseJson(await text(request));
    if (!isObject(fields) || !Array.isArray(fields.messages)) return refusal(400, "The request has no messages.");
    return fields.stream ? refusal(400, "Streaming is not relayed. Turn it off.") : complete(fields);
  }

  const server = createServer(async (request, response) => {
    const { status, body } = await answer(request).catch((error) => refusal(400, messageOf(error)));
    response.writeHead(status, { "content-type": "application/json" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    key,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** What a shell exits with for a command that it can't find or execute. */
const DID_NOT_START = [126, 127];

function endingOf({ exitCode, stopped, log }: ProcessResult, minutes: number): Ended {
  const lastWords = redact(clip(log.trim().split("\n").at(-1) ?? "", 300));
  if (stopped === "timed_out")
    return { ending: "time_limit", detail: `It was stopped at its limit of ${plural(minutes, "minute")}.` };
  if (stopped) return { ending: "crashed", detail: `It printed over ${megabytes(LIMITS.runOutputBytes)}.` };
  if (exitCode === 0) return { ending: "finished", detail: "It ended by itself." };
  if (DID_NOT_START.includes(exitCode ?? 0))
    throw new CouldNotRun("missing_tool", `The agent did not start. ${lastWords}`);
  return {
    ending: "crashed",
    detail: `${exitCode === null ? "It was killed" : `It exited with status ${exitCode}`}. ${lastWords}`.trim(),
  };
}

/** One that was stopped may have left half a file. */
function trajectoryIn(text: string | null): unknown {
  const trajectory = orElse(() => parseJson(text ?? ""), undefined);
  return messagesOf(trajectory)?.length ? trajectory : undefined;
}

async function runIn(folder: string, config: Config, assignment: AgentTask, shell: Shell, task: Task): Promise<Worked> {
  if (!config.model) throw new Paused("no_model", NO_MODEL);
  const { definition, limits } = assignment;
  // The prices are the configured model's.
  const prices = definition.model === config.model.name ? config.model.prices : null;
  const model = new MeteredModel({ ...config.model, name: definition.model, prices }, task);
  const stop = new AbortController();
  const signal = AbortSignal.any([task.signal, stop.signal]);
  const seen = { limit: null as Ended | null, conversation: [] as unknown[], log: "", calls: [] as Promise<unknown>[] };

  async function complete(fields: Record<string, unknown>): Promise<Reply> {
    try {
      seen.limit ??= limitReached(model.meter, limits);
      if (seen.limit) throw new Error(seen.limit.detail);
      task.step(
        `Step ${model.meter.steps + 1} of at most ${limits.steps}`,
        0.2 + (0.8 * model.meter.steps) / limits.steps,
      );
      const reply = await model.complete(fields, signal);
      seen.conversation = [fields.messages, (reply.status === 200 && messageIn(reply.body)) || []].flat();
      return reply;
    } catch (error) {
      stop.abort(error);
      throw error;
    }
  }

  const relay = await startRelay((fields) => {
    const call = complete(fields);
    seen.calls.push(call);
    return call;
  });
  let ended: Ended;
  try {
    const driver = words([config.agentPython, join(config.packageRoot, "server/lab/agents/harness/mini.py")]);
    const result = await runProcess("sh", ["-c", definition.command === MINI ? driver : definition.command], {
      cwd: folder,
      signal,
      input: "",
      timeoutSeconds: limits.minutes * 60,
      env: { ...(await layDesk(folder, assignment, shell)), OPENAI_BASE_URL: relay.url, OPENAI_API_KEY: relay.key },
      onLog(text) {
        seen.log += text;
        task.log(redact(text));
      },
    });
    ended = endingOf(result, limits.minutes);
  } catch (error) {
    if (task.signal.aborted || !seen.limit) throw error;
    ended = seen.limit;
  } finally {
    stop.abort();
    relay.close();
    // A call that is cut off is still recorded, and must be before the job ends.
    await Promise.allSettled(seen.calls);
  }
  return {
    ...ended,
    ...model.meter,
    patch: await readLeft(folder, "patch"),
    trajectory: trajectoryIn(await readLeft(folder, "trajectory")) ?? seen.conversation,
    log: redact(seen.log),
  };
}

/** An agent is a program on this machine. Only the commands that it sends through AGENT_EXEC are confined. */
export function createAgents(config: Config): Agents {
  return { run: (...work) => withTemporaryFolder((folder) => runIn(folder, config, ...work)) };
}
