import { and, eq, ne } from "drizzle-orm";
import { z } from "zod";
import { hardenings, jobs, knownPatches } from "../../../db/schema";
import { CouldNotRun } from "../../engine/base";
import { problemStatement, runKey } from "../../engine/task";
import {
  type Context,
  defineStage,
  enqueue,
  isOpenJob,
  loadPrompt,
  newestJobs,
  PRIORITY,
  type Stage,
} from "../../platform";
import { findVersion, targetOf, type Version, versionOf } from "../../reproduce";
import { markEdited } from "../../reproduce/rules";
import { commitModelEdit } from "../editing/save";
import { leavingOut } from "../fairness/actions";
import { assessFairness } from "../fairness/assess";
import { isKnownPatch, knownPatchesOf, recordProbe } from "../fairness/evidence";
import { harden } from "../hardening/harden";
import { solve } from "../hardening/solve";
import { BRIEFS, type Brief, briefSchema, labelOfBrief } from "../rules";
import { fairnessLink, probeInput } from "./probe";

/** A curator may reword a version while the model works on it. */
function withNewestWords(context: Context, hash: string): Version {
  const version = findVersion(context, hash);
  const current = versionOf(context, version.instance_id);
  return runKey(current.content) === runKey(version.content) ? current : version;
}

/** One solver. It is given the statement and the workspace, and nothing of the fix or its tests. */
export const solveStage: Stage<"solve", { version: string; brief: Brief }> = defineStage({
  kind: "solve",
  label: "Solve",
  needs: ["sandbox", "model"],
  needsContainer: () => true,
  priority: PRIORITY.agents,
  subject: z.object({ version: z.string(), brief: briefSchema }),
  link: fairnessLink,
  prepare(context, { subject: { version: hash, brief } }) {
    const version = findVersion(context, hash);
    const { packageRoot, repair } = context.config;
    return {
      target: targetOf(context, version, "uploaded"),
      prompt: loadPrompt(labelOfBrief(brief) === "right" ? "right-solver" : "wrong-solver", packageRoot),
      data: { statement: problemStatement(version.content), brief: BRIEFS[brief].asks },
      budget: repair,
    };
  },
  run: solve,
  commit(context, job, { patch_blob, note }) {
    const { version, brief } = job.subject;
    const { instance_id, base_commit } = findVersion(context, version).content;
    if (patch_blob) {
      const patch = { instance_id, base_commit, patch_blob, label: labelOfBrief(brief), brief, note, job_id: job.id };
      context.db.insert(knownPatches).values(patch).onConflictDoNothing().run();
    }
    const isAnother = and(eq(jobs.batch, job.batch), eq(jobs.kind, "solve"), ne(jobs.id, job.id), isOpenJob);
    if (newestJobs(context, isAnother, 1).length === 0) enqueue(context, { ...job, kind: "harden", subject: version });
  },
});

export const hardenStage: Stage<"harden", string> = defineStage({
  kind: "harden",
  label: "Harden",
  needs: ["sandbox", "model"],
  needsContainer: () => true,
  priority: PRIORITY.agents,
  subject: z.string(),
  link: fairnessLink,
  prepare(context, job) {
    const probing = probeInput(context, job.subject);
    const { packageRoot, repair } = context.config;
    const known = knownPatchesOf(context, probing.target.content);
    if (known.length === 0)
      throw new CouldNotRun(
        "bad_reply",
        "No solver wrote a patch, so the tests have not been tried. Each solver's log says why.",
      );
    return {
      probing,
      known: known.map(({ patch_blob, label, note }) => ({ patch_blob, label, note })),
      prompts: { tests: loadPrompt("test-hardener", packageRoot), faults: loadPrompt("fault-finder", packageRoot) },
      budget: repair,
    };
  },
  run: harden,
  commit(context, job, { probe, hardening, isHardened, content: tested, left_out, relabelled }) {
    const { db } = context;
    const { content, instance_id } = findVersion(context, job.subject);
    recordProbe(context, content, job.id, probe);
    db.insert(hardenings)
      .values({ instance_id, job_id: job.id, hardening: { ...hardening, version: job.subject } })
      .run();
    for (const { patch_blob, ...change } of relabelled) {
      // What curators have judged, a model does not overrule.
      const isSolvers = and(isKnownPatch(instance_id, patch_blob), ne(knownPatches.brief, "submitted"));
      db.update(knownPatches).set(change).where(isSolvers).run();
    }
    assessFairness(context, instance_id);
    const hasNewTests = tested.test_patch_blob !== content.test_patch_blob;
    if (hardening.stopped && !hasNewTests) return new CouldNotRun("bad_reply", hardening.stopped);
    const base = withNewestWords(context, job.subject);
    const { test_patch_blob, test_files, test_patch_paths } = tested;
    const withTests = hasNewTests
      ? markEdited({ ...base.content, test_patch_blob, test_files, test_patch_paths }, "test")
      : base.content;
    const hardened = leavingOut({ ...withTests, hardened: isHardened }, left_out);
    const diffs = hardening.test_blob && hasNewTests ? { test: context.blobs.readText(hardening.test_blob) } : {};
    return commitModelEdit(context, base.hash, { content: hardened, parts: ["test"] }, { kind: "harden", diffs });
  },
});
