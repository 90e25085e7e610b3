import { readdirSync, readFileSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { parquetWriteBuffer } from "hyparquet-writer";
import { create, Header } from "tar";
import { afterEach, expect, it, vi } from "vitest";
import { readPaths, readUploads } from "../../server/collect/imports/files/read";
import { LIMITS, MEGABYTE } from "../../server/engine/base/limits";
import { temporaryFolder } from "../support/cli";
import { gather } from "../support/import-outcomes";
import { agentBugSmithIssue, FAKE_KEYS, instanceFolder, SAMPLE_PATCH } from "../support/instance-folder";
import { writeFiles } from "../support/repositories";

const ISSUE = JSON.stringify(agentBugSmithIssue());
const ROW = { repo: "acme/agent", instance_id: "acme__agent-8", base_commit: "a1".repeat(20), patch: SAMPLE_PATCH };
const TREE = {
  ...instanceFolder({ issue: 33, folder: "runs/deep/é/issue_33_MLE_20260102T030405Z" }),
  ...instanceFolder({ folder: "runs/renamed" }),
  "runs-2/agent_4/commit_link.txt": "https://github.com/acme/agent/commit/abc1234",
  "runs-2/agent_4/5.patch": SAMPLE_PATCH,
  "ROWS.JSONL": `\ufeff${JSON.stringify(ROW)}\r\n\r\n${JSON.stringify(ROW)}`,
  "runs/README.md": "# Runs",
  "runs/.hidden.json": "?",
  "node_modules/a/package.json": "{}",
  "__MACOSX/a.json": "?",
};

const readPath = (path, name = "in") => gather(readPaths([{ path, name }]));
const upload = (files) =>
  gather(readUploads(Object.entries(files).map(([name, content]) => new File([content], name))));
const readAs = (name, content) => readPath(join(writeFiles(temporaryFolder(), { [name]: content }), name), name);
const placeless = ({ records }) => records.map(({ where: _, ...record }) => record);
const zip = (files) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]))));

function tarEntry(header, text = "") {
  const block = Buffer.alloc(512 + Math.ceil(text.length / 512) * 512);
  new Header({ type: "File", size: text.length, ...header }).encode(block);
  block.write(text, 512);
  return block;
}
const tar = (entries) => Buffer.concat([...entries, Buffer.alloc(1024)]);

function withStatedSize(archive, size) {
  archive.writeUInt32LE(size, archive.lastIndexOf("PK\x01\x02") + 24);
  return archive;
}

afterEach(() => vi.unstubAllEnvs());

it("reads the same records from a folder, an archive and an upload", async () => {
  const root = writeFiles(temporaryFolder(), TREE);
  const fromFolder = await readPath(root);
  expect(fromFolder.rejections).toEqual([]);
  expect(fromFolder.records.map(({ where, format }) => `${where} ${format}`)).toEqual([
    "in/ROWS.JSONL, line 1 swe_bench",
    "in/ROWS.JSONL, line 3 swe_bench",
    "in/runs/deep/é/issue_33_MLE_20260102T030405Z live_harness_bench",
    "in/runs/renamed live_harness_bench",
    "in/runs-2/agent_4 agentissue_bench",
  ]);
  for (const key of Object.values(FAKE_KEYS)) expect(JSON.stringify(fromFolder)).not.toContain(key);

  const file = join(temporaryFolder(), "a.tar");
  await create({ file, cwd: root }, ["."]);
  for (const outcomes of [
    await readPath(file),
    await readAs("a.TGZ", gzipSync(readFileSync(file))),
    await readAs("no-extension", zip(TREE)),
    await readPath(writeFiles(temporaryFolder(), { "a/b.zip": zip(TREE) })),
    await upload(TREE),
    await upload({ "a.zip": zip(TREE) }),
  ]) {
    expect(outcomes.rejections).toEqual([]);
    expect(placeless(outcomes)).toEqual(placeless(fromFolder));
  }
});

it("reads an instance's files dropped without their folder", async () => {
  const loose = placeless(await upload(instanceFolder({ folder: "" })));
  expect(loose).toHaveLength(1);
  expect(loose).toEqual(placeless(await upload(instanceFolder())));
});

it("reads Parquet as it reads JSON", async () => {
  const created_at = new Date("2025-03-14T15:30:00Z");
  const rows = [8, 9, 10].map((pull) => ({ ...ROW, pull_number: pull, created_at, FAIL_TO_PASS: ["a", "b"] }));
  rows[1].base_commit = "main";
  const columnData = Object.keys(rows[0]).map((name) => ({
    name,
    data: rows.map((row) => (name === "pull_number" ? BigInt(row[name]) : row[name])),
  }));
  const parquet = new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 2 }));
  const outcomes = await readAs("a.parquet", parquet);
  expect(outcomes.rejections).toEqual(["a.parquet, row 2: base_commit: must be a commit's hash, in hex"]);
  expect(placeless(outcomes)).toEqual(placeless(await readAs("a.json", JSON.stringify(rows))));
  expect((await readAs("a.parquet", parquet.subarray(0, 99))).rejections[0]).toContain("not a readable Parquet file");
});

it("reports what it can't use in a folder, and takes the rest", async () => {
  const root = writeFiles(temporaryFolder(), {
    "a.jsonl": '{"instance_id":"a","model_patch":""}\n'.repeat(3),
    "b.json": Buffer.from(`\ufeff${ISSUE}`, "utf16le"),
    "c.json": ISSUE,
    "huge.json": "",
  });
  truncateSync(join(root, "huge.json"), LIMITS.importFileBytes + 1);
  symlinkSync(root, join(root, "loop"));
  expect(await readPath(root)).toMatchObject({
    records: [{ where: "in/c.json" }],
    rejections: [
      "in/loop: it is a link, and links aren't followed",
      "in/a.jsonl: it looks like predictions, not an issue or an instance",
      expect.stringContaining("in/b.json: it is not UTF-8"),
      "in/huge.json: it is over 500 MB. Split it",
    ],
  });
});

it("rejects a path that is missing or holds nothing", async () => {
  expect((await readPath(join(temporaryFolder(), "gone"))).rejections).toEqual(["in: there is no such file or folder"]);
  expect((await readPath(temporaryFolder())).rejections).toEqual(["in: it holds no issues or instances"]);
});

it.each([
  ["empty.json", "it is empty", ""],
  ["README.md", "not valid JSON", "# Runs"],
  ["a.diff", "looks like a patch", SAMPLE_PATCH],
  ["a.parquet", "Git LFS pointer", "version https://git-lfs.github.com/spec/v1\n"],
  ["a.zip", "holds no issues or instances", zip({ "README.md": "a" })],
  ["cut.zip", "can't be unpacked", zip({ "a.json": ISSUE }).subarray(0, 200)],
  ["cut.tar", "cut short", tarEntry({ path: "a.json" }, ISSUE).subarray(0, 700)],
  ["cut.tgz", "can't be unpacked", gzipSync(tar([tarEntry({ path: "a.json" }, ISSUE)])).subarray(0, 200)],
  ["a.json.gz", "holds no tar archive", gzipSync(ISSUE)],
  ["large.zip", "unpacks to over 2048 MB", withStatedSize(zip({ "a.json": ISSUE }), 3000 * MEGABYTE)],
  ["lying.zip", "too many bytes", withStatedSize(zip({ "a.json": " ".repeat(MEGABYTE) }), 10)],
  ["large.tgz", "unpacks to over 2048 MB", gzipSync(tarEntry({ path: "a.json", size: 3000 * MEGABYTE }))],
])("rejects %s: %s", async (name, cause, content) => {
  const expected = { records: [], rejections: [expect.stringMatching(`^${name}: .*${cause}`)] };
  expect(await readAs(name, content)).toEqual(expected);
  expect(await upload({ [name]: content })).toEqual(expected);
});

it("refuses an archive of too many entries", async () => {
  const entries = Array(LIMITS.importEntries + 1).fill(tarEntry({ path: "a" }));
  expect((await readAs("a.tgz", gzipSync(tar(entries)))).rejections).toEqual([
    "a.tgz: it holds more than 100,000 entries",
  ]);
});

it("counts what an archive unpacks to, whatever its headers say", async () => {
  const padding = Array(33).fill(gzipSync(Buffer.alloc(64 * MEGABYTE)));
  const bomb = Buffer.concat([gzipSync(tar([tarEntry({ path: "a.json" }, ISSUE)])), ...padding]);
  expect((await upload({ "a.tgz": bomb })).rejections).toEqual(["a.tgz: it unpacks to over 2048 MB"]);
});

it("reports unsafe entries, takes the rest, and leaves nothing on disk", async () => {
  const outside = temporaryFolder();
  const scratch = writeFiles(outside, { "tmp/kept": "" });
  vi.stubEnv("TMPDIR", join(scratch, "tmp"));
  const names = ["../../out.json", `${outside}/out.json`, "a\\..\\..\\out.json", `${"d/".repeat(65)}a.json`, "ok.json"];
  const files = Object.fromEntries(names.map((name) => [name, ISSUE]));
  const causes = ["leads out", "is absolute", "leads out", "more than 64 folders deep"].map((cause) =>
    expect.stringContaining(cause),
  );
  for (const outcomes of [
    await upload(files),
    await upload({ "a.zip": zip(files) }),
    await upload({ "a.tar": tar(names.map((path) => tarEntry({ path }, ISSUE))) }),
  ]) {
    expect(outcomes).toMatchObject({ records: [{ where: expect.stringMatching(/ok.json$/) }], rejections: causes });
  }
  expect(readdirSync(outside, { recursive: true }).sort()).toEqual(["tmp", join("tmp", "kept")]);
});

it("reports links and archives inside archives", async () => {
  const links = ["SymbolicLink", "Link"].map((type) => tarEntry({ path: type, type, linkpath: "../a.json" }));
  const zipped = zipSync({
    link: [Buffer.from("../a.json"), { os: 3, attrs: 0o120777 << 16 }],
    "inner.json": zip({ "a.json": ISSUE }),
  });
  expect((await upload({ "a.tar": tar(links), "b.zip": zipped })).rejections).toEqual([
    ...["a.tar/SymbolicLink", "a.tar/Link", "b.zip/link"].map(
      (where) => `${where}: it is a link, and links aren't followed`,
    ),
    "b.zip/inner.json: an archive inside an archive isn't unpacked. Import it by itself",
  ]);
});

it("refuses an upload that is too large before reading it", async () => {
  const file = Object.defineProperty(new File([], "a.json"), "size", { value: LIMITS.importUploadBytes + 1 });
  expect((await gather(readUploads([file]))).rejections).toEqual([expect.stringContaining("over 256 MB")]);
});
