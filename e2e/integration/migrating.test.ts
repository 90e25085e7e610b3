import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { migrate, migrationsIn, versionOf } from "../../db/open";
import { PACKAGE_ROOT, temporaryFolder } from "../support/cli";
import { databaseWithMigrations } from "../support/old-database";
import { Installation } from "./installation";

const copiesIn = (data: string) => readdirSync(data).filter((name) => name.includes("migration"));

function oldData() {
  const data = temporaryFolder();
  const sqlite = databaseWithMigrations(data, 2);
  sqlite.exec("insert into settings values ('audit_percent', '25')");
  return { data, sqlite, upgrade: () => migrate(sqlite, migrationsIn(PACKAGE_ROOT), data) };
}

function contentsOf(file: string) {
  const sqlite = new Sqlite(file, { readonly: true });
  const contents = {
    version: versionOf(sqlite),
    values: sqlite.prepare("select value from settings where name != 'public_id_key'").pluck().all(),
  };
  sqlite.close();
  return contents;
}

test("processes that upgrade at once, after one that was killed, leave one whole copy of the old data", async () => {
  const { data, sqlite } = oldData();
  sqlite.close();
  writeFileSync(join(data, "migration-draft"), "half a copy");
  const app = new Installation({}, data);
  const results = await Promise.all([1, 2].map(() => app.run("list", "instances")));
  expect(results).toMatchObject([{ status: 0 }, { status: 0 }]);
  expect(copiesIn(data)).toEqual(["before-migration-2.db"]);
  expect(contentsOf(join(data, "before-migration-2.db"))).toEqual({ version: 2, values: ["25"] });
});

test("an upgrade that runs out of room changes nothing, keeps one copy however often it is tried, and works later", () => {
  const { data, sqlite, upgrade } = oldData();
  sqlite.pragma(`max_page_count = ${Number(sqlite.pragma("page_count", { simple: true })) + 30}`);
  for (const _try of [1, 2]) expect(upgrade).toThrow("disk is full");
  expect(contentsOf(sqlite.name)).toEqual({ version: 2, values: ["25"] });
  expect(copiesIn(data)).toEqual(["before-migration-2.db"]);
  sqlite.pragma("max_page_count = 1000000");
  upgrade();
  expect(versionOf(sqlite)).toBeGreaterThan(2);
  sqlite.close();
});

test("data that a newer version migrates while this one waits for the lock is refused, and keeps its version", () => {
  const { sqlite, upgrade } = oldData();
  const pragma = sqlite.pragma.bind(sqlite);
  // That is the last thing that it does before it asks for the lock.
  sqlite.pragma = (source, options) => {
    if (source === "foreign_keys = OFF") pragma("user_version = 999");
    return pragma(source, options);
  };
  expect(upgrade).toThrow("written by a newer Bugsmith");
  expect(versionOf(sqlite)).toBe(999);
  sqlite.close();
});
