import { execFileSync, execSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { parquetReadObjects } from "hyparquet";
import { afterAll, describe, expect, test } from "vitest";
import { releases } from "../../db/schema";
import { readPaths, readUploads } from "../../server/collect/imports/files/read";
import { importRecords } from "../../server/collect/imports/import";
import { sha256 } from "../../server/engine/base/hash";
import { listActiveJobs } from "../../server/platform/jobs/read";
import { work } from "../../server/platform/workers/worker";
import { AGENT_SAFE_COLUMNS } from "../../server/release/rules/exports/agent-safe";
import { jsonLine } from "../../server/release/rules/exports/jsonl";
import { verifyAgain } from "../../server/review/instances/read";
import { temporaryFolder } from "../support/cli";
import { BUGGY_FILES, git, nodeBugRepository, temporaryFile } from "../support/repositories";
import { apiOf, bytesOf, filesIn, newPath, rowsIn, threeSources } from "./downloads-setup";
import { Installation, LOCAL, predictionsFile } from "./installation";
import { member } from "./team";

const { app, registry, reachable, carried, hosted, ids } = await threeSources();
afterAll(registry.close);
await app.run("release", "v1", "--sealed");
const api = apiOf(app);

const FORMS = ["format=jsonl", "format=parquet", "format=parquet&archive=zip", "format=swebench", "format=harbor"];
const download = (query: string, from = api, init?: RequestInit) => bytesOf(from(`/releases/v1/export?${query}`, init));

/** Every format, as it is downloaded. */
async function everything(from = api, query = "") {
  const all = await Promise.all(FORMS.map((form) => download(`${form}&${query}`, from)));
  return all.map((bytes) => sha256(bytes));
}

/** Every format unpacked, as one text. */
async function allText(query: string, init?: RequestInit) {
  const get = (form: string) => download(`${form}&${query}`, api, init);
  const tars = await Promise.all(["swebench", "harbor"].map((format) => get(`format=${format}&archive=tar`)));
  const folder = Object.entries(unzipSync(await get("format=parquet&archive=zip")));
  const parquets = [
    await get("format=parquet"),
    ...folder.flatMap(([path, bytes]) => (path.endsWith(".parquet") ? [bytes] : [])),
  ];
  const card = folder.flatMap(([path, bytes]) => (path.endsWith(".md") ? [Buffer.from(bytes)] : []));
  return [await get(""), ...tars, ...card, JSON.stringify(await Promise.all(parquets.map(parquetRows)))].join("\n");
}

const parquetRows = (bytes: Uint8Array) => parquetReadObjects({ file: new Uint8Array(bytes).buffer });
const exportTo = (out: string, ...args: string[]) => app.run("export", "v1", "--out", out, ...args);

const jsonl = await download("");
const rows = rowsIn(jsonl);
const first = await everything();

describe("a download", () => {
  test("is the frozen file, and Parquet holds the same rows", async () => {
    expect((await (await api("/releases/v1")).json()).sha256).toBe(sha256(jsonl));
    expect(await parquetRows(await download("format=parquet"))).toEqual(rows);
  });

  test.for(FORMS)("has the checksum, size and address that are given for it: %s", async (form) => {
    const told = await (await api(`/releases/v1/checksum?split=train&${form}`)).json();
    const answer = await api(told.path);
    const bytes = Buffer.from(await answer.arrayBuffer());
    expect(told).toMatchObject({ sha256: sha256(bytes), bytes: bytes.length });
    expect(answer.headers.get("content-disposition")).toContain(told.file_name);
  });

  test.for([
    ["component=orchestration", [ids.npm]],
    ["source_kind=git&repo=ACME/planner,npm/loop", [ids.hosted]],
    ["language=python,javascript&since=2024-05-20", [ids.npm]],
    ["until=2024-03-01", [ids.hosted, ids.carried]],
    [`ids=${ids.carried}`, [ids.carried]],
  ] as const)("can be filtered by %s", async ([query, expected]) => {
    const filtered = rowsIn(await download(query));
    expect(filtered.map((row) => row.instance_id).sort()).toEqual(expected);
  });

  test.for([
    ["language=go", 404, "No instance of release v1 matches"],
    ["ids=acme__planner-8", 404, "has no instance acme__planner-8"],
    ["since=03/01/2024", 400, "such as 2025-03-01"],
    ["archive=zip", 400, "is not for JSONL"],
  ] as const)("is refused for %s", async ([query, status, says]) => {
    expect(await (await api(`/releases/v1/export?${query}`)).json()).toMatchObject({
      status,
      message: expect.stringContaining(says),
    });
  });

  test("that is agent-safe tells nothing of a fix or its tests, in any format", async () => {
    const answers = [
      "arguments || ",
      "turn < limit",
      "called with no arguments",
      "stops at the limit",
      "tools.test.js",
      "loop.test",
      "1.7.3",
      "2024-05-20",
      hosted.fix,
      "day of the fix",
    ];
    const [whole, safe] = [await allText(""), await allText("agent_safe=true")];
    expect(answers.filter((answer) => whole.includes(answer))).toEqual(answers);
    expect(answers.filter((answer) => safe.includes(answer))).toEqual([]);
    expect(Object.keys(rowsIn(await download("agent_safe=true"))[0])).toEqual(AGENT_SAFE_COLUMNS);
    expect(safe).toContain(`${ids.npm}/environment/Dockerfile`);
  });
});

describe.concurrent("the export command", () => {
  test("writes a folder that its archive unpacks to, with a checksum that sha256sum gives", async () => {
    const [folder, archive] = [newPath("tasks"), newPath("tasks.tgz")];
    const [written, packed] = await Promise.all([folder, archive].map((out) => exportTo(out, "--format", "harbor")));
    expect(packed.json).toMatchObject({ instances: 3, sha256: first[4] });
    execFileSync("tar", ["-xzf", archive, "-C", dirname(archive)]);
    const unpacked = join(dirname(archive), "live-harness-bench-v1-harbor");
    expect(filesIn(unpacked)).toEqual(filesIn(folder));
    for (const root of [folder, unpacked])
      expect(statSync(join(root, ids.npm, "tests/test.sh")).mode & 0o100).toBe(0o100);
    const listed = execSync("find . -type f | LC_ALL=C sort | xargs sha256sum", { cwd: folder });
    expect(written.json.sha256).toBe(sha256(listed));
  });

  test("replaces its own earlier export, and nothing else", async () => {
    const folder = temporaryFolder();
    await exportTo(folder, "--format", "parquet");
    expect((await exportTo(folder, "--format", "parquet", "--split", "test")).status).toBe(0);
    expect(Object.keys(filesIn(folder))).toEqual(["README.md", "data/test-00000-of-00001.parquet"]);

    writeFileSync(join(folder, "README.md"), "Mine");
    const before = filesIn(folder);
    const notes = temporaryFile("notes.txt", "Mine");
    const refusals = await Promise.all([
      exportTo(folder, "--format", "parquet"),
      exportTo(notes),
      exportTo(notes, "--format", "harbor"),
    ]);
    expect(refusals.map(({ status }) => status)).toEqual([2, 2, 2]);
    expect([filesIn(folder), filesIn(dirname(notes))]).toEqual([before, { "notes.txt": "Mine" }]);
  });

  test("refuses a name that is another format's", async () => {
    const out = newPath("v1.parquet");
    expect(await exportTo(out)).toMatchObject({ status: 2, stderr: expect.stringContaining("Add --format parquet") });
    expect(readdirSync(dirname(out))).toEqual([]);
  });
});

describe("an import", () => {
  const other = new Installation({ ...LOCAL, ...registry.env, ...reachable });
  const file = temporaryFile("v1.jsonl", String(jsonl));

  /** Reads and checks files in this process. No job runs. */
  function read(into: Installation, ...texts: string[]) {
    const { context } = into.open();
    return importRecords(context, readUploads(texts.map((text, index) => new File([text], `${index}.jsonl`))));
  }

  async function verifyHere(id: string) {
    const { context, ports } = other.open();
    const batches = [verifyAgain(context, id).job?.batch];
    const isFinished = () => listActiveJobs(context, batches).length === 0;
    await work(context, ports, { id: "test", signal: new AbortController().signal, batches, isFinished });
  }

  test("adds nothing while any code can't be fetched, and runs nothing without the opt-in", async () => {
    const failed = await other.with(registry.env).run("import", file);
    expect(failed).toMatchObject({
      status: 1,
      json: { imported: 0, rejected: [{ reason: expect.stringContaining(ids.hosted) }] },
    });
    const there = apiOf(other);
    expect([await (await there("/releases")).json(), await (await there("/instances")).json()]).toEqual([[], []]);

    const folder = newPath("dataset");
    await exportTo(folder, "--format", "parquet");
    const imported = await other.with({ ...registry.env, ...reachable }).run("import", folder);
    expect(imported).toMatchObject({ status: 0, json: { imported: 3, unchanged: 0, rejected: [] } });
    expect(imported.stderr).toMatch(/gold \(control\): could not run.*unisolated/);
  });

  test("gives the same release and the same bytes, and claims no verification", async () => {
    const there = apiOf(other);
    expect(await everything(there)).toEqual(first);
    const [ours, theirs] = await Promise.all([api, there].map(async (ask) => (await ask("/releases/v1")).json()));
    const members = (release: typeof ours) =>
      release.members.map(({ instance_id, version, split }: never) => [instance_id, version, split]);
    expect(members(theirs)).toEqual(members(ours));
    expect(theirs).toMatchObject({ imported: true, sealed: true, sha256: ours.sha256, splits: ours.splits });

    const { verification_id } = theirs.members.find(({ instance_id }: never) => instance_id === ids.npm);
    const instance = await (await there(`/instances/${ids.npm}?verification=${verification_id}`)).json();
    expect(instance).toMatchObject({ state: "imported", verified: false, verification: null, reviews: [] });
    expect((await other.run("review", ids.npm, "approve")).status).toBe(2);
  });

  test("can be graded against, and verified here", async () => {
    const gold = rows.find((row) => row.instance_id === ids.npm).patch;
    const predictions = predictionsFile({
      [ids.carried]: carried.rightPatch,
      [ids.hosted]: hosted.wrongPatch,
      [ids.npm]: gold,
    });
    const [report] = await Promise.all([
      other.run("evaluate", predictions, "--release", "v1", "--name", "agent"),
      verifyHere(ids.carried),
    ]);
    expect(report.json).toMatchObject({ resolved_ids: [ids.carried, ids.npm], unresolved_ids: [ids.hosted] });
    expect((await other.run("review", ids.carried, "approve")).json.state).toBe("approved");
  });

  test("changes nothing the second time, also from both splits, shuffled and saved on Windows", async () => {
    const splits = await Promise.all(["test", "train"].map((split) => download(`split=${split}`)));
    const saved = splits.map(
      (text) =>
        `\ufeff${rowsIn(text)
          .reverse()
          .map((row) => JSON.stringify(row))
          .join("\r\n")}`,
    );
    for (const into of [other, app])
      expect(await read(into, ...saved)).toMatchObject({ imported: 0, unchanged: 3, rejected: [] });
  });

  const changed = (change: (row: (typeof rows)[0]) => object) =>
    rows.map((row) => jsonLine({ ...row, ...change(row) })).join("");

  test.for([
    ["an agent-safe file", () => download("agent_safe=true"), "are agent-safe or sealed"],
    ["one split", () => download("split=train"), "of the 3 instances of release v1 could be read"],
    ["a changed fix", () => changed((row) => ({ patch: `${row.patch}\n` })), "its patch was changed"],
    ["a changed script", () => changed(() => ({ eval_script: "true" })), "were changed after they were exported"],
    ["another image's name", () => changed(() => ({ image: "node:20" })), "its image was changed"],
    ["a later format", () => changed(() => ({ bugsmith: '{"format":3,"release":"v1"}' })), "a newer Bugsmith"],
  ] as const)("refuses %s", async ([, text, says]) => {
    const result = await read(new Installation(), String(await text()));
    expect(result).toMatchObject({ imported: 0, new_candidates: 0, releases: [] });
    expect(result.rejected[0].reason).toContain(says);
  });

  test("by a curator is refused where a row's repository is not public", async () => {
    const { context } = new Installation().open();
    const curator = { ...context, caller: { role: "curator", account_id: null } } as const;
    const result = await importRecords(curator, readPaths([{ name: "v1.jsonl", path: file }]));
    expect(result).toMatchObject({ imported: 0, rejected: [{ reason: expect.stringContaining("only an admin") }] });
    expect(listActiveJobs(context)).toEqual([]);
  });

  test("never replaces a different instance or release of that name", async () => {
    const third = new Installation();
    const namesake = nodeBugRepository("harness", { buggy: { "NOTES.md": "Another project\n" } });
    await third.verifyAndApprove(namesake, "--whole-patch");
    expect((await read(third, String(jsonl))).rejected[0].reason).toContain(
      `${ids.carried}, which here names a different instance`,
    );
    await third.run("release", "V1");
    expect((await read(third, String(jsonl))).rejected[0].reason).toContain("a different release is named V1");
  });

  test("takes only the commit from the code that a row carries", async () => {
    const { ports } = other.open();
    const base = rows.find((row) => row.instance_id === ids.carried).base_commit;
    writeFileSync(join(carried.path, ".git", "hooks", "post-checkout"), "exit 1\n");
    const archive = new Blob([execFileSync("tar", ["-cz", "."], { cwd: carried.path })]);
    const task = { signal: new AbortController().signal };
    const folder = temporaryFolder();
    const repack = (from: Blob, commit: string) =>
      ports.sources.repackWorkspace(from, commit, task, async (path) =>
        execFileSync("tar", ["-xzf", path, "-C", folder]),
      );

    await repack(archive, base);
    expect(readFileSync(join(folder, "src/tools.js"), "utf8")).toBe(BUGGY_FILES["src/tools.js"]);
    expect(readdirSync(join(folder, ".git"))).not.toContain("hooks");
    expect(() => git(folder, "cat-file", "-e", carried.fix)).toThrow();
    await expect(repack(archive, "1".repeat(40))).rejects.toThrow("is damaged");
    await expect(repack(new Blob(["not an archive"]), base)).rejects.toThrow("is damaged");
  });
});

describe("later", () => {
  test("every format keeps its bytes after edits", async () => {
    await app.verifyAndApprove(hosted, "--whole-patch", "--failure", hosted.failure, "--component", "tools");
    await app.run("review", ids.carried, "reject", "--note", "Too easy");
    const outs = ["v1.jsonl", "v1.parquet", "v1.zip", "v1.tar.gz", "v1.tar.gz"].map(newPath);
    const formats = FORMS.map((form) => new URLSearchParams(form).get("format") as string);
    // Commands, since this process remembers checksums.
    await Promise.all(
      outs.map((out, index) =>
        app.with({ TZ: "Pacific/Auckland" }).run("export", "v1", "--out", out, "--format", formats[index]),
      ),
    );
    expect(outs.map((out) => sha256(readFileSync(out)))).toEqual(first);
  });

  test("a release from before the last column keeps its bytes, and still gives tasks", async () => {
    const { context } = app.open();
    const old = rows.map(({ bugsmith: _, ...row }) => jsonLine(row)).join("");
    const blob = context.blobs.put(old);
    context.db
      .insert(releases)
      .values({ name: "v0", all_blob: blob, train_blob: blob, test_blob: blob, published_by: "me", sealed: true })
      .run();
    context.db.$client.exec(
      "insert into release_instances select 'v0', instance_id, verification_id, split, null from release_instances",
    );
    expect(String(await bytesOf(api("/releases/v0/export")))).toBe(old);
    expect(await parquetRows(await bytesOf(api("/releases/v0/export?format=parquet")))).toEqual(rowsIn(old));
    const tasks = String(await bytesOf(api("/releases/v0/export?format=harbor&archive=tar")));
    expect(tasks).toContain(rows[0].dockerfile);
  });

  test("once there are accounts, only a curator gets a sealed row's answers, and checksums follow", async () => {
    const curatorsSafe = rowsIn(await download("split=test&agent_safe=true"));
    const headers = member(app.open().context, "curator").token;
    expect(await download("", api, { headers })).toEqual(jsonl);
    const safe = await download("split=test&agent_safe=true");
    expect(await everything(api, "split=test")).toEqual(await everything(api, "split=test&agent_safe=true"));

    const named = expect.stringContaining("-sealed-");
    const hidden = { instance_id: named, image: named, docker_image: named, dockerfile: expect.any(String) };
    expect(rowsIn(safe)).toEqual(curatorsSafe.map((row) => ({ ...row, ...hidden })));
    const mixed = await download("");
    expect(rowsIn(mixed)).toEqual(rows.map((row) => rowsIn(safe).find((each) => each.version === row.version) ?? row));
    const [listed] = (await (await api("/releases")).json()).filter(({ name }: never) => name === "v1");
    expect(listed).toMatchObject({ sha256: sha256(mixed), splits: { test: { sha256: sha256(safe) } } });
    expect((await (await api("/releases/v1/checksum")).json()).sha256).toBe(sha256(mixed));
  });
});
