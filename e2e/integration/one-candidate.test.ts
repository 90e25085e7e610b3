import { describe, expect, test } from "vitest";
import { recordLead } from "../../server/collect/reports/record-lead";
import { decide, undo } from "../../server/collect/triage/decide";
import { atomically } from "../../server/platform/context";
import { countActiveJobs } from "../../server/platform/jobs/read";
import { work } from "../../server/platform/workers/worker";
import { addBug, reproduceCandidate } from "../../server/reproduce/candidates/add";
import { getCandidate, getReproduction, listCandidates } from "../../server/reproduce/candidates/read";
import { retryCandidate } from "../../server/reproduce/rounds/attempts";
import { getPipeline } from "../../server/reproduce/rounds/pipeline";
import { saveEdit } from "../../server/review/editing/save";
import { getInstance } from "../../server/review/instances/read";
import { reviewInstance } from "../../server/review/reviews/decide";
import { BUG_TEST, type BugRepository, git, toolsTest } from "../support/repositories";
import { fixWithoutTests } from "../support/revisions";
import { Installation } from "./installation";

function curating(bug: BugRepository) {
  const app = new Installation();
  const { context, ports } = app.open();
  const isFinished = () => countActiveJobs(context) === 0;
  const finish = () => work(context, ports, { id: "test", signal: new AbortController().signal, isFinished });
  const queue = (more: object = {}, fix = bug.fix) =>
    addBug(context, { source: { kind: "git", repo: bug.path, fix }, issue: bug.issue, narrow: false, ...more }).id;
  return {
    app,
    context,
    ports,
    finish,
    queue,
    async add(more: object = {}, fix = bug.fix) {
      const id = queue(more, fix);
      await finish();
      return getReproduction(context, id);
    },
    counts: () => ({ listed: listCandidates(context).length, ...getPipeline(context).overall }),
  };
}

describe("a fix that is given other inputs", () => {
  const bug = fixWithoutTests("again");
  const { app, context, ports, finish, queue, add, counts } = curating(bug);
  const given = { test: { name: "tools.test.js", content: toolsTest(BUG_TEST) } };
  const id = "local__again-7";
  const instance = () => getInstance(context, id);
  let approved: string;

  test("stays one candidate, whether it had failed or was still waiting", async () => {
    const first = await add();
    expect(first.state).toBe("error");
    queue({ component: "memory" });
    const last = await add(given, bug.fix.slice(0, 8));
    expect(last).toMatchObject({ state: "verified", candidate_id: first.candidate_id, instance_id: id });
    expect(counts()).toMatchObject({ listed: 1, reached: 1, passed: 1 });
  });

  test("keeps a curator's edit and its approval, and asks", async () => {
    await saveEdit(context, ports, { id, base: instance().version, texts: { title: "Edited" } });
    await finish();
    approved = reviewInstance(context, { id, decision: "approve" }).version;

    expect(() => queue({ ...given, failure: bug.failure })).toThrow(`A curator edited the statement of ${id}`);
    const refused = await app.reproduce(bug, "--failure", bug.failure);
    expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining("--replace")]);
    expect(instance()).toMatchObject({ version: approved, state: "approved", title: "Edited" });
    expect(counts()).toMatchObject({ listed: 1, reached: 1, passed: 1 });
  });

  test("asks too where only fetching shows that it is the same fix", async () => {
    git(bug.path, "tag", "fixed", bug.fix);
    const refused = await add({ ...given, issue: `${bug.issue}\nMore.` }, "fixed");
    expect(refused).toMatchObject({ cause: "bad_input", reason: expect.stringContaining("--replace") });
    expect(instance()).toMatchObject({ version: approved, state: "approved" });
    expect(counts()).toMatchObject({ listed: 1, reached: 1, passed: 1 });
  });

  test("replaces the edit when asked to, and the approved version can be restored", async () => {
    const { candidate_id } = instance();
    const replaced = await add({ ...given, issue: `${bug.issue}\nMore.`, replace: true }, "fixed");
    expect(replaced).toMatchObject({ state: "verified", candidate_id });
    expect(instance().content).toMatchObject({ statement: expect.stringMatching(/More\.$/) });
    expect(instance().content.edited).toBeUndefined();
    expect(counts()).toMatchObject({ listed: 1, reached: 1, passed: 1 });

    retryCandidate(context, { id: candidate_id, stage: "verify", version: approved });
    await finish();
    expect(instance()).toMatchObject({ version: approved, state: "approved" });
  });
});

describe("a discovered fix", () => {
  const bug = fixWithoutTests("found");
  const { context, finish, queue, counts } = curating(bug);
  const fix = { pull: 7, title: null, url: null, commit: bug.fix, base_commit: null, merge_method: null };
  const lead = {
    repo: "local/found",
    clone_url: bug.path,
    licence: null,
    issues: [{ number: 6, url: null, title: "A bug", body: "It fails.", labels: [], closed_at: null }],
    fix: { ...fix, fixed_at: null, paths: ["src/tools.js"], notes: [], patch: bug.rightPatch },
    linked_pulls: [],
    test: null,
  };
  const arrival = { origin: "discovered" as const, traced: { why_no_fix: null } };
  const { id } = atomically(context, () => recordLead(context, lead, arrival));

  test("is not in the yield if keeping it is undone before it has run", () => {
    undo(context, decide(context, { ids: [id], decision: "keep" }).action_id);
    expect(counts()).toMatchObject({ reached: 0 });
  });

  test("stays in the yield when it is dropped after it failed, even during a retry", async () => {
    decide(context, { ids: [id], decision: "keep" });
    await finish();
    const failed = getPipeline(context);
    expect(failed.overall).toMatchObject({ reached: 1, passed: 0, causes: [{ cause: "no_test" }] });
    reproduceCandidate(context, id);
    decide(context, { ids: [id], decision: "drop" });
    expect(getCandidate(context, id).state).toBe("dropped");
    expect(getPipeline(context)).toEqual(failed);
  });

  test("takes the inputs that a curator gives it", () => {
    expect(queue({ failure: bug.failure })).toBe(id);
    expect(counts()).toMatchObject({ listed: 1 });
  });
});
