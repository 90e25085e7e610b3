import { afterEach, describe, expect, test, vi } from "vitest";
import { authoriseBlob } from "../../server/main/system/blobs";
import { getOverview } from "../../server/main/system/overview";
import { describeDraft } from "../../server/release/commands/release";
import { getDifference } from "../../server/release/releases/difference";
import { getDraft } from "../../server/release/releases/draft";
import { getRelease, getReleasedInstance, listReleaseNames } from "../../server/release/releases/read";
import { idsFor, sealedInstances } from "../../server/release/releases/sealed";
import { publishRelease } from "../support/publish";
import { idOf, Team } from "./quality-setup";

const on = (time: string) => vi.useFakeTimers({ toFake: ["Date"], now: new Date(time) });
afterEach(() => vi.useRealTimers());

function approve(team: Team, ...pulls: number[]) {
  for (const pull of pulls) team.review(pull, "ada", "approve");
}

describe("the draft", () => {
  test("gathers each month's approvals, says why each instance leaves, and the release keeps that", async () => {
    on("2025-11-20");
    const team = new Team(8);
    const { context } = team;
    approve(team, 1, 2, 3, 4, 5, 6);
    expect(getDraft(context)).toMatchObject({ suggested_name: "2025-11", due_on: "2025-12-01", is_due: false });
    publishRelease(context, { name: "2025-11" });
    expect(getDraft(context)).toMatchObject({ suggested_name: "2025-11.2", same_as: "2025-11", due_on: null });

    approve(team, 7);
    on("2025-11-30T23:59:59Z");
    expect(getOverview(context).release_due).toBeNull();
    on("2026-01-05");
    team.addVersion(1, { statement: "Clearer.", dockerfile: "FROM scratch" });
    team.verify(2, "another test");
    approve(team, 1, 2, 8);
    team.review(3, "ada", "reject", { note: "A private remark" });
    team.addVersion(4, { title: "Edited" });
    team.verify(5);

    const draft = getDraft(context);
    expect(draft.difference).toMatchObject({
      since: "2025-11",
      added: [
        { instance_id: idOf(7), approved_at: "2025-11-20T00:00:00.000Z" },
        { instance_id: idOf(8), approved_at: "2026-01-05T00:00:00.000Z" },
      ],
      changed: [
        { instance_id: idOf(1), parts: ["statement", "dockerfile"] },
        { instance_id: idOf(2), parts: ["test_lists"] },
      ],
      dropped: [
        { instance_id: idOf(3), cause: "rejected", reason: "Rejected: A private remark" },
        { instance_id: idOf(4), cause: "awaiting_review", title: "Bug 4" },
      ],
      unchanged: 2,
    });
    expect(describeDraft(draft)).toContain(
      `Approved in January 2026\n  + ${idOf(8)}  Bug 8\n  ~ ${idOf(1)}  statement, Dockerfile\n  ~ ${idOf(2)}  test lists\n\n` +
        `Approved in November 2025\n  + ${idOf(7)}  Bug 7\n\nDropped\n  - ${idOf(3)}  Rejected: A private remark`,
    );
    expect(getOverview(context).release_due).toEqual({
      name: "2026-01",
      due_on: "2025-12-01",
      changes: "2 added, 2 changed, 2 dropped",
    });
    expect(listReleaseNames(context)).toEqual(["2025-11"]);

    publishRelease(context, { name: "2026-01" });
    on("2026-02-02");
    approve(team, 3, 4, 7);
    expect(getDifference(context, "2026-01")).toEqual(draft.difference);
    expect(getDifference(team.as("nobody", null), "2026-01").dropped[0].reason).toBe("The curators rejected it.");
    expect(getDifference(context, "2025-11")).toMatchObject({ since: null, dropped: [] });

    vi.useRealTimers();
    expect((await team.installation.run("changes", "2026-01")).json).toEqual(draft.difference);
    expect((await team.installation.run("draft")).json.difference.added).toHaveLength(2);
  });
});

describe("a seal", () => {
  const sealedOf = (team: Team) => [...sealedInstances(team.context)];

  test("can't cover what is public, and says so before anything is published", async () => {
    const team = new Team(2);
    approve(team, 1);
    publishRelease(team.context, { name: "v1" });
    approve(team, 2);
    expect(getDraft(team.context).sealing).toMatchObject({
      seals: [idOf(2)],
      already_public: [{ instance_id: idOf(1), release: "v1" }],
    });
    expect(await team.installation.run("release", "v2", "--sealed")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/can't be undone: acme__agent-1 \(v1\).*--partly/),
    });
    expect(listReleaseNames(team.context)).toEqual(["v1"]);
    publishRelease(team.context, { name: "v2", sealed: true, partly: true });
    expect(sealedOf(team)).toEqual([idOf(2)]);
  });

  test("is lifted only with consent, and stays on an instance that was dropped", () => {
    const team = new Team(2);
    const nobody = team.as("nobody", null);
    approve(team, 1, 2);
    const { sha256 } = publishRelease(team.context, { name: "v1", sealed: true });
    team.review(2, "ada", "reject");
    expect(() => publishRelease(team.context, { name: "v2" })).toThrow(/1 sealed instance public.*agent-1\..*--unseal/);
    expect(sealedOf(team)).toEqual([idOf(1), idOf(2)]);

    publishRelease(team.context, { name: "v2", unseal: true });
    expect(getReleasedInstance(nobody, idOf(1))).toMatchObject({ sealed: false, FAIL_TO_PASS: ["it works"] });
    expect(getReleasedInstance(nobody, idsFor(nobody).shown(idOf(2)))).toMatchObject({
      withheld: true,
      FAIL_TO_PASS: [],
    });
    expect(() => authoriseBlob(nobody, sha256)).toThrow("Sign in");
    const audited = team.context.db.$client.prepare("select detail from audit_log where subject = 'v2'").pluck().get();
    expect(JSON.parse(audited as string).unsealed).toEqual([idOf(1)]);

    expect(getRelease(nobody, "v1").has_sealed).toBe(true);
    approve(team, 2);
    publishRelease(team.context, { name: "v3", unseal: true });
    expect(getRelease(nobody, "v1")).toMatchObject({ sealed: true, has_sealed: false });
  });

  test("leaves public a blob that a public instance shares, and the draft warns of it", () => {
    const team = new Team(0);
    const nobody = team.as("nobody", null);
    const [shared, own] = ["the same tests", "a fix"].map((text) => team.context.blobs.put(text));
    for (const pull of [1, 2]) team.addVersion(pull, { repo: "acme/open", test_patch_blob: shared });
    team.addVersion(3, { test_patch_blob: shared, gold_patch_blob: own });
    approve(team, 1, 2, 3);
    expect(describeDraft(getDraft(team.context))).toContain(`same fix or tests: ${idOf(3)} (as ${idOf(2)})`);
    publishRelease(team.context, { name: "v1", sealed: true });
    expect(getReleasedInstance(nobody, idsFor(nobody).shown(idOf(3))).test_patch_blob).toBeNull();
    authoriseBlob(nobody, shared);
    expect(() => authoriseBlob(nobody, own)).toThrow("Sign in");
  });
});
