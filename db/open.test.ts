import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { openDatabase } from "./open";

const FIRST = `create table parents (id integer primary key);
create table children (parent integer references parents (id) on delete cascade);
insert into parents values (1); insert into children values (1);`;

const rebuildParents = (rows: string) => `create table rebuilt (id integer primary key, name text); ${rows}
drop table parents; alter table rebuilt rename to parents;`;

/** A data folder, and a way to open it with any list of migrations. */
function dataFolder() {
  const folder = mkdtempSync(join(tmpdir(), "bugsmith-migrate-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "meta"));
  const childrenAfter = (...migrations: string[]) => {
    for (const [tag, sql] of migrations.entries()) writeFileSync(join(folder, `${tag}.sql`), sql);
    writeFileSync(
      join(folder, "meta", "_journal.json"),
      JSON.stringify({ entries: migrations.map((_sql, tag) => ({ tag })) }),
    );
    const sqlite = openDatabase(folder, folder).$client;
    const children = sqlite.prepare("select parent from children").all();
    sqlite.close();
    return children;
  };
  return { childrenAfter, backups: () => readdirSync(folder).filter((name) => name.startsWith("before-migration-")) };
}

it("saves a copy before an upgrade, and a table's rebuild deletes nothing that refers to it", () => {
  const { childrenAfter, backups } = dataFolder();
  childrenAfter(FIRST);
  expect(backups()).toEqual([]);
  expect(childrenAfter(FIRST, rebuildParents("insert into rebuilt (id) select id from parents;"))).toEqual([
    { parent: 1 },
  ]);
  expect(backups()).toHaveLength(1);
});

it("changes nothing when a migration would break a reference", () => {
  const { childrenAfter } = dataFolder();
  childrenAfter(FIRST);
  expect(() => childrenAfter(FIRST, rebuildParents(""))).toThrow("would break references");
  expect(childrenAfter(FIRST)).toEqual([{ parent: 1 }]);
});
