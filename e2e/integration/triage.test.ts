import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { getQuality, setAuditPercent } from "../../server/collect/judge/quality";
import { triageFilterSchema } from "../../server/collect/rules/triage";
import { decide, undo } from "../../server/collect/triage/decide";
import { getTriage, listTriage } from "../../server/collect/triage/read";
import { getOverview } from "../../server/main/system/overview";
import { listActiveJobs } from "../../server/platform/jobs/read";
import { getCandidate, getCandidateRequest } from "../../server/reproduce/candidates/read";
import { type IssueOptions, issueFolder, numbered, patchTo } from "../support/issues";
import { startModel } from "../support/model";
import { Installation } from "./installation";

const id = (number: number) => `acme__agent-${1000 + number}`;

async function judged(issues: IssueOptions[]) {
  const model = await startModel();
  onTestFinished(model.close);
  const app = new Installation(model.env);
  await app.run("import", issueFolder(...issues));
  await app.run("judge");
  const { context } = app.open();
  setAuditPercent(context, 0);
  const listed = (filter = {}) => listTriage(context, triageFilterSchema.parse(filter)).items.map((item) => item.id);
  return { app, model, context, listed };
}

test("the queue is ranked, searched and filtered", async () => {
  const { context, listed } = await judged([
    { number: 1, patch: patchTo("src/latest.py") + patchTo("tests/test_latest.py"), body: "The café's memory is lost" },
    { number: 2, patch: patchTo("src/latest.py", "flush_buffer()") },
    { number: 3, patch: patchTo("README.md") },
    { number: 4, title: "Add a dark theme" },
  ]);
  expect(listed()).toEqual([id(1), id(2), id(3)]);
  expect(listed({ offset: 1, limit: 1 })).toEqual([id(2)]);
  expect(listed({ show: "all", verdict: "not_harness_bug" })).toEqual([id(4)]);
  expect(listed({ changes: "no_source" })).toEqual([id(3)]);
  expect(listed({ changes: "source_only" })).toEqual([id(2)]);
  expect([
    listed({ repo: "ACME/agent" }).length,
    listed({ repo: "acme/other" }),
    listed({ origin: "starter" }),
  ]).toEqual([3, [], []]);
  expect(listed({ q: "CAFE memo" })).toEqual([id(1)]);
  expect([listed({ q: '"is lost"' }), listed({ q: '"lost is"' })]).toEqual([[id(1)], []]);
  expect(listed({ q: "flush_buffer(" })).toEqual([id(2)]);
  expect(listed({ q: "asks something", show: "all" })).toEqual([id(4)]);

  const typed = fc.array(
    fc.oneof(fc.constantFrom('"', "*", "NEAR(", " OR ", "-", "issue:", "^", "\0", "'"), fc.string()),
  );
  fc.assert(
    fc.property(typed, (parts) => void expect(listed()).toEqual(expect.arrayContaining(listed({ q: parts.join("") })))),
    { seed: 3, numRuns: 200 },
  );
  expect(getOverview(context)).toMatchObject({ awaiting_triage: 3, candidates: [] });
});

test("keeping starts reproduction, and each undo takes one step back", async () => {
  const { context, listed } = await judged(numbered(3));
  const states = () => [1, 2, 3].map((number) => getCandidate(context, id(number)).state);
  const relabel = decide(context, { ids: [id(1)], component: "memory" });
  const keep = decide(context, { ids: [id(1), id(2)], decision: "keep" });
  decide(context, { ids: [id(3)], decision: "drop" });
  expect(states()).toEqual(["queued", "queued", "dropped"]);
  expect(listActiveJobs(context)).toMatchObject([{ kind: "assemble" }, { kind: "assemble" }]);
  expect([listed(), listed({ show: "kept", component: "memory" })]).toEqual([[], [id(1)]]);
  expect([1, 2].map((number) => getCandidateRequest(context, id(number)).component)).toEqual(["memory", "tools"]);

  expect(() => undo(context, relabel.action_id)).toThrow("decided again since");
  undo(context, keep.action_id);
  expect(states()).toEqual(["new", "new", "dropped"]);
  expect(listActiveJobs(context)).toEqual([]);
  expect(() => undo(context, keep.action_id)).toThrow("decided again since");
  undo(context, relabel.action_id);
  expect(getTriage(context, id(1))).toMatchObject({ component: "tools", decision: null, decisions: { length: 4 } });

  expect(() => decide(context, { ids: [id(1), "nobody"], decision: "keep" })).toThrow("no candidate");
  expect(states()).toEqual(["new", "new", "dropped"]);
});

test("quality is by prompt and model, and recall counts only the random sample", async () => {
  const rejected = [5, 6, 7, 8].map((number) => ({ number, title: `Add theme ${number}` }));
  const { app, model, context, listed } = await judged([...numbered(4), ...rejected]);
  decide(context, { ids: [id(1), id(2), id(5)], decision: "keep" });
  decide(context, { ids: [id(3), id(6)], decision: "drop" });
  decide(context, { ids: [id(4)], decision: "unusable" });
  // The curator chose those rejections, so they say nothing of recall.
  expect(getQuality(context).judges).toMatchObject([
    {
      accepted: 4,
      accepted_kept: 2,
      accepted_dropped: 1,
      rejected: 4,
      audited: 0,
      precision: { value: 2 / 3 },
      recall: null,
    },
  ]);
  expect(listed()).toEqual([]);

  const [judge] = setAuditPercent(context, 100).judges;
  expect(listed()).toEqual([id(8), id(7)]);
  expect(judge).toMatchObject({ audited: 4, audited_kept: 1, audited_dropped: 1, audit_open: 2 });
  expect(judge?.recall?.value).toBeCloseTo((4 * (2 / 3)) / (4 * (2 / 3) + 4 * (1 / 2)));

  await app.with({ ...model.env, BUGSMITH_LLM_MODEL: "other" }).run("judge", id(1));
  await app.run("judge", id(2));
  expect(getQuality(context).judges).toMatchObject([
    { model: "stand-in-0613", accepted: 4 },
    { model: "other-0613", accepted: 1, precision: { value: 1 } },
  ]);
  expect(listed({ show: "kept", verdict: "harness_bug", prompt: "issue-judge/v1", model: "other-0613" })).toEqual([
    id(1),
  ]);
});
