import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { type Context, findLiveWorker } from "../../server/platform";
import { OFF_REDIS } from "../../server/platform/rules/workers/protocol";
import { clientOf } from "../support/accounts";
import { temporaryFolder, type Variables } from "../support/cli";
import { freePort, startRedis } from "../support/redis";
import { type BugRepository, patchOf, toolsSource } from "../support/repositories";
import { startServer } from "../support/server";
import { eventually, Installation, LOCAL } from "./installation";

export const WORKER_TOKEN = "0123456789abcdef0123456789abcdef";

/** A server with no engine and no opt-in, so that it can run no test itself, and a Redis. */
export async function startFleet(data = temporaryFolder(), serverEnv: Variables = {}) {
  const redis = await startRedis();
  onTestFinished(redis.kill);
  const shared = { BUGSMITH_REDIS_URL: redis.url, BUGSMITH_WORKER_TOKEN: WORKER_TOKEN, TMPDIR: temporaryFolder() };
  const log: string[] = [];
  const options = { data, port: await freePort(), env: { ...shared, ...serverEnv }, onLog: (line) => log.push(line) };
  let opened: Context | undefined;
  const fleet = {
    redis,
    log,
    server: await startServer(options),
    /** For commands on the server's machine. */
    here: new Installation(options.env, data),
    ask: async (request: string, body?: unknown) => (await clientOf(fleet.server)(request, body)).body,
    async startServerAgain() {
      fleet.server = await startServer(options);
    },
    startWorker(name: string, env: Variables = LOCAL) {
      const machine = new Installation({
        ...shared,
        BUGSMITH_SERVER_URL: fleet.server.url,
        BUGSMITH_CONCURRENCY: "1",
        ...env,
      });
      const started = machine.start("worker", "--name", name);
      onTestFinished(async () => void (started.child.kill() && (await started.ended)));
      return { ...started, data: machine.data };
    },
    workersJoined: (count: number) =>
      eventually(async () => {
        const { workers } = await fleet.ask("GET /workers");
        const joined = workers.filter(
          ({ name, sandbox, hindrances }) => name && sandbox && !hindrances.includes(OFF_REDIS),
        );
        expect(joined).toHaveLength(count);
        // Until the server's own worker can hand jobs out, a command runs them itself.
        opened ??= fleet.here.open().context;
        expect(findLiveWorker(opened)).toMatchObject({ reaches_redis: true });
      }),
  };
  onTestFinished(async () => void (await fleet.server.stop()));
  return fleet;
}

/** A right patch whose code, run locally, leaves its process id and then waits until it is let through. */
export function gatedPatch(bug: BugRepository) {
  const [arrivals, gate] = [temporaryFolder(), join(temporaryFolder(), "gate")];
  const waiting = `import { existsSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
writeFileSync(${JSON.stringify(arrivals)} + "/" + process.pid, "");
while (!existsSync(${JSON.stringify(gate)})) await setTimeout(20);
`;
  const source = waiting + toolsSource('JSON.parse(call.arguments || "{}")');
  const letThrough = () => writeFileSync(gate, "");
  onTestFinished(letThrough);
  const runs = () => readdirSync(arrivals).map(Number);
  return {
    patch: patchOf(bug.path, `${bug.fix}^`, { "src/tools.js": source }),
    letThrough,
    runs,
    started: () => eventually(() => expect(runs()).not.toEqual([])),
  };
}
