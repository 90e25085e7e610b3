import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { beforeEach, expect, test } from "vitest";
import { DEFAULT_TOOLCHAINS } from "../../server/engine/languages/list";
import { KEPT_IMAGES } from "../../server/engine/sandbox/engine";
import { folderId } from "../../server/engine/sandbox/usage";
import { backUp, restore } from "../../server/main/storage/backup";
import { loadConfig } from "../../server/platform/config";
import { Installation } from "../integration/installation";
import { PACKAGE_ROOT, temporaryFolder, type Variables } from "../support/cli";
import { askEngine, ENGINE, missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { wrappedEngine } from "../support/engine-wrapper";
import { specOf, taskWith } from "../support/environments";
import { unpackFixture } from "../support/fixtures";

const missing = missingEngine("node");
beforeEach((context) => skipIfMissing(context, missing));

const { signal: never } = new AbortController();
const newPath = () => join(temporaryFolder(), "new");
const DOWN = wrappedEngine({ "*": 'echo "Error: database is locked" >&2; exit 125' });

function at(data: string, settings: Variables = WITH_ENGINE) {
  return loadConfig({ packageRoot: PACKAGE_ROOT, data, env: { ...process.env, ...settings } });
}

/** The data of 0.1.0, not yet migrated, with an instance that was verified in the environment of this name. */
function verifiedIn(environment: string) {
  const { data } = new Installation(WITH_ENGINE, unpackFixture());
  const sqlite = new Sqlite(join(data, "bugsmith.db"));
  sqlite
    .prepare(
      `insert into verifications (version, job_id, state, fingerprint, build, runs, finding, created_at)
      select version, job_id, state, fingerprint, json_set(build, '$.environment', ?), runs, finding, created_at
      from verifications where id in (select verification_id from release_instances) limit 1`,
    )
    .run(environment);
  sqlite.close();
  mkdirSync(join(data, "environments"), { recursive: true });
  return data;
}

function withImage() {
  const key = randomBytes(10).toString("hex");
  const name = `${KEPT_IMAGES}:${key}`;
  const data = verifiedIn(name);
  const tag = `${name}-${folderId({ dataDir: data })}`;
  writeFileSync(join(data, "environments", `${ENGINE}-${key}.log`), "Its build's log.");
  const files = join(temporaryFolder(), "files.tar");
  execFileSync("tar", ["-cf", files, "-C", data, "environments"]);
  askEngine("import", files, tag);
  return { data, name, tag };
}

const idOf = (image: string) => askEngine("image", "inspect", "--format={{.Id}}", image).output;

test("a verified image comes back from a backup, to an engine that has lost it and can't build it", async () => {
  const { data, name, tag } = withImage();
  const [id, path, copy] = [idOf(tag), newPath(), new Installation(WITH_ENGINE, newPath())];
  expect(await backUp(at(data), path, never)).toMatchObject({ ok: true });
  askEngine("rmi", tag);
  expect(await restore(at(copy.data), path, never)).toMatchObject({ ok: true });

  const verified = { sandbox: ENGINE, environment: name, built_on: "node" } as const;
  const sandbox = await copy.open().ports.sandboxes.pick(DEFAULT_TOOLCHAINS.node, false, never, verified);
  const environment = await sandbox.build({ ...specOf(["false"]), verifiedIn: verified }, taskWith());
  expect(environment).toMatchObject({ name, reused: true, log: "Its build's log." });
  expect(idOf(name)).toBe(id);
  expect(idOf(tag), "the lost folder's tag would keep it from ever being collected").toBe("");

  const unloaded = { ok: false, problems: [{ part: "environment", message: expect.stringContaining("is locked") }] };
  const without = newPath();
  expect(await restore(at(without, DOWN), path, never)).toMatchObject(unloaded);
  expect(existsSync(join(without, "bugsmith.db"))).toBe(true);

  appendFileSync(join(path, `${ENGINE}.tar`), "more");
  await expect(restore(at(newPath()), path, never)).rejects.toThrow(`${ENGINE}.tar is missing or changed`);
});

test("a backup is made while the engine is down, and says what it lacks unless that was not wanted", async () => {
  const { data } = withImage();
  expect(await backUp(at(data, DOWN), newPath(), never)).toMatchObject({
    ok: false,
    problems: [{ part: "environment", message: expect.stringContaining("is locked") }],
  });
  expect(await backUp(at(data, DOWN), newPath(), never, { environments: false })).toMatchObject({ ok: true });
});

test("a verified local environment comes back too, and one that nothing was verified in does not", async () => {
  const [data, path, copy] = [verifiedIn("local-0a"), newPath(), newPath()];
  for (const name of ["local-0a", "local-0b"]) {
    mkdirSync(join(data, "environments", name));
    writeFileSync(join(data, "environments", name, "build.log"), name);
  }
  await backUp(at(data), path, never);
  await restore(at(copy), path, never);
  expect(readdirSync(join(copy, "environments"))).toEqual(["local-0a"]);
  expect(readFileSync(join(copy, "environments", "local-0a", "build.log"), "utf8")).toBe("local-0a");
});
