import { createHash } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { reviewInstance } from "../../server/review/reviews/decide";
import { temporaryFolder } from "../support/cli";
import { nodeBugRepository } from "../support/repositories";
import { type Installation, sharingEnvironments } from "./installation";

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
const bug = nodeBugRepository("harness");
const ID = "local__harness-7";

describe.concurrent("review", () => {
  test("only a verified version can be approved, though any can be rejected", async () => {
    const installation = sharingEnvironments();
    await installation.reproduce(bug, "--failure", "something else");
    const approval = await installation.run("review", ID, "approve");
    expect(approval).toMatchObject({ status: 2, stderr: expect.stringContaining("Only a verified version") });
    expect(await installation.run("release", "v1")).toMatchObject({
      status: 2,
      stderr: "error: No instance is approved, so there is nothing to release.\n",
    });

    const rejection = await installation.run("review", ID, "reject", "--as", "curator", "--note", "Wrong failure");
    expect(rejection.json).toMatchObject({
      instance_id: ID,
      state: "rejected",
      reviews: [{ decision: "reject", reviewer: "curator", note: "Wrong failure" }],
    });
    expect((await installation.run("review", "local__other-1", "approve")).status).toBe(2);
  });

  test("an approval outlasts another run of its version, but a new version needs its own", async () => {
    const installation = sharingEnvironments();
    const states = async () => (await installation.run("list", "instances")).json;
    await installation.verifyAndApprove(bug);
    const { version } = (await installation.reproduce(bug)).json;
    expect(await states()).toMatchObject([{ instance_id: ID, state: "approved" }]);

    await installation.reproduce(bug, "--failure", bug.failure);
    expect(await states()).toMatchObject([{ instance_id: ID, state: "verified" }]);
    const { context } = installation.open();
    expect(() => reviewInstance(context, { id: ID, decision: "approve", version })).toThrow("has a newer version");
  });
});

describe("a release", () => {
  const installation = sharingEnvironments();
  const other = nodeBugRepository("planner");
  let published: Awaited<ReturnType<Installation["run"]>>;
  let first: Awaited<ReturnType<Installation["exported"]>>;
  const splitsOf = (rows: Record<string, string>[]) => Object.fromEntries(rows.map((row) => [row.repo, row.split]));

  beforeAll(async () => {
    await installation.verifyAndApprove(bug);
    await installation.verifyAndApprove(bug, "--pull", "8");
    await installation.verifyAndApprove(other);
    await installation.reproduce(nodeBugRepository("unreviewed"));
    published = await installation.run("release", "v1");
    first = await installation.exported("v1");
  });

  test("holds the approved instances, one a fix, under the checksum of its export", () => {
    expect(published.json).toMatchObject({
      name: "v1",
      instances: 2,
      sha256: sha256(first.text),
      left_out: [{ instance_id: "local__harness-8", same_fix_as: ID }],
    });
    expect(published.status).toBe(0);
    expect(first.rows.map((row) => row.instance_id)).toEqual([ID, "local__planner-7"]);
    expect(first.rows[0]).toMatchObject({
      patch: expect.stringContaining('+  const input = JSON.parse(call.arguments || "{}");'),
      test_patch: expect.stringContaining("+++ b/test/tools.test.js"),
      problem_statement: expect.stringContaining("A tool call with no arguments crashes the agent loop"),
    });
    expect(first.text).not.toContain(bug.path);
  });

  test("has controls: gold resolves everything and empty nothing", async () => {
    expect((await installation.run("leaderboard", "v1")).json).toMatchObject([
      { name: "gold (control)", resolved: 2, total: 2, rate: 1, rank_low: null },
      { name: "empty (control)", resolved: 0, total: 2, rate: 0, rank_low: null },
    ]);
  });

  test("has two splits that share no repository", async () => {
    const train = await installation.exported("v1", "--split", "train");
    const held = await installation.exported("v1", "--split", "test");
    expect([...train.rows, ...held.rows].map((row) => row.split)).toEqual(["train", "test"]);
    expect([train.rows[0].repo, held.rows[0].repo].sort()).toEqual(["local/harness", "local/planner"]);
    expect(published.json.splits.test).toEqual({ instances: 1, sha256: sha256(held.text) });
  });

  test.for([
    { input: "a name that is taken", args: ["release", "V1"], says: "a release never changes" },
    { input: "a path for a name", args: ["release", "../v2"], says: "must be up to 64 letters" },
    { input: "an unknown release", args: ["leaderboard", "v9"], says: 'There is no release "v9".' },
    { input: "a folder to export to", args: ["export", "v1", "--out", temporaryFolder()], says: "it is a folder" },
  ])("refuses $input", async ({ args, says }) => {
    expect(await installation.run(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(says) });
  });

  test("keeps its bytes, and its repositories their splits, as the bench changes", async () => {
    await installation.verifyAndApprove(other, "--failure", other.failure);
    await installation.run("review", ID, "reject", "--note", "Replaced by 8");
    await installation.run("review", "local__unreviewed-7", "approve");
    expect((await installation.run("release", "v2")).json).toMatchObject({ instances: 3, left_out: [] });

    expect((await installation.exported("v1")).text).toBe(first.text);
    const { rows } = await installation.exported("v2");
    expect(rows.map((row) => row.instance_id)).toEqual(["local__harness-8", "local__planner-7", "local__unreviewed-7"]);
    expect(splitsOf(rows)).toMatchObject(splitsOf(first.rows));
    expect((await installation.run("list", "releases")).json).toMatchObject([{ name: "v2" }, { name: "v1" }]);
  });
});
