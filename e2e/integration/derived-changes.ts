import { eq } from "drizzle-orm";
import type { Random } from "../../bench/random";
import { candidates, jobs, predictions, submissions } from "../../db/schema";
import { setAuditPercent } from "../../server/collect/judge/quality";
import { queueJudging } from "../../server/collect/judge/queue";
import { recordLead } from "../../server/collect/reports/record-lead";
import { findReportRow } from "../../server/collect/reports/store";
import { leadByNumber } from "../../server/collect/rules/lead";
import { triageDecisionSchema } from "../../server/collect/rules/triage";
import { judgeStage } from "../../server/collect/stages/judge";
import { decide } from "../../server/collect/triage/decide";
import { sha256 } from "../../server/engine/base/hash";
import { componentSchema } from "../../server/engine/task/bug-request";
import { fileSheetIfComplete, HAS_NO_OUTCOME } from "../../server/grade/boards/score-sheets";
import { changeEntry } from "../../server/grade/entries/entry";
import { measureStage } from "../../server/grade/stages/measure";
import { recordEvaluation } from "../../server/grade/submissions/record";
import { submitPredictions } from "../../server/grade/submissions/submit";
import { atomically, type Context } from "../../server/platform/context";
import { jobStateSchema, OPEN_STATES } from "../../server/platform/rules/states";
import { writeErratum } from "../../server/release/errata/errata";
import { listMembers, listReleaseNames } from "../../server/release/releases/read";
import { dismissCandidate } from "../../server/reproduce/candidates/add";
import { findVersion, type Verification } from "../../server/reproduce/versions/evidence";
import { recordVerification, recordVersion } from "../../server/reproduce/versions/record";
import { listInstances, verifyAgain } from "../../server/review/instances/read";
import { reviewInstance, undoReview } from "../../server/review/reviews/decide";
import { assignReviews, saveDraft, skipInstance, takeLease } from "../../server/review/reviews/places";
import { changePolicy } from "../../server/review/reviews/queue";
import { EMPTY_RUBRIC } from "../../server/review/rules/rubric";
import { publishRelease } from "../support/publish";

export const WORDS = ["stream", "memory", "retry", "schema", "abort", "cursor", "handoff"];
const PROMPT = "issue-judge/v1";
export const JUDGES = ["one", "another"].map((model) => ({ prompt: PROMPT, model }));

/** Each kind of change that lists and counts depend on, made through the services. Some will be refused. */
export function randomChanges(random: Random, operator: Context, curators: readonly Context[], original: Verification) {
  const { db, blobs } = operator;
  const curator = () => random.pick(curators);
  const words = (length: number) => Array.from({ length }, () => random.pick(WORDS)).join(" ");
  const candidate = () => random.pick(db.select().from(candidates).all()).id;
  const instance = () => random.pick(listInstances(operator));
  const id = () => instance().instance_id;
  const either = () => random.below(2) === 0;
  const source = findVersion(operator, original.version);
  const { job_id, build, runs } = original;

  function addVersion(instance_id: string) {
    // Few enough fixes that some instances share one.
    const pull = random.below(15) + 100;
    const content = {
      ...{ ...source.content, instance_id, pull, repo: `lab/repo-${pull % 3}`, title: words(3), statement: words(12) },
      source: { kind: "git" as const, url: "https://example.test/lab.git", fix_commit: sha256(`${pull}`).slice(0, 40) },
      gold_patch_blob: blobs.put(`${blobs.readText(source.content.gold_patch_blob)}${pull}\n`),
    };
    return recordVersion(operator, source.candidate_id, content, source.workspace_blob);
  }
  const verify = (version: string, finding = original.finding) =>
    recordVerification(operator, { version, job_id, build, runs, finding });
  const review = (decision: string, adjudicate = false) => {
    const rubric = { component: either() ? null : random.pick(componentSchema.options) };
    reviewInstance(curator(), { id: id(), decision, note: "Why", rubric, adjudicate });
  };

  return {
    discover() {
      const repo = { name: `Lab/Repo-${random.below(3)}`, url: "https://example.test", clone_url: "" };
      const lead = leadByNumber(repo, random.below(12) + 1);
      const issues = lead.issues.map((issue) => ({ ...issue, title: words(2), body: words(2) }));
      const paths = random.pick([["src/a.js"], ["src/a.js", "test/a.test.js"], ["README.md"]]);
      const unknown = { title: null, url: null, commit: null, base_commit: null, merge_method: null, fixed_at: null };
      const fix = either() ? null : { ...unknown, pull: random.below(4) + 50, paths, notes: [], patch: null };
      const origin = either() ? "imported" : "discovered";
      atomically(operator, () => recordLead(operator, { ...lead, issues, fix }, { origin }));
    },
    judge() {
      const { candidate_id, report_blob } = findReportRow(operator, candidate());
      const votes = [1, 2].map((call_id) => ({
        ...{ call_id, rationale: words(1), quotations: [], component: random.pick(componentSchema.options) },
        verdict: random.pick(["harness_bug", "not_harness_bug", "not_harness_bug"] as const),
        confidence: random.pick(["high", "medium"] as const),
      }));
      const { model } = random.pick(JUDGES);
      judgeStage.commit(operator, { subject: candidate_id }, { report_blob, prompt_version: PROMPT, model, votes });
    },
    queueJudge: () => queueJudging(operator, [candidate()]),
    triage: () => decide(curator(), { ids: [candidate()], decision: random.pick(triageDecisionSchema.options) }),
    dismiss: () => dismissCandidate(curator(), candidate()),
    audit: () => setAuditPercent(operator, random.below(101)),
    moveJobs() {
      for (const job of db.select().from(jobs).all()) {
        if (!OPEN_STATES.some((state) => state === job.state) || job.kind === "evaluate" || either()) continue;
        db.update(jobs)
          .set({ state: random.pick(jobStateSchema.options), error: words(1) })
          .where(eq(jobs.id, job.id))
          .run();
      }
    },
    addInstance: () => verify(addVersion(`lab__repo-${random.below(14)}`)),
    edit: () => addVersion(id()),
    verifyAgain: () => verifyAgain(curator(), id()),
    verify: () => verify(instance().version, { ...original.finding, state: either() ? "verified" : "not_reproduced" }),
    approve: () => review("approve"),
    approveAll() {
      const approve = (instance_id: string, by: Context) =>
        reviewInstance(by, { id: instance_id, decision: "approve" });
      const waiting = listInstances(operator).filter(({ state }) => state === "verified");
      for (const { instance_id } of waiting) for (const by of curators) approve(instance_id, by);
    },
    reject: () => review("reject"),
    adjudicate: () => review("approve", true),
    undo: () => undoReview(curator(), { id: id() }),
    skip: () => skipInstance(curator(), { id: id(), skipped: true }),
    draft: () => saveDraft(curator(), { id: id(), rubric: EMPTY_RUBRIC, note: "So far" }),
    lease: () => takeLease(curator(), id()),
    assign: () => assignReviews(operator, { reviewers: [curator().actor] }),
    policy: () => changePolicy(operator, { reviews_needed: 1 + random.below(2) }),
    publish() {
      const name = `v${listReleaseNames(operator).length + 1}`;
      publishRelease(operator, { name, sealed: either(), partly: true, unseal: true });
    },
    erratum: () => writeErratum(curator(), { instance_id: id(), reason: "Too strict" }),
    measure: () => measureStage.commit(operator, { subject: instance().version }, { repo_lines: 900, patch_lines: 20 }),
    submit() {
      const [release = "none"] = listReleaseNames(operator);
      const model_patch = blobs.readText(source.content.gold_patch_blob);
      const lines = listMembers(operator, release).map(({ instance_id }) =>
        JSON.stringify({ instance_id, model_patch }),
      );
      const file = { name: "predictions.jsonl", bytes: Buffer.from(lines.join("\n")) };
      submitPredictions(operator, { release, name: `system-${random.below(3)}` }, file);
    },
    grade() {
      for (const { id: prediction } of db.select().from(predictions).where(HAS_NO_OUTCOME).all()) {
        const grade = { outcome: either() ? "resolved" : "tests_failed", reason: "", tests: [] };
        recordEvaluation(operator, prediction, { grade, set_aside: [] });
      }
      db.update(jobs).set({ state: "done" }).where(eq(jobs.kind, "evaluate")).run();
      for (const submission of db.select().from(submissions).all()) fileSheetIfComplete(operator, submission.id);
    },
    hide: () => changeEntry(operator, { name: `system-${random.below(3)}`, private: either() }),
    withdraw: () => changeEntry(operator, { name: `system-${random.below(3)}`, withdrawn: either() }),
  };
}
