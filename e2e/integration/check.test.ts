import { closeSync, openSync, readdirSync, rmSync, truncateSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkData } from "../../server/main/storage/check";
import { blobPath } from "../../server/platform/blobs/files";
import { unpackFixture } from "../support/fixtures";
import { undeclaredBlobs } from "../support/references";
import { Installation, LOCAL } from "./installation";

function fixture() {
  const app = new Installation(LOCAL, unpackFixture());
  const { context } = app.open();
  const sqlite = context.db.$client;
  const one = (query: string) => sqlite.prepare(query).pluck().get() as string;
  return {
    ...{ app, sqlite, one, blobs: context.blobs },
    pathOf: (hash: string) => blobPath(join(app.data, "blobs"), hash),
    async problems() {
      const { problems } = await checkData(context.config, new AbortController().signal);
      return problems.map(({ message }) => message);
    },
  };
}

const saying = (...patterns: (string | RegExp)[]) => patterns.map((pattern) => expect.stringMatching(pattern));

test("a lost or changed blob is named with what it belongs to, wherever it is referred to", async () => {
  const { app, sqlite, one, blobs, pathOf } = fixture();
  const inColumn = one("select file_blob from submissions where name = 'right'");
  const inJson = one("select run ->> 'log_blob' from evaluations where prediction_id = 1");
  const inDocument = blobs.put("a patch");
  const inSubject = blobs.put("rows");
  const addJob = sqlite.prepare(
    "insert into jobs (id, kind, subject, batch, title, priority, created_at) values (?, ?, ?, '', '', 0, '')",
  );
  addJob.run(101, "narrow", JSON.stringify({ json_blob: blobs.put(JSON.stringify({ start_patch_blob: inDocument })) }));
  addJob.run(102, "image", JSON.stringify({ rows_blob: inSubject, start: 0, end: 4 }));
  const unneeded = blobs.put("nobody's");
  for (const hash of [inColumn, inDocument, inSubject]) rmSync(pathOf(hash));
  for (const hash of [inJson, unneeded]) truncateSync(pathOf(hash), 3);

  const { status, json } = await app.run("check");
  expect({ status, ok: json.ok }).toEqual({ status: 1, ok: false });
  expect(Object.fromEntries(json.problems.map(({ blob, message }) => [blob, message]))).toEqual({
    [inColumn]: expect.stringContaining("is missing. It belongs to file_blob of submissions 3 (release v1)."),
    [inJson]: expect.stringContaining("named for. It belongs to run of evaluations"),
    [inDocument]: expect.stringContaining("is missing. It belongs to subject of jobs 101."),
    [inSubject]: expect.stringContaining("is missing. It belongs to subject of jobs 102."),
    [unneeded]: expect.stringContaining("Nothing needs it"),
  });
});

test("a blob that was cut short is mended by the next put of it", async () => {
  const { blobs, pathOf, problems } = fixture();
  truncateSync(pathOf(blobs.put("a whole log")), 3);
  blobs.put("a whole log");
  expect(await problems()).toEqual([]);
});

test("text that only looks like a reference is none", async () => {
  const { sqlite, blobs, problems } = fixture();
  const text = JSON.stringify({ log_blob: "a".repeat(64) });
  sqlite.prepare("update candidates set title = ?, request_blob = ?").run(text, blobs.put(text));
  const bugs = [{ content: { gold_patch_blob: "b".repeat(64), test_patch_blob: blobs.put("from an export") } }];
  sqlite.prepare("insert into guards values (1, '', '', '', '', 0, ?, '')").run(blobs.put(JSON.stringify(bugs)));
  expect(await problems()).toEqual([]);
});

test("a reference that check doesn't know of is caught by the search that every test's data goes through", async () => {
  const { app, sqlite, blobs } = fixture();
  expect(await undeclaredBlobs(app.data)).toEqual([]);
  const hash = blobs.put("new evidence");
  sqlite.prepare("insert into settings values ('novelty', ?)").run(JSON.stringify({ proof: hash }));
  expect(await undeclaredBlobs(app.data)).toEqual([hash]);
  sqlite.exec("update settings set value = replace(value, 'proof', 'proof_blob')");
  expect(await undeclaredBlobs(app.data)).toEqual([]);
});

test("guards that are gone or changed, broken keys and altered releases are named", async () => {
  const { sqlite, one, pathOf, problems } = fixture();
  sqlite.pragma("foreign_keys = off");
  const lost = one("select all_blob from releases");
  sqlite.exec(`drop trigger releases_no_update; drop trigger reviews_no_delete;
    create trigger reviews_no_delete before delete on reviews begin select 1; end;
    update releases set all_blob = (select patch_blob from predictions where patch_blob != all_blob limit 1);
    update instances set current_version = 'none'`);
  rmSync(pathOf(lost));
  expect(await problems()).toEqual(
    expect.arrayContaining(
      saying(
        "releases_no_update, which keeps releases append-only, is missing",
        "reviews_no_delete, which keeps reviews append-only, has been changed",
        "instances has 1 row whose row in versions is missing",
        "Release v1: its checksum is not the one that the audit log recorded",
        "Release v1: its file and the database list different instances",
        `Release v1: its (train|test) file with the checksum ${lost} is lost`,
      ),
    ),
  );
});

test("a database that is damaged, emptied or something else is not whole", async () => {
  const { app, sqlite, one, problems } = fixture();
  const page = Number(one("select rootpage from sqlite_schema where name = 'reviews'"));
  sqlite.close();
  const path = join(app.data, "bugsmith.db");
  const file = openSync(path, "r+");
  writeSync(file, Buffer.alloc(4096, 7), 0, 4096, (page - 1) * 4096);
  closeSync(file);
  expect((await problems())[0]).toMatch(/malformed|page \d+/i);
  writeFileSync(path, "not a database ".repeat(100));
  expect(await problems()).toEqual(saying("can't be read: file is not a database"));
  writeFileSync(path, "");
  expect(await problems()).toEqual(saying("is empty, though there are blobs"));
});

test("a folder with no database is refused, and none is made", async () => {
  const app = new Installation();
  expect(await app.run("check")).toMatchObject({ status: 2, stderr: expect.stringContaining("has no database") });
  expect(readdirSync(app.data)).toEqual([]);
});
