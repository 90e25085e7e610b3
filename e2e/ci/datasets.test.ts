import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { sha256 } from "../../server/engine/base/hash";
import { downloadRequestSchema } from "../../server/release/rules/downloads";
import { datasetsSnippet } from "../../server/release/rules/snippets";
import { apiOf, bytesOf, filesIn, newPath, ODD_TEXT, rowsIn, threeSources } from "../integration/downloads-setup";
import { member } from "../integration/team";
import { temporaryFolder } from "../support/cli";
import { HUB_TOKEN, startHub } from "../support/hub";
import { peerPython } from "../support/peers";
import { temporaryFile } from "../support/repositories";

const [python, { app, registry }] = await Promise.all([peerPython("datasets", ["datasets"]), threeSources()]);
afterAll(registry.close);
await app.run("release", "v1", "--sealed");
const api = apiOf(app);
const cwd = temporaryFolder();

const exportTo = (name: string, ...args: string[]) => app.run("export", "v1", "--out", join(cwd, name), ...args);
await Promise.all([
  exportTo("whole.jsonl"),
  exportTo("whole.parquet", "--format", "parquet"),
  exportTo("folder", "--format", "parquet"),
  exportTo("safe", "--format", "parquet", "--agent-safe", "--split", "test"),
]);
const rows = rowsIn(await bytesOf(api("/releases/v1/export")));
const safeRows = rowsIn(await bytesOf(api("/releases/v1/export?agent_safe=true")));

// From here on, the test split is sealed to whoever has no token.
member(app.open().context, "curator");
writeFileSync(join(cwd, "sealed.jsonl"), await bytesOf(api("/releases/v1/export")));
writeFileSync(join(cwd, "sealed.parquet"), await bytesOf(api("/releases/v1/export?format=parquet")));
const publicRows = rowsIn(await bytesOf(api("/releases/v1/export?agent_safe=true")));

const hub = await startHub();
afterAll(hub.close);
const push = (dataset: string, env = {}) =>
  app.with({ ...app.env, ...hub.env, ...env }).run("push", "v1", "--hub", dataset, "--private");
const pushed = await push("acme/bench");
mkdirSync(join(cwd, "pushed", "data"), { recursive: true });
for (const [path, bytes] of Object.entries(hub.datasets["acme/bench"].files))
  writeFileSync(join(cwd, "pushed", path), bytes);

const server = createServer(async ({ url = "" }, response) => response.end(await bytesOf(api(url))));
await once(server.listen(0, "127.0.0.1"), "listening");
afterAll(() => server.close());
const snippet = datasetsSnippet({
  bench: "Live-Harness-Bench",
  origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
  request: downloadRequestSchema.parse({ name: "v1", agent_safe: true }),
  splits: ["train", "test"],
});

// One process, since importing the package takes seconds.
const SCRIPT = `${snippet}
import json
loaded = {
    "snippet": dataset,
    "folder": load_dataset("folder"),
    "one split": {"test": load_dataset("folder", split="test")},
    "safe": load_dataset("safe"),
    "pushed": load_dataset("pushed"),
    **{name: load_dataset("json", data_files=name) for name in ["whole.jsonl", "sealed.jsonl"]},
    **{name: load_dataset("parquet", data_files=name) for name in ["whole.parquet", "sealed.parquet"]},
}
loaded["whole.parquet"]["train"].to_parquet("saved-again.parquet")
loaded["whole.parquet"]["train"].to_json("saved-again.jsonl")
print(json.dumps({name: {split: part.to_list() for split, part in each.items()} for name, each in loaded.items()}))
`;
const env = { ...process.env, HF_HOME: temporaryFolder(), HF_HUB_OFFLINE: "1", no_proxy: "127.0.0.1" };
const loaded = JSON.parse((await promisify(execFile)(python, ["-c", SCRIPT], { cwd, env, maxBuffer: 2 ** 26 })).stdout);

const bySplit = (all: typeof rows) => ({
  train: all.filter(({ split }) => split === "train"),
  test: all.filter(({ split }) => split === "test"),
});

test.for(["whole.jsonl", "whole.parquet"])("datasets loads every value of %s", (name) => {
  expect(loaded[name].train).toEqual(rows);
  expect(loaded[name].train.filter((row: (typeof rows)[0]) => row.problem_statement.includes(ODD_TEXT))).toHaveLength(
    1,
  );
});

test("datasets loads the folder by its card, and by split", () => {
  expect(loaded.folder).toEqual(bySplit(rows));
  expect(loaded["one split"].test).toEqual(bySplit(rows).test);
  expect(loaded.safe).toEqual({ test: bySplit(safeRows).test });
});

test.for(["sealed.jsonl", "sealed.parquet"])("datasets loads %s, with nulls for the sealed answers", (name) => {
  const { train, test: held } = bySplit(loaded[name].train);
  const nulls = Object.fromEntries(Object.keys(rows[0]).map((column) => [column, null]));
  expect(train).toEqual(bySplit(rows).train);
  const sealed = { instance_id: expect.stringContaining("-sealed-"), dockerfile: expect.stringContaining("FROM") };
  const images = { image: expect.stringContaining("-sealed-"), docker_image: expect.stringContaining("-sealed-") };
  expect(held).toEqual(bySplit(safeRows).test.map((row) => ({ ...nulls, ...row, ...sealed, ...images })));
});

test("the page's snippet runs as it is", () => {
  expect(loaded.snippet).toEqual(bySplit(publicRows));
  expect(publicRows).toHaveLength(safeRows.length);
});

test.for(["saved-again.parquet", "saved-again.jsonl"])(
  "%s, which datasets wrote, is the same release",
  async (name) => {
    expect((await app.run("import", join(cwd, name))).json).toMatchObject({ unchanged: 3, rejected: [] });
  },
);

test("datasets loads what was pushed to the Hub, which is what anyone may download", async () => {
  expect(loaded.pushed).toEqual(bySplit(loaded["sealed.parquet"].train));
  expect(loaded.pushed.test.map(({ patch }: (typeof rows)[0]) => patch)).toEqual(bySplit(rows).test.map(() => null));
  expect(pushed.json).toEqual({
    url: `${hub.origin}/datasets/acme/bench`,
    sha256: sha256(await bytesOf(api("/releases/v1/export"))),
  });
  const { files, private: isPrivate } = hub.datasets["acme/bench"];
  expect(isPrivate).toBe(true);
  expect(String(files["README.md"])).toContain('load_dataset("acme/bench")');
  for (const { instance_id } of bySplit(rows).test) expect(String(files["README.md"])).not.toContain(instance_id);
});

test("a push can be repeated, and says why it was refused", async () => {
  expect((await push("acme/bench")).json).toEqual(pushed.json);
  const refused = [
    [await push("others/bench"), "You may not create it"],
    [await push("acme/bench", { HF_TOKEN: `${HUB_TOKEN}x` }), "Invalid credentials"],
    [await push("acme/bench", { HF_TOKEN: undefined }), "Set HF_TOKEN"],
    [await push("bench"), "OWNER/DATASET"],
  ] as const;
  for (const [{ status, stdout, stderr }, cause] of refused) {
    expect(status).not.toBe(0);
    expect(stdout).toContain(cause);
    expect(stdout + stderr).not.toContain(HUB_TOKEN);
  }
});

test("a bench's name and terms go into later releases, and a published one keeps its bytes", async () => {
  const cardOf = async (release: string) => {
    const folder = newPath("folder");
    await app.run("export", release, "--format", "parquet", "--out", folder);
    return filesIn(folder)["README.md"];
  };
  const archive = () => bytesOf(api("/releases/v1/export?format=swebench"));
  const before = [await cardOf("v1"), await archive()];
  const citation = temporaryFile("cite.bib", "@misc{acme,\n  title={Acme}\n}\n");
  await app.run("bench", "--name", "Acme Bench", "--licence", "CC-BY-4.0", "--citation", citation);
  expect((await app.run("bench", "--name", "../up")).status).toBe(2);
  expect((await app.run("release", "v2", "--sealed")).status).toBe(0);

  expect([await cardOf("v1"), await archive()]).toEqual(before);
  expect(await cardOf("v2")).toMatch(/license: cc-by-4\.0.*# Acme Bench v2.*title=\{Acme\}/s);
  expect((await api("/releases/v2/export")).headers.get("content-disposition")).toContain("acme-bench-v2");
});
