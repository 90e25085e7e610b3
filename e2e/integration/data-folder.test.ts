import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { beforeAll, describe, expect, test } from "vitest";
import { loadConfig } from "../../server/platform/config";
import { temporaryFolder } from "../support/cli";
import { nodeBugRepository, temporaryFile, writeFiles } from "../support/repositories";
import { Installation, LOCAL } from "./installation";

describe("evidence", () => {
  const installation = new Installation();
  beforeAll(async () => {
    await installation.verifyAndApprove(nodeBugRepository("harness"));
    await installation.run("release", "v1");
  });

  test.for([
    ...["versions", "verifications", "reviews", "releases", "release_instances", "repository_splits"],
    ...["submissions", "predictions", "evaluations", "audit_log"],
    ...["publications", "publication_controls", "publication_ends"],
  ])("in %s can't be changed, replaced or deleted", (table) => {
    const sqlite = installation.open().context.db.$client;
    const refusal = `${table} is append-only`;
    expect(() => sqlite.exec(`update ${table} set rowid = rowid`)).toThrow(refusal);
    expect(() => sqlite.exec(`replace into ${table} select * from ${table}`)).toThrow(refusal);
    expect(() => sqlite.exec(`delete from ${table}`)).toThrow(refusal);
  });

  test.for(["review_withdrawals", "comments", "edits", "release_audits", "audit_verdicts"])(
    "in %s has the same guards",
    (table) => {
      const sqlite = installation.open().context.db.$client;
      const guardsOf = (name: string) =>
        sqlite
          .prepare("select sql from sqlite_schema where sql like '%append-only%' and tbl_name = ?")
          .pluck()
          .all(name);
      expect(guardsOf(table)).toHaveLength(2);
      expect(guardsOf(table)).toEqual(guardsOf("reviews").map((guard) => guard.replaceAll("reviews", table)));
    },
  );
});

const DEFINE = ["agent", "define", "mine"];

describe("a mistyped data folder", () => {
  const mistyped = () => new Installation(LOCAL, join(temporaryFolder(), "dtaa"));

  test.for([
    ["list", "instances"],
    ["export", "v1", "--format", "jsonl", "--out", join(temporaryFolder(), "v1.jsonl")],
    ["backup", join(temporaryFolder(), "backup")],
    ["review-policy", "--reviews", "2"],
    ["reproduce", "bug-0123456789"],
  ])("is refused by %s, and not made", async (args) => {
    const installation = mistyped();
    expect(await installation.run(...args)).toMatchObject({
      status: 2,
      json: { error: expect.stringContaining(`${installation.data} has no database`) },
    });
    expect(existsSync(installation.data)).toBe(false);
  });

  test.for([["agent", "list"], ["scripted-model", "python"], ["doctor"]])(
    "is not made by %s, which needs none",
    async (args) => {
      const installation = mistyped().with({ PATH: "/nonexistent" });
      expect((await installation.run(...args)).json).not.toHaveProperty("error");
      expect(existsSync(installation.data)).toBe(false);
    },
  );

  test("that exists and is empty lists nothing, takes no change, and stays empty", async () => {
    const installation = new Installation();
    expect(await installation.run("list", "instances")).toMatchObject({ status: 0, json: [] });
    expect(await installation.run("review-policy", "--reviews", "2")).toMatchObject({
      status: 2,
      json: { error: expect.stringContaining("has no database") },
    });
    expect(readdirSync(installation.data)).toEqual([]);
  });

  test("that holds other files is refused, and left as it is", async () => {
    const installation = new Installation();
    writeFiles(installation.data, { "notes.txt": "" });
    expect((await installation.run("list", "instances")).status).toBe(2);
    expect(readdirSync(installation.data)).toEqual(["notes.txt"]);
  });
});

describe("a data folder", () => {
  test("can be created by several processes at once, for its owner alone", async () => {
    const installation = new Installation(LOCAL, join(temporaryFolder(), "new", "data"));
    const results = await Promise.all(
      Array.from({ length: 6 }, (_, index) => installation.run("agent", "define", `agent-${index}`)),
    );
    expect(results).toMatchObject(Array(6).fill({ status: 0 }));
    expect(statSync(installation.data).mode & 0o777).toBe(0o700);
  });

  test("is waited for while another process is creating it", async () => {
    const installation = new Installation();
    const creator = new Sqlite(join(installation.data, "bugsmith.db"));
    creator.exec("begin immediate");
    const { ended } = installation.start("list", "instances");
    // A command that doesn't wait has ended long before this lets go.
    const letGo = setTimeout(() => creator.close(), 2000);
    expect(await ended).toMatchObject({ status: 0, json: [] });
    clearTimeout(letGo);
  });

  test("from a newer version is refused, and left as it is", async () => {
    const installation = new Installation();
    const sqlite = installation.open().context.db.$client;
    sqlite.pragma("user_version = 999");
    expect(await installation.run("list", "instances")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("was written by a newer Bugsmith"),
    });
    expect(sqlite.pragma("user_version", { simple: true })).toBe(999);
  });

  test("that is a file, or holds a damaged database, is named in the error", async () => {
    const damaged = temporaryFolder();
    writeFiles(damaged, { "bugsmith.db": "not a database ".repeat(100) });
    for (const data of [temporaryFile("notes.txt", ""), damaged]) {
      expect(await new Installation(LOCAL, data).run(...DEFINE)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining(`The data folder ${data} can't be opened`),
      });
    }
  });

  test("given by --data outranks BUGSMITH_DATA", async () => {
    const fromSetting = temporaryFolder();
    const installation = new Installation({ BUGSMITH_DATA: fromSetting });
    await installation.run(...DEFINE);
    expect(existsSync(join(installation.data, "bugsmith.db"))).toBe(true);
    expect(readdirSync(fromSetting)).toEqual([]);
  });

  test("is never inside the installed package, nor the current folder for want of a name", () => {
    const packageRoot = join(temporaryFolder(), "node_modules", "bugsmith");
    const env = { BUGSMITH_DATA: join(packageRoot, "data") };
    expect(() => loadConfig({ packageRoot, env })).toThrow("is inside the installed package");
    expect(() => loadConfig({ packageRoot, env: {}, data: "" })).toThrow("--data needs a folder");
  });
});

test.for([
  { env: { BUGSMITH_SANDBOKS: "local" }, says: "BUGSMITH_SANDBOKS is not a setting. The settings are BUGSMITH_DATA," },
  { env: { BUGSMITH_SANDBOX: "lokal" }, says: "BUGSMITH_SANDBOX: " },
  { env: { BUGSMITH_TEST_TIMEOUT: "2m" }, says: "BUGSMITH_TEST_TIMEOUT: must be a whole number" },
  { env: { BUGSMITH_CA_BUNDLE: "missing.pem" }, says: "BUGSMITH_CA_BUNDLE: names a file that does not exist" },
])("the setting $env is refused before anything is stored", async ({ env, says }) => {
  const installation = new Installation(env);
  expect(await installation.run("list", "instances")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(says),
  });
  expect(readdirSync(installation.data)).toEqual([]);
});
