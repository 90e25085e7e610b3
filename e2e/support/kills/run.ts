import { existsSync, readFileSync, rmSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { Random } from "../../../bench/random";
import { steadyNow } from "../../../server/engine/base/time";
import { checkData } from "../../../server/main/storage/check";
import { eventually, Installation, isRunning, LOCAL } from "../../integration/installation";
import { type Client, clientOf, cookieFrom, PASSWORD } from "../accounts";
import { bugsmith, PACKAGE_ROOT, temporaryFolder } from "../cli";
import { unpackFixture } from "../fixtures";
import { nodeBugRepository } from "../repositories";
import { startServer } from "../server";
import { ACTIVITIES, type Activity, type Answer } from "./activities";

type Victim = "command" | "server" | "worker";
export type Scene = `${Victim} ${keyof typeof ACTIVITIES}`;

/** About how many moments each has. A worker has no part in an import or a review. */
const MOMENTS: Partial<Record<Scene, number>> = {
  "command import": 40,
  "command review": 4,
  "command grading": 26,
  "command release": 70,
  "server import": 40,
  "server review": 4,
  "server grading": 10,
  "server release": 30,
  "worker grading": 16,
  "worker release": 40,
};

export const SCENES = Object.keys(MOMENTS) as Scene[];

export interface Kill {
  scene: Scene;
  where: string;
}

/** Takes these scenes in turn on one data folder, until it has killed so many processes. */
export async function runKills(seed: number, total: number, scenes: readonly Scene[]): Promise<Kill[]> {
  const random = new Random(seed);
  const bug = nodeBugRepository("harness");
  const fuses = temporaryFolder();
  const preload = `--require ${JSON.stringify(join(PACKAGE_ROOT, "e2e", "support", "kills", "fuse.cjs"))}`;
  const env = { ...LOCAL, TMPDIR: temporaryFolder(), KILL_FUSES: fuses, NODE_OPTIONS: preload };
  const app = new Installation(env, unpackFixture());
  const { context } = app.open();
  const sqlite = context.db.$client;
  const all = (query: string): unknown[] => sqlite.prepare(query).pluck().all();

  let server = await startServer(app);
  onTestFinished(async () => void (await server.stop()));
  const cookie = cookieFrom(
    await clientOf(server)("POST /sign-in", { email: "admin@example.com", password: PASSWORD }),
  );
  const api: Client = (...request) => clientOf(server, cookie)(...request);

  /** Null where the process died before it answered. Any other failure fails the run. */
  async function ask(activity: Activity, victim: Victim): Promise<Answer | null> {
    if (victim === "command") {
      const { status, stderr, json } = await bugsmith([...activity.command, "--json"], app);
      expect([0, null], stderr).toContain(status);
      return json ?? null;
    }
    const reply = await api(...activity.request).catch(() => null);
    expect(reply?.status ?? 200, JSON.stringify(reply?.body)).toBeLessThan(300);
    return reply?.body ?? null;
  }

  // In a long run, a process id is used again, so one that has ended is not asked about any more.
  const ended = new Set<number>();
  function livingWorkers(): string[] {
    const pids = readFileSync(join(fuses, "workers"), { encoding: "utf8", flag: "a+" }).split("\n").slice(0, -1);
    for (const [line, pid] of pids.entries()) if (!isRunning(Number(pid))) ended.add(line);
    return pids.filter((_pid, line) => !ended.has(line));
  }
  const isIdle = (): boolean => all("select id from jobs where state in ('queued', 'running')").length === 0;
  const untilIdle = (): Promise<void> => eventually(() => expect(isIdle(), "work has resumed and ended").toBe(true));

  /** Null where the work ended before its moment came. */
  async function putOut(fuse: string): Promise<string | null> {
    try {
      unlinkSync(fuse);
      return null;
    } catch {
      const { pid, where } = await eventually(() => JSON.parse(readFileSync(`${fuse}.burnt`, "utf8")));
      await eventually(() => expect(isRunning(pid)).toBe(false));
      rmSync(`${fuse}.burnt`);
      return where;
    }
  }

  /** Only spares the wait of 15 s. That a lease lapses by itself is tested with the workers. */
  function lapseLeasesOfTheDead(victim: Victim, workersBefore: unknown[]): void {
    const owners = victim === "worker" ? "in (select value from json_each(?))" : "not in (select id from workers)";
    const lapse = sqlite.prepare(
      `update jobs set lease_until = 0 where state in ('queued', 'running') and lease_owner ${owners}`,
    );
    if (victim === "worker") lapse.run(JSON.stringify(workersBefore));
    else if (victim === "command") lapse.run();
  }

  const kills: Kill[] = [];
  const history: [Activity, Answer | null][] = [];
  let missed = 0;
  while (kills.length < total) {
    const scene = scenes[kills.length % scenes.length] as Scene;
    const [victim, name] = scene.split(" ") as [Victim, keyof typeof ACTIVITIES];
    const number = history.length + 1;
    const activity = ACTIVITIES[name](number, bug);
    const fuse = join(fuses, victim);
    if (victim === "worker") await untilWorkerBeats(all);
    const workersBefore = all("select id from workers");
    const moments = 1 + random.below(Math.ceil((MOMENTS[scene] as number) / 2 ** missed));
    writeFileSync(fuse, JSON.stringify({ number, moments }));

    let answer = await ask(activity, victim);
    if (victim === "worker") await eventually(() => expect(isIdle() || !existsSync(fuse)).toBe(true));
    const where = await putOut(fuse);
    const moment = `seed ${seed}, number ${number}: ${scene}, moment ${moments}, ${where}`;
    expect(answer ?? where, `${moment}: no answer, and no kill`).not.toBeNull();
    missed = where ? 0 : missed + 1;
    if (where) {
      kills.push({ scene, where });
      const { problems } = await checkData(context.config, new AbortController().signal);
      expect(problems, moment).toEqual([]);
      lapseLeasesOfTheDead(victim, workersBefore);
      if (victim === "server") server = await startServer(app);
    }

    await untilIdle();
    await eventually(() => expect(livingWorkers().length, `${moment}: a worker outlives its server`).toBeLessThan(2));
    activity.verify(sqlite, answer);
    if (!answer && activity.isRepeatable) answer = await ask(activity, "server");
    history.push([activity, answer]);
    expect(all("select kind || ': ' || error from jobs where state = 'failed'"), moment).toEqual([]);
  }

  await untilIdle();
  for (const [activity, answer] of history) activity.verify(sqlite, answer);
  const notOnce =
    "select id from predictions where (select count(*) from evaluations where prediction_id = predictions.id) != 1";
  expect(all(notOnce)).toEqual([]);
  expect(all("select job_id from health_checks group by 1 having count(*) > 1")).toEqual([]);
  expect(await app.run("check")).toMatchObject({ status: 0, json: { problems: [] } });
  return kills;
}

/** So that it is the one that dies, and not one that has yet to start. */
async function untilWorkerBeats(all: (query: string) => unknown[]): Promise<void> {
  const now = steadyNow();
  await eventually(() => expect(all(`select id from workers where seen_at > ${now}`)).not.toEqual([]));
}
