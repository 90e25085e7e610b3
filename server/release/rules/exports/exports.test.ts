import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { unzipSync } from "fflate";
import { parquetMetadata, parquetReadObjects } from "hyparquet";
import { list } from "tar";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { DEFAULT_BENCH } from "../bench";
import { downloadPath, downloadRequestSchema } from "../downloads";
import { agentSafe, sealedRow } from "./agent-safe";
import { packed } from "./archive";
import { measure, textEntry } from "./bytes";
import { datasetCard } from "./card";
import { parquetFile } from "./parquet";

const SEEDED = { seed: 6, numRuns: 40 };
const anyText = fc.string({ unit: "grapheme" });

async function* stream<Item>(items: Item[]) {
  yield* items;
}

async function whole(chunks: AsyncIterable<Uint8Array>) {
  const all = [];
  for await (const chunk of chunks) all.push(chunk);
  return new Uint8Array(Buffer.concat(all));
}

test("any rows come back from Parquet", () => {
  const row = fc.record(
    { patch: fc.option(anyText), FAIL_TO_PASS: fc.option(fc.array(anyText)) },
    { noNullPrototype: true },
  );
  const roundTrip = fc.asyncProperty(fc.array(row), async (rows) => {
    const { buffer } = await whole(parquetFile(["patch", "FAIL_TO_PASS"], stream(rows)));
    const read = await parquetReadObjects({ file: buffer });
    expect(read.map((each) => ({ ...each, FAIL_TO_PASS: each.FAIL_TO_PASS ?? null }))).toEqual(rows);
  });
  return fc.assert(roundTrip, SEEDED);
});

test("Parquet leaves a group at a time, before the later rows are read", async () => {
  const rows = Array.from({ length: 9 }, (_, index) => ({ patch: String(index).repeat(1024 * 1024) }));
  let given = 0;
  async function* counted() {
    while (given < rows.length) yield rows[given++];
  }
  await parquetFile(["patch"], counted()).next();
  expect(given).toBe(4);
  const { buffer: file } = await whole(parquetFile(["patch"], stream(rows)));
  expect(parquetMetadata(file).row_groups).toHaveLength(3);
  expect(await parquetReadObjects({ file })).toEqual(rows);
});

test("any files come back from an archive, also under long names", () => {
  const files = fc.dictionary(fc.stringMatching(/^[a-z]{1,200}\/é[a-z]{1,200}$/, { size: "large" }), anyText, {
    maxKeys: 4,
  });
  const roundTrip = fc.asyncProperty(files, async (given) => {
    const entries = Object.entries(given).map(([path, text]) => textEntry(path, text));
    const expected = Object.entries(given).map(([path, text]) => [`top/${path}`, text]);
    const zipped = unzipSync(await whole(packed("zip", "top", stream(entries))));
    expect(Object.entries(zipped).map(([path, bytes]) => [path, String(Buffer.from(bytes))])).toEqual(expected);

    const untarred: Promise<string[]>[] = [];
    const reader = list({
      onReadEntry: (entry) => untarred.push(entry.concat().then((bytes) => [entry.path, String(bytes)])),
    });
    reader.end(gunzipSync(await whole(packed("tar.gz", "top", stream(entries)))));
    expect(await Promise.all(untarred)).toEqual(expected);
  });
  return fc.assert(roundTrip, SEEDED);
});

const labels = {
  instance_id: "a__b-1",
  split: "test",
  component: null,
  language: "go",
  repo: "a/b",
  source_kind: "git",
  created_at: "2024",
};
const card = (source_licence: string) =>
  datasetCard({
    bench: DEFAULT_BENCH,
    release: "2026.1",
    total: 2,
    columns: ["repo", "FAIL_TO_PASS"],
    rows: [{ ...labels, source_licence, withheld: false }],
  });

test("the card lists only splits that have rows, and a licence stays text", () => {
  const [, header, body] = card("MIT | <script>\n# x").split(/^---$/m);
  expect(parse(header).configs[0].data_files).toEqual([{ split: "test", path: "data/test-00000-of-00001.parquet" }]);
  expect(body).toContain("| a/b | test | MIT &#124; &#60;script&#62; &#35; x | 1 |");
});

// Checksums get published, so an upgrade of a library or a reworded card must not pass unnoticed.
test("the bytes of each kind of file are pinned", async () => {
  const rows = [{ repo: "a/b", FAIL_TO_PASS: ["one", "two"] }, { repo: "a/b ".repeat(500) }];
  const entries = [textEntry("README.md", card("MIT")), textEntry("run.sh", "true\n", true)];
  const files = [
    parquetFile(["repo", "FAIL_TO_PASS"], stream(rows)),
    packed("tar.gz", "top", stream(entries)),
    packed("zip", "top", stream(entries)),
  ];
  const checksums = await Promise.all(files.map(async (file) => (await measure(file)).sha256.slice(0, 16)));
  expect(checksums).toMatchInlineSnapshot(`
    [
      "3ff2256d43e7f4f2",
      "1151af2371767a81",
      "37798e724b5dadeb",
    ]
  `);
});

const safeDockerfile = (dockerfile: string) => {
  const source = { kind: "npm", fixed: "1.2.3", fix_commit: "abcdef0".padEnd(40, "1") };
  const bugsmith = JSON.stringify({ content: { source }, required: { failToPass: ["stops in time"] } });
  const test_patch =
    "diff --git a/test/loop.test.js b/test/loop.test.js\n--- a/test/loop.test.js\n+++ b/test/loop.test.js\n@@ -1 +1 @@\n-a\n+b\n";
  return agentSafe({ dockerfile, test_patch, image: "built", bugsmith }, "v1").dockerfile;
};

test("an agent-safe Dockerfile loses its comments, and keeps its steps", () => {
  const steps = "FROM node\nRUN npm i a@11.2.30 \\\n  b\n";
  const commented =
    "# syntax=docker/dockerfile:1\nFROM node\n# The fix needs a.\nRUN npm i a@11.2.30 \\\n  # stops in time\n  b\n";
  expect(safeDockerfile(commented)).toBe(`# syntax=docker/dockerfile:1\n${steps}`);
});

test.for([
  "npm i a@1.2.3",
  "git fetch origin v1.2.3",
  "echo abcdef0",
  "touch ./test/loop.test.js",
  "true # stops in time",
])("an agent-safe Dockerfile starts from the built image instead of `%s`", (command) => {
  expect(safeDockerfile(`FROM node\nRUN ${command}\n`)).toMatch(/^#.*\nARG BUILT_IMAGE=built\nFROM .*\n$/);
});

test.for([
  ["npm", true, true],
  ["pypi", "by_hand", true],
  ["npm", undefined, false],
  ["git", true, false],
])("a sealed %s instance whose steps are revised (%s) starts from the built image: %s", ([kind, revised, isBuilt]) => {
  const source = { kind, package: "agent", buggy: "1.0.0", fixed: "1.0.1" };
  const content = { source, recipe: { revised, as_of: "2021-06-01T00:00:00Z" } };
  const bugsmith = JSON.stringify({ content, required: { failToPass: [] } });
  const row = { dockerfile: "FROM node\nRUN npm i plugin --before=2021-06-01T00:00:00Z\n", image: "real", bugsmith };
  const { dockerfile, image } = sealedRow(row, "opaque", { name: "v1", created_at: "2026-01-01T00:00:00.000Z" });
  expect(dockerfile).toContain(isBuilt ? `ARG BUILT_IMAGE=${image}\n` : "--before=2026-01-01T00:00:00Z");
  expect(dockerfile.includes("plugin")).toBe(!isBuilt);
});

test("a download has one address, however it is asked for", () => {
  const path = (input: object) => downloadPath(downloadRequestSchema.parse({ name: "v1", ...input }));
  expect(path({ format: "jsonl", agent_safe: "false" })).toBe("/api/v1/releases/v1/export");
  expect(path({ repo: ["c/d", "a/b&x=1 c/d"], format: "harbor", archive: "tar.gz" })).toBe(
    "/api/v1/releases/v1/export?format=harbor&repo=a/b%26x%3D1,c/d",
  );
});
