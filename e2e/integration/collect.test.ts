import { randomUUID } from "node:crypto";
import { existsSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { MEGABYTE } from "../../server/engine/base/limits";
import { HOUR_MS } from "../../server/engine/base/time";
import { collect, keepCollecting, readUnreferenced } from "../../server/main/storage/collect";
import { blobsIn, tryLockFolder } from "../../server/main/storage/shelves";
import { blobPath } from "../../server/platform/blobs/files";
import { temporaryFile } from "../support/repositories";
import { eventually, Installation } from "./installation";

const { signal } = new AbortController();
const hoursAgo = (hours: number) => Date.now() - hours * HOUR_MS;

function dataFolder(app = new Installation()) {
  const { context, ports } = app.open();
  const pathOf = (hash: string) => blobPath(join(app.data, "blobs"), hash);
  const age = (path: string, hours: number) => utimesSync(path, new Date(), new Date(hoursAgo(hours)));
  const collectAt = (now: number, dryRun = false) => collect(context, ports, { dryRun, signal, now });
  return {
    ...{ app, context, ports, pathOf, age, collectAt, blobs: context.blobs, sqlite: context.db.$client },
    putLongAgo(content: string) {
      const hash = context.blobs.put(content);
      age(pathOf(hash), 1000);
      return hash;
    },
    async collectTwice() {
      await collectAt(hoursAgo(25));
      return collectAt(Date.now());
    },
  };
}

test("a blob goes a day after it was first found unreferenced, however old it is, and not on a dry run", async () => {
  const { app, blobs, putLongAgo, collectAt } = dataFolder();
  const hash = putLongAgo("nobody's");
  expect(await collectAt(hoursAgo(25))).toMatchObject({ blobs: { count: 0 }, waiting: { count: 1, bytes: 8 } });
  expect(await collectAt(hoursAgo(2))).toMatchObject({ blobs: { count: 0 } });
  expect(await collectAt(Date.now(), true)).toMatchObject({ dry_run: true, blobs: { count: 1 } });
  expect(blobs.has(hash)).toBe(true);
  expect(await app.run("collect")).toMatchObject({ status: 0, json: { blobs: { count: 1, bytes: 8 } } });
  expect(blobs.has(hash)).toBe(false);
});

test("a reference of a kind that nobody declared keeps its blob, also from inside other blobs", async () => {
  const { blobs, sqlite, putLongAgo, collectTwice } = dataFolder();
  const innermost = putLongAgo("across two reads");
  const inner = putLongAgo(JSON.stringify([" ".repeat(MEGABYTE - 30), innermost]));
  const outer = putLongAgo(JSON.stringify({ anything: inner }));
  const inSubject = putLongAgo("in a subject");
  const onlyInGarbage = putLongAgo("named by what nothing names");
  const garbage = putLongAgo(JSON.stringify({ onlyInGarbage }));
  sqlite.exec("create table novelties (detail text, subject text)");
  sqlite.prepare("insert into novelties values (?, ?)").run(JSON.stringify({ [outer]: 1 }), `${inSubject}:0:9`);

  await collectTwice();
  const kept = [innermost, inner, outer, inSubject];
  expect([...kept, onlyInGarbage, garbage].filter(blobs.has)).toEqual(kept);
  sqlite.exec("drop table novelties");
});

test("a blob that is put again, or referred to for a while, starts its grace again", async () => {
  const { blobs, sqlite, putLongAgo, collectAt } = dataFolder();
  const hashes = ["put", "put as a file", "referred to", "left"].map(putLongAgo);
  await collectAt(hoursAgo(50));
  sqlite.prepare("insert into settings values ('note', ?)").run(JSON.stringify(hashes[2]));
  await collectAt(hoursAgo(49));
  sqlite.exec("delete from settings");
  blobs.put("put");
  await blobs.putFile(temporaryFile("again", "put as a file"));
  await collectAt(Date.now());
  expect(hashes.map(blobs.has)).toEqual([true, true, true, false]);
});

test("a blob that is put after a collection has chosen it stays", () => {
  const { blobs, context, putLongAgo } = dataFolder();
  const hash = putLongAgo("wanted after all");
  blobs.put("wanted after all");
  expect(blobsIn(context.config.dataDir).remove(hash, hoursAgo(24))).toBe(false);
  expect(blobs.readText(hash)).toBe("wanted after all");
});

test("a blob that a killed collection had set aside comes back", async () => {
  const { blobs, pathOf, collectAt } = dataFolder();
  const hash = blobs.put("set aside");
  renameSync(pathOf(hash), `${pathOf(hash)}.taken`);
  await collectAt(Date.now());
  expect(blobs.readText(hash)).toBe("set aside");
});

test("the blobs of a database that was lost are not taken for the garbage of a new one", async () => {
  const { app, sqlite, putLongAgo } = dataFolder();
  const hash = putLongAgo("evidence");
  sqlite.close();
  rmSync(join(app.data, "bugsmith.db"));
  // A file's times come from a coarse clock.
  await sleep(30);
  const { blobs, collectTwice } = dataFolder(app);
  await collectTwice();
  expect(blobs.has(hash)).toBe(true);
});

test("a worker removes old drafts and the old logs of jobs that ended well, and nothing else", async () => {
  const { app, context, ports, blobs, sqlite, pathOf, age } = dataFolder();
  const blob = pathOf(blobs.put("whole"));
  const beside = (ending: string, hours: number) => {
    writeFileSync(`${blob}.${ending}`, "half");
    age(`${blob}.${ending}`, hours);
    return `${blob}.${ending}`;
  };
  const logOf = (state: string, days: number) => {
    const { lastInsertRowid: id } = sqlite
      .prepare(
        "insert into jobs (kind, subject, batch, title, priority, state, created_at) values (?, ?, ?, ?, ?, ?, ?)",
      )
      .run("verify", randomUUID(), "batch", "Title", 0, state, "2026");
    context.jobLogs.append(Number(id), "A line\n");
    age(join(app.data, "job-logs", `${id}.log`), days * 24);
    return join(app.data, "job-logs", `${id}.log`);
  };
  const spent = [beside(randomUUID(), 2), logOf("done", 31), logOf("cancelled", 31)];
  const kept = [
    beside(randomUUID(), 0.5),
    beside("mine", 99),
    logOf("done", 29),
    logOf("failed", 99),
    logOf("paused", 99),
  ];

  const stop = new AbortController();
  const collecting = keepCollecting(context, ports, stop.signal, 0);
  await eventually(() => expect(readUnreferenced(context.config.dataDir).at).toBeGreaterThan(0));
  stop.abort();
  await collecting;
  expect([...spent, ...kept].filter(existsSync)).toEqual(kept);
});

test("nothing is collected while a backup or another collection runs", async () => {
  const { context, collectAt } = dataFolder();
  const lock = tryLockFolder(context.config.dataDir);
  await expect(collectAt(Date.now())).rejects.toThrow("is under way");
  lock?.unlock();
  await expect(collectAt(Date.now())).resolves.toMatchObject({ dry_run: false });
});
