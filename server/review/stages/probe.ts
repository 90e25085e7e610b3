import { z } from "zod";
import { type ProbeInput, probe } from "../../engine";
import { CouldNotRun } from "../../engine/base";
import { type Context, candidateOfBatch, defineStage, type Link, PRIORITY, type Stage } from "../../platform";
import {
  findVersion,
  newestVerification,
  requiredTests,
  targetOf,
  type Verification,
  type Version,
} from "../../reproduce";
import { assessFairness } from "../fairness/assess";
import { findProbe, knownPatchesOf, recordProbe } from "../fairness/evidence";
import { BRIEFS } from "../rules";

/** These jobs are in a batch that is named for their instance. */
export const fairnessLink = ({ batch }: { batch: string }): Link => ({
  noun: "instance",
  url: `/review/${candidateOfBatch(batch)}?tab=fairness`,
});

export function stillVerified(context: Context, hash: string): Version & { verification: Verification } {
  const version = findVersion(context, hash);
  const verification = newestVerification(context, hash);
  if (verification?.state === "verified") return { ...version, verification };
  throw new CouldNotRun("refused", `${version.instance_id} is no longer verified.`);
}

export function probeInput(context: Context, hash: string): ProbeInput {
  const version = stillVerified(context, hash);
  const { content, verification } = version;
  const known = knownPatchesOf(context, content).map(({ patch_blob, brief }) => ({
    patch_blob,
    change: brief === "submitted" ? "A submission that curators marked incorrect" : BRIEFS[brief].label,
  }));
  return {
    // A variant is the gold patch, changed by rule. A known patch is a model's or a stranger's.
    target: targetOf(context, version, known.length > 0 ? "uploaded" : "own"),
    required: requiredTests(verification.finding),
    suite: verification.suite?.parts ?? [],
    known,
    earlier: findProbe(context, content)?.probe ?? null,
    seconds: context.config.probe.seconds,
  };
}

export const probeStage: Stage<"probe", string> = defineStage({
  kind: "probe",
  label: "Probe",
  needs: ["sandbox"],
  priority: PRIORITY.probing,
  subject: z.string(),
  link: fairnessLink,
  prepare: (context, job) => probeInput(context, job.subject),
  run: probe,
  commit(context, job, found) {
    const { content, instance_id } = findVersion(context, job.subject);
    recordProbe(context, content, job.id, found);
    assessFairness(context, instance_id);
  },
});
