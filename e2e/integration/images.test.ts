import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { listActiveJobs } from "../../server/platform/jobs/read";
import { work } from "../../server/platform/workers/worker";
import { buildFileImages, buildReleaseImages, getImageBuilds } from "../../server/release/images/images";
import { getDraft } from "../../server/release/releases/draft";
import { findRelease } from "../../server/release/releases/read";
import { addBug } from "../../server/reproduce/candidates/add";
import { reviewInstance } from "../../server/review/reviews/decide";
import { publishRelease } from "../support/publish";
import { BUG_TEST, nodeBugRepository, toolsTest } from "../support/repositories";
import { Installation } from "./installation";

const app = new Installation();
const { context, ports } = app.open();

function finish(batches?: string[]) {
  const isFinished = () => listActiveJobs(context, batches).length === 0;
  return work(context, ports, { id: "test", signal: new AbortController().signal, batches, isFinished });
}

const review = (name: string, decision: string) =>
  reviewInstance(context, { id: `local__${name}-7`, decision, note: "Read." });
const fileOf = (...rows: object[]) => ({
  name: "v1.jsonl",
  bytes: Buffer.from(`\ufeff${rows.map((row) => `${JSON.stringify(row)}\r\n`).join("")}`),
});

test("an instance that could not run from a download stops the release, in the draft and at publication", async () => {
  const alike = toolsTest(BUG_TEST, 'test("a\\tb", () => {});', 'test.skip("a\\\\x09b", () => {});');
  const bugs = [
    nodeBugRepository("sound"),
    nodeBugRepository("unfit", {
      buggy: { "noise.txt": randomBytes(2_200_000).toString("base64") },
      fixed: { "test/tools.test.js": alike },
    }),
  ];
  for (const { path, fix, issue } of bugs)
    addBug(context, { source: { kind: "git", repo: path, fix }, issue, narrow: false });
  await finish();
  review("sound", "approve");
  review("unfit", "approve");

  const { obstacle, members } = getDraft(context);
  expect(members).toHaveLength(2);
  expect(obstacle).toContain(
    String.raw`local__unfit-7 has two tests that SWE-bench would take for one: "test/tools.test.js > a\tb" and "test/tools.test.js > a\\x09b".`,
  );
  expect(obstacle).toMatch(
    /local__unfit-7 comes from a repository with no URL.* 4\.\d MB packed, and the limit is 4 MB/,
  );
  expect(() => publishRelease(context, { name: "v1" })).toThrow(obstacle);

  review("unfit", "reject");
  expect(getDraft(context).obstacle).toBeNull();
  expect(publishRelease(context, { name: "v1" }).instances).toBe(1);
});

test("with no engine, each image says why it was not built", async () => {
  const { status, json, stderr } = await app.run("images", "v1");
  expect(json).toMatchObject({
    built: 0,
    failed: 1,
    images: [{ image: "swebench/sweb.eval.x86_64.local_1776_sound-7:latest", state: "failed" }],
  });
  expect(stderr).toContain("local__sound-7 was not built. Building an image needs Docker or Podman.");
  expect(status).toBe(1);
});

const releasedRow = () => JSON.parse(context.blobs.readText(findRelease(context, "v1").all_blob));

test("asking twice queues one build, and an empty split or an unknown release is refused", async () => {
  const first = await buildReleaseImages(context, "v1");
  expect(await buildReleaseImages(context, "v1")).toEqual(first);
  const empty = releasedRow().split === "test" ? "train" : "test";
  await expect(buildReleaseImages(context, "v1", empty)).rejects.toThrow(`no instance in its ${empty} split`);
  await expect(buildReleaseImages(context, "v2")).rejects.toThrow('There is no release "v2"');
});

test("a file can't choose its images' names, and what is wrong with one is named", async () => {
  const row = releasedRow();
  await expect(buildFileImages(context, fileOf(row, row))).rejects.toThrow(
    "v1.jsonl, line 2: it repeats local__sound-7.",
  );
  await expect(buildFileImages(context, fileOf({ ...row, instance_id: "../a" }))).rejects.toThrow(
    "instance_id: must be",
  );
  await expect(buildFileImages(context, fileOf())).rejects.toThrow("v1.jsonl: it is empty.");

  const earlier = { ...row, image: "debian", dockerfile: "FROM debian\nADD workspace.tar.gz /testbed/\n" };
  const { source } = await buildFileImages(context, fileOf(earlier));
  await finish([`images:${source}`]);
  expect(getImageBuilds(context, source).images).toMatchObject([
    { image: row.image, state: "failed", error: expect.stringContaining("needs a local file") },
  ]);
});
