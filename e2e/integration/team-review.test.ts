import { cpSync } from "node:fs";
import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { auditLog } from "../../db/schema";
import { changeAccount } from "../../server/platform/accounts/change";
import { getDraft } from "../../server/release/releases/draft";
import { recordVersion, versionOf } from "../../server/reproduce/versions/record";
import { reviewsByVersion } from "../../server/review/instances/dossiers";
import { getInstance, listInstances, verifyAgain } from "../../server/review/instances/read";
import { addComment, listComments } from "../../server/review/reviews/comments";
import { reviewInstance, undoReview } from "../../server/review/reviews/decide";
import { assignReviews, releaseLease, saveDraft, skipInstance, takeLease } from "../../server/review/reviews/places";
import { changePolicy, getTeam } from "../../server/review/reviews/queue";
import { independentOf } from "../../server/review/rules/consensus";
import { EMPTY_RUBRIC } from "../../server/review/rules/rubric";
import { addUser } from "../support/accounts";
import { temporaryFolder } from "../support/cli";
import { withCopies } from "../support/copies";
import { publishRelease } from "../support/publish";
import { nodeBugRepository } from "../support/repositories";
import { Installation, LOCAL } from "./installation";

const ID = "local__harness-7";
const [A, B, C, ADMIN] = ["curator-a", "curator-b", "curator-c", "admin"].map((name) => `${name}@example.test`);
const seed = new Installation();
let ids: string[];

beforeAll(async () => {
  await seed.reproduce(nodeBugRepository("harness"));
  for (const email of [ADMIN, A, B, C]) await addUser(seed, email, email === ADMIN ? "admin" : "curator");
  const { context } = seed.open();
  ids = withCopies(context, ID, 10);
  context.db.$client.pragma("wal_checkpoint(truncate)");
});
afterEach(() => vi.useRealTimers());

/** Ten verified instances, three curators and an admin. */
function team(reviews_needed: number) {
  const installation = new Installation(LOCAL, temporaryFolder());
  cpSync(seed.data, installation.data, { recursive: true });
  const { context } = installation.open();
  changePolicy(context, { reviews_needed });
  const as = (actor: string, role = "curator") => ({ ...context, actor, caller: { role, account_id: actor } });
  return { installation, a: as(A), b: as(B), c: as(C), admin: as(ADMIN, "admin") };
}

const approve = (who, more = {}) => reviewInstance(who, { id: ID, decision: "approve", ...more });
const reject = (who, more = {}) => reviewInstance(who, { id: ID, decision: "reject", note: "Too vague", ...more });
const turn = (who, id = ID) => getInstance(who, id).progress.turn;
const draft = (who, note: string) => saveDraft(who, { id: ID, rubric: EMPTY_RUBRIC, note });

describe("how other tools went wrong", () => {
  test("ten pending and one draft saved twice are nine pending and one draft", () => {
    const { a, b } = team(2);
    draft(a, "First thought");
    draft(a, "Second thought");
    expect(getTeam(a).turns).toMatchObject({ pending: 9, draft: 1 });
    expect(getInstance(a, ID).draft.note).toBe("Second thought");
    expect(getTeam(b).turns).toMatchObject({ pending: 10, draft: 0 });
    expect(getInstance(b, ID).draft).toBeNull();
    draft(a, " ");
    expect(getTeam(a).turns).toMatchObject({ pending: 10, draft: 0 });
  });

  test("when one curator skips, the others still get it", () => {
    const { a, b } = team(1);
    takeLease(a, ID);
    expect(skipInstance(a, { id: ID, skipped: true })).toMatchObject({ state: "verified", reviews: [] });
    expect([turn(a), turn(b)]).toEqual(["skipped", "pending"]);
    expect(takeLease(a, ID).until).toBeNull();
    expect(skipInstance(a, { id: ID, skipped: false }).progress.turn).toBe("pending");
  });

  test("with two reviews needed and one given, the second reviewer gets it, blind, and the first doesn't", () => {
    const { a, b, admin } = team(2);
    addComment(a, { id: ID, body: "Too vague, I think" });
    reject(a, { rubric: { underspecified: 3, component: "governance" } });
    expect([turn(a), turn(b)]).toEqual(["waiting", "pending"]);
    for (const reader of [b, admin]) {
      const seen = [getInstance(reader, ID), listInstances(reader), listComments(reader, ID)];
      expect(seen[0]).toMatchObject({ state: "verified", reviews: [], progress: { given: 1, needed: 2 } });
      expect(JSON.stringify([seen, reader.db.select().from(auditLog).all()])).not.toMatch(/vague|governance|reject/);
    }
    expect(listComments(b, ID).hidden).toBe(1);
    expect(approve(a).state).toBe("verified");
    expect(approve(b)).toMatchObject({ state: "approved", reviews: { length: 3 } });
    expect(listComments(b, ID)).toMatchObject({ hidden: 0, comments: [{ author: A }] });
  });
});

test("verifying again doesn't show a blind reviewer the comments", () => {
  const { a, b } = team(2);
  addComment(a, { id: ID, body: "Too vague, I think" });
  expect(verifyAgain(b, ID).state).toBe("queued");
  expect(listComments(b, ID)).toEqual({ comments: [], hidden: 1 });
});

describe("leases", () => {
  test("there are as many as reviews needed, and one for each curator", () => {
    const { a, b, c } = team(2);
    expect([a, b, c].map((who) => takeLease(who, ID).until !== null)).toEqual([true, true, false]);
    expect(() => approve(c)).toThrow(`kept for ${A} and ${B}`);
    takeLease(a, ids[1]);
    expect(turn(c)).toBe("pending");
    approve(c);
    expect(turn(a)).toBe("taken");
    releaseLease(b, ID);
    expect(turn(a)).toBe("pending");
  });

  test("one that is renewed holds, and one that has run out loses neither the draft nor the other's review", () => {
    const { a, b } = team(1);
    vi.useFakeTimers({ toFake: ["Date", "hrtime"] });
    const wait = (seconds: number) => vi.advanceTimersByTime(seconds * 1000);
    takeLease(a, ID);
    draft(a, "Half done");
    wait(600);
    takeLease(a, ID);
    wait(600);
    expect(turn(b)).toBe("taken");
    vi.setSystemTime(Date.now() + 3_600_000);
    expect(turn(b), "with the clock set forward").toBe("taken");
    vi.setSystemTime(Date.now() - 2 * 3_600_000);
    wait(301);
    expect(turn(b), "with the clock set back").toBe("pending");
    reject(b);
    expect(() => approve(a, { only_if_open: true })).toThrow("in the meantime");
    expect(getInstance(a, ID)).toMatchObject({ state: "rejected", draft: { note: "Half done" } });
  });

  test("none holds up a script", async () => {
    const { installation, a } = team(1);
    takeLease(a, ID);
    expect((await installation.run("review", ID, "approve", "--as", "script")).json.state).toBe("approved");
  });
});

test("assignment shares the places evenly, and keeps them until they are skipped or cleared", async () => {
  const { installation, a, b, c } = team(2);
  const { json } = await installation.run("assign", "--to", A, "--to", B.toUpperCase(), "--to", C);
  const loads = [A, B, C].map((name) => json.filter(({ assigned_to }) => assigned_to.includes(name)).length);
  expect(loads).toEqual([7, 7, 6]);
  expect([a, b, c].map((who) => turn(who))).toEqual(["pending", "pending", "taken"]);
  skipInstance(b, { id: ID, skipped: true });
  expect(turn(c)).toBe("pending");
  assignReviews(a, { reviewers: [] });
  expect(getTeam(c).turns).toMatchObject({ pending: 10, taken: 0 });
  expect(() => assignReviews(a, { reviewers: ["nobody@example.test"] })).toThrow("is not a curator");
});

test("a disagreement is kept out of a release until someone else rules on it", async () => {
  const { installation, a, b, c, admin } = team(2);
  const ruling = { adjudicate: true, note: "The traceback says enough", rubric: { component: "memory" } };
  approve(a);
  expect(() => approve(c, ruling)).toThrow("nothing to adjudicate");
  expect(reject(b).state).toBe("disputed");
  expect([a, b, c, admin].map((who) => turn(who))).toEqual(["waiting", "waiting", "adjudicate", "adjudicate"]);
  expect((await installation.run("release", "v1")).json.error).toContain("No instance is approved");
  expect(() => approve(a, ruling)).toThrow("another curator or an admin");
  expect(() => approve(c, { adjudicate: true })).toThrow("needs a reason");

  expect(approve(c, ruling)).toMatchObject({ state: "approved", component: "memory" });
  expect(() => reject(b)).toThrow("has been adjudicated");
  expect(() => undoReview(b, { id: ID })).toThrow("has been adjudicated");
  await installation.run("release", "v1");
  expect((await installation.exported("v1")).rows).toMatchObject([{ instance_id: ID, component: "memory" }]);
  expect(undoReview(c, { id: ID }).state).toBe("disputed");
});

test("undo gives the text back as a draft, and can't erase a disagreement from the figures", () => {
  const { a, b } = team(2);
  reject(a, { rubric: { unfair_tests: 2 } });
  expect(() => undoReview(b, { id: ID })).toThrow("has no review");
  const { draft, reviews, version } = undoReview(a, { id: ID });
  expect([draft.note, draft.rubric.unfair_tests, reviews]).toEqual(["Too vague", 2, []]);

  approve(a);
  reject(b);
  undoReview(b, { id: ID });
  expect(approve(b).state).toBe("approved");
  expect(independentOf(reviewsByVersion(a).get(version)).map(({ decision }) => decision)).toEqual([
    "approve",
    "reject",
  ]);
});

test("the audit log is the same for a blind approval and for a blind rejection, which began as a draft", () => {
  const { a, b, admin } = team(3);
  approve(a);
  draft(b, "Too vague");
  reject(b);
  const log = admin.db.select().from(auditLog).all();
  const actionsOf = (name: string) => log.filter(({ actor }) => actor === name).map(({ action }) => action);
  expect([actionsOf(A), actionsOf(B)]).toEqual([["instance.review"], ["instance.review"]]);
});

test("a second review is not blind once the first has shown another's comment", () => {
  const { a, b } = team(3);
  addComment(a, { id: ID, body: "Too vague, I think" });
  for (const who of [a, b]) {
    approve(who);
    undoReview(who, { id: ID });
    reject(who);
  }
  const independent = independentOf(reviewsByVersion(a).get(getInstance(a, ID).version));
  expect(independent).toMatchObject([{ reviewer: A, decision: "reject" }]);
});

test("a skipped instance comes back as a dispute, which can be skipped too", () => {
  const { a, b, c } = team(2);
  skipInstance(c, { id: ID, skipped: true });
  approve(a);
  expect(turn(c)).toBe("skipped");
  reject(b);
  expect(turn(c)).toBe("adjudicate");
  expect(skipInstance(c, { id: ID, skipped: true }).progress.turn).toBe("skipped");
  expect(skipInstance(c, { id: ID, skipped: false }).progress.turn).toBe("adjudicate");
});

test("an account reviews only in its own name, and the operator's names ignore an email's case", async () => {
  const { installation, a } = team(2);
  expect(() => approve(a, { reviewer: B })).toThrow("only in your own name");
  approve(a);
  const review = (...args: string[]) => installation.run("review", ID, ...args);
  expect((await review("approve", "--as", A.toUpperCase())).json.state).toBe("verified");
  const { json } = await review("approve", "--as", B, "--unfair-tests", "0", "--difficulty", "under_1_hour");
  expect(json.reviews[0].rubric).toEqual({ ...EMPTY_RUBRIC, unfair_tests: 0, difficulty: "under_1_hour" });
  expect((await review("undo", "--as", B)).json.state).toBe("verified");
  expect((await review("approve", "--underspecified", "4")).status).toBe(2);
  expect((await installation.run("review-policy", "--reviews", "0")).status).toBe(2);
  expect((await installation.run("review-policy", "--reviews", "1")).json).toMatchObject({ lease_seconds: 900 });
  expect(getInstance(a, ID).state).toBe("approved");
});

test("a comment stays on its line, which must be of a stored file", () => {
  const { a, b } = team(1);
  const anchor = {
    blob: getInstance(a, ID).content.gold_patch_blob,
    line: 2,
    file: { path: "src/tools.js", side: "new" },
  };
  addComment(a, { id: ID, body: "Why here?", anchor });
  expect(listComments(b, ID).comments).toMatchObject([{ author: A, body: "Why here?", anchor }]);
  expect(() => addComment(a, { id: ID, body: "Lost", anchor: { ...anchor, blob: "0".repeat(64) } })).toThrow("no blob");
});

test("neither verifying again nor an edit shows the comments of a blind review", () => {
  const { a, b } = team(2);
  addComment(a, { id: ID, body: "I shall reject this" });
  reject(a);
  const { state, candidate_id, content, workspace_blob } = verifyAgain(b, ID);
  expect([state, listComments(b, ID)]).toEqual(["queued", { comments: [], hidden: 1 }]);
  recordVersion(b, candidate_id, { ...content, title: "A clearer title" }, workspace_blob);
  expect(listComments(b, ID)).toEqual({ comments: [], hidden: 1 });
  reject(b);
  expect(listComments(b, ID)).toMatchObject({ comments: [{ author: A }], hidden: 0 });
});

test.each([{ disabled: true }, { role: "submitter" }])("no place is kept for a curator who becomes %o", (change) => {
  const { a, b, admin } = team(1);
  assignReviews(admin, { reviewers: [A] });
  takeLease(a, ID);
  changeAccount(admin, { email: A, role: "admin" });
  expect(getTeam(b).turns).toMatchObject({ pending: 0, taken: 10 });
  changeAccount(admin, { email: A, ...change });
  expect(getTeam(b).turns).toMatchObject({ pending: 10, taken: 0 });
});

test("a component that is corrected after a release is something new to release", () => {
  const { context } = team(1).installation.open();
  approve(context);
  publishRelease(context, { name: "v1" });
  expect(getDraft(context).same_as).toBe("v1");
  approve(context, { rubric: { component: "memory" } });
  expect(getDraft(context).same_as).toBeNull();
  publishRelease(context, { name: "v2" });
  expect(getDraft(context).same_as).toBe("v2");
});

test("the command warns of a reviewer who has no account, and names a bug's other id", async () => {
  const { installation } = team(2);
  const approveAs = async (name: string) => (await installation.run("review", ID, "approve", "--as", name)).stderr;
  expect(await approveAs(A.toUpperCase())).toBe("");
  expect(await approveAs("curator-a@exmaple.test")).toContain("no account has the email curator-a@exmaple.test");

  const { candidate_id } = versionOf(installation.open().context, ID);
  expect((await installation.run("review", candidate_id, "approve")).json.error).toContain(`instance is ${ID}.`);
  expect((await installation.run("rounds", ID)).json).toEqual((await installation.run("rounds", candidate_id)).json);
});
