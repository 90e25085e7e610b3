import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, readdirSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, type TestContext, test } from "vitest";
import { MEGABYTE } from "../../server/engine/base/limits";
import { LEASE_MS } from "../../server/platform/jobs/queue";
import { eventually, Installation, LOCAL } from "../integration/installation";
import { signIn } from "../support/accounts";
import { temporaryFolder } from "../support/cli";
import { skipIfMissing } from "../support/engine";
import { unpackFixture } from "../support/fixtures";
import { ACTIVITIES, type Activity, type Answer } from "../support/kills/activities";
import { databaseWithMigrations } from "../support/old-database";
import { nodeBugRepository } from "../support/repositories";
import { startServer } from "../support/server";

const bug = nodeBugRepository("harness");

function smallDisk(context: TestContext) {
  const path = temporaryFolder();
  const { status } = spawnSync("mount", ["-t", "tmpfs", "-o", "size=64m", "tmpfs", path]);
  skipIfMissing(context, status === 0 ? null : "needs the right to mount a tmpfs");
  onTestFinished(() => void execFileSync("umount", ["--lazy", path]));
  const ballast = join(path, "ballast");
  return {
    path,
    /** Takes all the room but so many bytes. */
    fill(leaving = 0) {
      const { bavail, bsize } = statfsSync(path);
      try {
        appendFileSync(ballast, Buffer.alloc(Math.max(0, bavail * bsize - leaving)));
      } catch (error) {
        // Another process took some of it first.
        expect(error).toMatchObject({ code: "ENOSPC" });
      }
    },
    makeRoom: () => rmSync(ballast),
  };
}

test("on a full disk, writes are refused clearly, reading goes on, and work resumes with nothing lost", async (context) => {
  const disk = smallDisk(context);
  const [data, TMPDIR] = ["data", "tmp"].map((name) => join(disk.path, name));
  for (const folder of [data, TMPDIR]) mkdirSync(folder);
  const app = new Installation({ ...LOCAL, TMPDIR }, unpackFixture("0.1.0", data));
  const server = await startServer(app);
  onTestFinished(async () => void (await server.stop()));
  const api = await signIn(server, "admin@example.com");
  const sqlite = new Sqlite(join(data, "bugsmith.db"));
  onTestFinished(() => void sqlite.close());
  const jobs = (condition: string) => sqlite.prepare(`select * from jobs where ${condition}`).all();
  const workers = () => sqlite.prepare("select id from workers").pluck().all();

  const history: [Activity, Answer | null][] = [];
  async function ask(name: keyof typeof ACTIVITIES) {
    const activity = ACTIVITIES[name](history.length + 1, bug);
    const { status, body } = await api(...activity.request);
    history.push([activity, status < 300 ? body : null]);
    return { status, body };
  }

  // Nearly full: jobs wait, and leave the rest to people.
  disk.fill(2 * MEGABYTE);
  expect(await ask("grading")).toMatchObject({ status: 202 });
  expect(await ask("review")).toMatchObject({ status: 200 });
  await eventually(() => expect(jobs("cause = 'disk_full'")).not.toEqual([]));
  const command = ACTIVITIES.grading(history.length + 1, bug);
  expect(await app.run(...command.command)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("stays queued"),
  });
  history.push([command, {}]);
  disk.makeRoom();
  await eventually(() => expect(jobs("state != 'done'")).toEqual([]));

  // To the last byte, in the middle of grading, and for longer than a lease.
  const before = workers();
  for (let count = 0; count < 4; count++) await ask("grading");
  await eventually(() => expect(jobs("state = 'running' and step not null")).not.toEqual([]));
  // Or the log would have room of its own to write in.
  sqlite.pragma("wal_checkpoint(truncate)");
  sqlite.exec("update credentials set last_used_at = null");
  const keepFull = setInterval(disk.fill, 5);
  onTestFinished(() => clearInterval(keepFull));
  await sleep(LEASE_MS + 2000);
  for (const name of ["review", "import", "grading", "release"] as const) {
    expect(await ask(name), name).toMatchObject({
      status: 507,
      body: { message: expect.stringContaining("disk is full") },
    });
  }
  expect(await app.run(...ACTIVITIES.review(0, bug).command)).toMatchObject({
    status: 1,
    json: { error: expect.stringContaining("The disk is full") },
  });
  for (const path of ["/instances", "/jobs", "/releases/v1"])
    expect(await api(path), path).toMatchObject({ status: 200 });
  expect((await fetch(`${server.url}/leaderboard`)).status).toBe(200);
  expect(await app.run("check")).toMatchObject({ status: 0 });
  expect(await app.run("backup", join(temporaryFolder(), "elsewhere"))).toMatchObject({ status: 0 });
  clearInterval(keepFull);

  disk.makeRoom();
  await ask("release");
  await eventually(() => expect(jobs("state != 'done'")).toEqual([]));
  for (const [activity, answer] of history) activity.verify(sqlite, answer);
  expect(jobs("attempts > 1")).toEqual([]);
  expect(workers(), "the same worker outlasted it").toEqual(before);
  expect(await app.run("check")).toMatchObject({ status: 0 });
});

test("a backup, a restore or an upgrade that has no room says so, and works once there is", async (context) => {
  const disk = smallDisk(context);
  const app = new Installation(LOCAL, unpackFixture());
  const noRoom = { status: 1, stderr: expect.stringContaining("The disk is full") };
  const old = new Installation(LOCAL, join(disk.path, "old"));
  const sqlite = databaseWithMigrations(old.data, 2);
  sqlite.prepare("insert into settings values ('large', ?)").run(JSON.stringify("x".repeat(MEGABYTE)));
  sqlite.close();
  const backup = join(temporaryFolder(), "backup");
  await app.run("backup", backup);
  const restored = new Installation(LOCAL, join(disk.path, "restored"));

  disk.fill(MEGABYTE / 2);
  expect(await old.run("list", "instances")).toMatchObject(noRoom);
  expect(readdirSync(old.data).filter((name) => name.includes("migration"))).toEqual([]);
  expect(await app.run("backup", join(disk.path, "backup"))).toMatchObject(noRoom);
  expect(readdirSync(disk.path).sort()).toEqual(["ballast", "old"]);
  expect(await restored.run("restore", backup)).toMatchObject(noRoom);
  expect(await restored.run("list", "instances")).toMatchObject({ status: 2 });

  disk.makeRoom();
  expect(await old.run("list", "instances")).toMatchObject({ status: 0 });
  expect(await restored.run("restore", backup)).toMatchObject({ status: 0 });
  expect(await restored.run("check")).toMatchObject({ status: 0 });
});
