import { and, eq, inArray, sql } from "drizzle-orm";
import { jobs, modelCalls } from "../../../db/schema";
import { storedReport } from "../../engine";
import { pick, Refusal } from "../../engine/base";
import { failureOf, neededText, requiredIds, type VersionContent, weakIn } from "../../engine/task";
import { authorise, BATCH, type Context, newestJobs, viewJob } from "../../platform";
import { isOpen } from "../../platform/rules";
import { requiredTests, type Verification } from "../../reproduce";
import { findEvidence } from "../instances/read";
import { skeletonOf } from "../rules";
import type { FairnessView, ProbeView } from "../views/fairness";
import { verifiedVersion } from "./actions";
import { faultsOfStatement } from "./assess";
import { figuresFor, findProbe, findReading, findUnfair, knownPatchesOf, newestHardening } from "./evidence";

const MOST_JOBS = 40;

/** How each test that shows the bug fails without the fix. */
export function failuresBefore(
  context: Context,
  content: VersionContent,
  { finding, runs }: Verification,
): { test: string; message: string }[] {
  const [run] = runs.before;
  if (!run) return [];
  const report = storedReport(content, run, context);
  return requiredTests(finding).failToPass.map((test) => {
    const failure = failureOf(report, test, "") ?? report.loadFailures.values().next().value;
    return { test, message: failure?.message ?? "" };
  });
}

/** The newest job on each subject, where it is under way or could not run. */
function unfinishedJobs(context: Context, batches: readonly string[], version: string): FairnessView["jobs"] {
  const ofVersion = sql`instr(${jobs.subject}, ${version})`;
  const all = newestJobs(context, and(inArray(jobs.batch, [...batches]), ofVersion), MOST_JOBS).reverse();
  const newest = new Map(all.map((job) => [`${job.kind} ${job.subject}`, job]));
  return [...newest.values()]
    .filter(({ state }) => isOpen(state) || state === "failed")
    .map((job) => viewJob(context, job));
}

function spentIn({ db }: Context, batches: readonly string[]): FairnessView["spent"] {
  const totals = {
    calls: sql<number>`count(*)`,
    tokens: sql<number>`total(${modelCalls.counted_tokens})`,
    cost_usd: sql<number | null>`sum(${modelCalls.cost_usd})`,
  };
  const own = db.select(totals).from(jobs).innerJoin(modelCalls, eq(modelCalls.job_id, jobs.id));
  return own.where(inArray(jobs.batch, [...batches])).get() ?? { calls: 0, tokens: 0, cost_usd: null };
}

export function getFairness(context: Context, id: string, verificationId?: number): FairnessView {
  authorise(context, "curator");
  const [{ content, hash }, verification] = findEvidence(context, id, verificationId);
  const verified = verification?.state === "verified" ? verification : null;
  const stored = verified && findProbe(context, content);
  const required = verified ? requiredTests(verified.finding) : { failToPass: [], passToPass: [] };
  const hardening = newestHardening(context, id);
  const batches = [BATCH.fairness(id), BATCH.hardening(id)];
  return {
    version: hash,
    FAIL_TO_PASS: [...required.failToPass],
    required: requiredIds(required),
    probe: stored ? { ...stored.probe, job_id: stored.job_id } : null,
    figures: stored ? figuresFor(context, { content, verification: verified }, stored.probe) : null,
    ...(stored ? findUnfair(context, { content, verification: verified }, stored.probe) : { unfair: [], blamed: [] }),
    known: knownPatchesOf(context, content).map((each) => pick(each, "patch_blob", "label", "brief", "note", "job_id")),
    hardening: hardening ? { ...hardening.hardening, job_id: hardening.job_id } : null,
    statement_faults: faultsOfStatement(content, context.blobs.readText(content.gold_patch_blob)),
    reading: findReading(context, content),
    skeleton: skeletonOf((verified && failuresBefore(context, content, verified)[0]?.message) ?? ""),
    has_model: context.config.connections.hasModel(),
    jobs: unfinishedJobs(context, batches, hash),
    spent: spentIn(context, batches),
  };
}

/** The findings alone, with each weak variant's whole patch. */
export function getProbe(context: Context, id: string): ProbeView {
  const version = verifiedVersion(context, id);
  const { content, verification } = version;
  const probe = findProbe(context, content)?.probe;
  const figures = figuresFor(context, version, probe);
  if (!probe || !figures) throw new Refusal("not_found", `${id} has not been probed yet.`);
  const required = requiredTests(verification.finding);
  const { unfair, blamed } = findUnfair(context, version, probe);
  return {
    instance_id: id,
    version: version.hash,
    FAIL_TO_PASS: [...required.failToPass],
    weak: weakIn(probe, required).map(({ path, lines, change, patch_blob, suite }) => ({
      path: path ?? "",
      line: lines[0] ?? 1,
      change,
      patch: context.blobs.readText(patch_blob),
      ran_suite: suite !== undefined || verification.suite?.parts.length === 0,
    })),
    strict: [
      ...unfair.flatMap(({ need, tests }) => tests.map((test) => ({ test, needs: neededText(need), kind: need.kind }))),
      ...blamed.map((test) => ({ test, needs: "what a right fix does not do", kind: "behaviour" as const })),
    ],
    figures,
  };
}
