import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, test, vi } from "vitest";
import { MEGABYTE } from "../../server/engine/base/limits";
import { backUp, install, restore } from "../../server/main/storage/backup";
import { checkData } from "../../server/main/storage/check";
import { tryLockFolder } from "../../server/main/storage/shelves";
import { blobPath } from "../../server/platform/blobs/files";
import { loadConfig } from "../../server/platform/config";
import { listReleaseNames } from "../../server/release/releases/read";
import { PACKAGE_ROOT, temporaryFolder } from "../support/cli";
import { unpackFixture } from "../support/fixtures";
import { issueFolder, numbered } from "../support/issues";
import { databaseWithMigrations } from "../support/old-database";
import { publishRelease } from "../support/publish";
import { eventually, Installation, LOCAL } from "./installation";

const { signal: never } = new AbortController();
const newPath = () => join(temporaryFolder(), "new");
const at = (data: string) => loadConfig({ packageRoot: PACKAGE_ROOT, data, env: {} });
const manifestOf = (backup: string) => JSON.parse(readFileSync(join(backup, "backup.json"), "utf8"));

const source = unpackFixture();
const whole = newPath();
beforeAll(() => backUp(at(source), whole, never));

test("a backup taken under load restores to the same releases, byte for byte", async () => {
  const app = new Installation(LOCAL, unpackFixture());
  const { context } = app.open();
  const count = (table: string) => context.db.$client.prepare(`select count(*) from ${table}`).pluck().get() as number;
  const load = [app.start("worker"), app.start("import", issueFolder(...numbered(2000)))];
  publishRelease(context, { name: "before" });
  await eventually(() => expect(count("imports")).toBeGreaterThan(10));

  const path = newPath();
  const backup = app.start("backup", path);
  const before = count("imports");
  for (let number = 1; backup.child.exitCode === null; number++) {
    if (number <= 20) publishRelease(context, { name: `during-${number}` });
    await sleep(100);
  }
  expect(await backup.ended).toMatchObject({ status: 0, json: { ok: true, path } });
  const after = count("imports");
  for (const { child } of load) child.kill();
  await Promise.all(load.map(({ ended }) => ended));

  const copy = new Installation(LOCAL, newPath());
  expect(await copy.run("restore", path)).toMatchObject({ status: 0 });
  expect(await checkData(at(copy.data), never)).toMatchObject({ problems: [] });
  const restored = copy.open().context;
  const imports = restored.db.$client.prepare("select count(*) from imports").pluck().get();
  expect(imports, "rows were written before and after its moment").toSatisfy((rows) => before < rows && rows < after);
  const names = listReleaseNames(restored);
  expect(names).toEqual(listReleaseNames(context).slice(-names.length));
  expect(names.slice(-3)).toEqual(["during-1", "before", "v1"]);
  for (const name of names) {
    const [ours, theirs] = [context, restored].map(({ db, blobs }) => {
      const files = db.$client
        .prepare("select all_blob, train_blob, test_blob from releases where name = ?")
        .raw()
        .get(name);
      return files.map(blobs.readText);
    });
    expect(theirs).toEqual(ours);
  }
  const [ours, theirs] = await Promise.all([app, copy].map((each) => each.exported(names[0])));
  expect(theirs.text).toBe(ours.text);
  for (const folder of [path, copy.data]) expect(statSync(folder).mode & 0o777).toBe(0o700);
});

test("a backup waits for a collection, and keeps the next one out until it is done", async () => {
  const collection = tryLockFolder(source);
  const path = newPath();
  let couldCollect: unknown;
  // A backup looks at its signal as it copies, and by then its draft is there.
  const { signal } = new AbortController();
  vi.spyOn(signal, "throwIfAborted").mockImplementation(() => {
    if (readdirSync(dirname(path)).length > 0) couldCollect ||= tryLockFolder(source) !== null;
  });
  const backup = backUp(at(source), path, signal);
  await sleep(50);
  expect(readdirSync(dirname(path))).toEqual([]);
  collection?.unlock();
  expect(await backup).toMatchObject({ ok: true });
  expect(couldCollect).toBe(false);
});

test("a backup that is stopped leaves nothing, and one that is killed nothing that can be restored", async () => {
  const path = newPath();
  await expect(backUp(at(source), path, AbortSignal.abort())).rejects.toThrow("aborted");
  expect(readdirSync(dirname(path))).toEqual([]);

  const app = new Installation(LOCAL, unpackFixture());
  const { db, blobs } = app.open().context;
  // Copying and hashing this takes far longer than it takes to send the signal.
  db.$client.prepare("update candidates set request_blob = ?").run(blobs.put(Buffer.alloc(64 * MEGABYTE)));
  const { child, ended } = app.start("backup", path);
  const folders = () => readdirSync(dirname(path)).filter((name) => !name.endsWith(".claim"));
  await vi.waitFor(() => expect(folders()).not.toEqual([]), { timeout: 120_000, interval: 5 });
  child.kill("SIGKILL");
  await ended;
  const left = folders();
  expect(left).toEqual([expect.stringMatching(/^new\.partial-/)]);
  await expect(restore(at(newPath()), join(dirname(path), left[0]), never)).rejects.toThrow("not a finished one");
  const lock = tryLockFolder(app.data);
  expect(lock, "its lock ended with it").not.toBeNull();
  lock?.unlock();

  await backUp(at(source), join(dirname(path), "next"), never);
  expect(readdirSync(dirname(path)), "the next backup beside it removes it").toEqual(["next"]);
});

test("neither a backup nor a restore overwrites anything, and a backup is not opened as a data folder", async () => {
  await expect(backUp(at(source), whole, never)).rejects.toThrow("a backup overwrites nothing");
  await expect(restore(at(source), whole, never)).rejects.toThrow("a restore overwrites nothing");
  expect(() => new Installation(LOCAL, whole).open()).toThrow("is a backup");
  expect(readdirSync(whole).sort()).toEqual(["backup.json", "blobs", "database.sqlite"]);
});

const rewrite = (changes: object) => (backup: string) =>
  writeFileSync(join(backup, "backup.json"), JSON.stringify({ ...manifestOf(backup), ...changes }));
const lastBlob = (backup: string) => blobPath(join(backup, "blobs"), manifestOf(backup).blobs.at(-1));

test.for<[string, (backup: string) => void]>([
  ["1 blob is missing or changed", (backup) => rmSync(lastBlob(backup))],
  ["1 blob is missing or changed", (backup) => writeFileSync(lastBlob(backup), "other")],
  ["its database is missing or changed", (backup) => writeFileSync(join(backup, "database.sqlite"), "")],
  ["backup.json can't be read", (backup) => writeFileSync(join(backup, "backup.json"), "{")],
  ["backup.json can't be read", rewrite({ blobs: ["../elsewhere"] })],
  ["written by a newer Bugsmith", rewrite({ migrations: 999 })],
  ["written by a newer Bugsmith", rewrite({ format: 2, blobs: "of another shape" })],
  ["There is no backup", (backup) => rmSync(backup, { recursive: true })],
])("a restore touches nothing where: %s", async ([says, spoil]) => {
  const [backup, data] = [newPath(), newPath()];
  cpSync(whole, backup, { recursive: true });
  spoil(backup);
  await expect(restore(at(data), backup, never)).rejects.toThrow(says);
  expect(existsSync(data)).toBe(false);
});

test("a restore that was cut short keeps the folder closed, and can be run again", async () => {
  const data = newPath();
  const cutShort = install(at(data), whole, manifestOf(whole), AbortSignal.abort());
  await expect(cutShort).rejects.toThrow("aborted");
  expect(() => new Installation(LOCAL, data).open()).toThrow("has not finished");
  await restore(at(data), whole, never);
  expect(await checkData(at(data), never)).toMatchObject({ ok: true, releases: 1 });
});

test("older data is backed up as it is, and brought up to date when it is restored", async () => {
  const [old, path, data] = [temporaryFolder(), newPath(), newPath()];
  const sqlite = databaseWithMigrations(old, 2);
  sqlite.exec("insert into settings values ('audit_percent', '25')");
  expect(await backUp(at(old), path, never)).toMatchObject({ ok: true });
  expect(sqlite.pragma("user_version", { simple: true })).toBe(2);
  sqlite.close();
  await restore(at(data), path, never);
  expect(readdirSync(data)).toContain("before-migration-2.db");
  const restored = new Installation(LOCAL, data).open().context.db.$client;
  expect(restored.prepare("select value from settings where name != 'public_id_key'").pluck().all()).toEqual(["25"]);
});

test("data that has lost a blob is still backed up and restored, and both say so", async () => {
  const [data, path] = [unpackFixture(), newPath()];
  const blob = manifestOf(whole).blobs[0];
  writeFileSync(blobPath(join(data, "blobs"), blob), "rotten");
  const flawed = { ok: false, problems: expect.arrayContaining([expect.objectContaining({ blob })]) };
  expect(await backUp(at(data), path, never)).toMatchObject(flawed);
  expect(await restore(at(newPath()), path, never)).toMatchObject(flawed);
});
