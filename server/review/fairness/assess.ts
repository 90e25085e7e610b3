import { readiness } from "../../../db/schema";
import { type Probe, patchedFiles, type VersionContent, weakIn } from "../../engine/task";
import { BATCH, type Context, enqueue, newestJobOn } from "../../platform";
import { isOpen } from "../../platform/rules";
import {
  lacksStatement,
  mayAskModel,
  newestVerification,
  requiredTests,
  type Verification,
  type Version,
  versionOf,
} from "../../reproduce";
import { isBare, lacksOf, leakCheck, passagesOnTheCure, withoutInterface } from "../rules";
import { findOverlaps, linksToFix } from "../rules/checklist/leak";
import { figuresFor, findProbe, findReading, type KnownPatch, knownPatchesOf, unfairObjection } from "./evidence";

/** By the rules that need no more than the gold patch. */
export function faultsOfStatement(content: VersionContent, goldPatch: string): string[] {
  const statement = `${content.title}\n\n${withoutInterface(content.statement)}`;
  const links = linksToFix(statement, { pull: content.pull, commit: content.source.fix_commit });
  const leak = leakCheck({ ...findOverlaps(statement, patchedFiles(goldPatch)), links });
  return [
    ...(leak.state === "failed" ? [`${leak.text}.`] : []),
    ...(isBare(content.statement) ? ["It says too little beyond its title."] : []),
    ...passagesOnTheCure(content.statement).map((passage) => `This tells of the cause or the cure: ${passage}`),
  ];
}

function stateOfStatement(context: Context, version: Version): Parameters<typeof lacksOf>[1] {
  const { content } = version;
  if (lacksStatement(context, version)) return "missing";
  const { gives_away = [], untold = [] } = findReading(context, content) ?? {};
  const faults = faultsOfStatement(content, context.blobs.readText(content.gold_patch_blob));
  return faults.length + gives_away.length + untold.length > 0 ? "poor" : "sound";
}

function untriedPatches(context: Context, content: VersionContent, probe: Probe | undefined): KnownPatch[] {
  const ran = new Set(probe?.variants.flatMap(({ kind, patch_blob }) => (kind === "known" ? patch_blob : [])));
  return knownPatchesOf(context, content).filter(({ patch_blob }) => !ran.has(patch_blob));
}

/** Whether it has been probed with all that is known now. One that ran out of time goes on only when asked. */
export function isUpToDate(
  context: Context,
  { content }: Version,
  { finding, suite }: Verification,
  probe: Probe,
): boolean {
  const lacksSuite =
    probe.complete && suite?.parts.length && weakIn(probe, requiredTests(finding)).some((each) => !each.suite);
  return !lacksSuite && untriedPatches(context, content, probe).length === 0;
}

export const placingFor = ({ instance_id, title }: VersionContent): { batch: string; title: string } => ({
  batch: BATCH.fairness(instance_id),
  title,
});

/** Notes what the instance still needs, and queues what finds that out. Call it whenever its evidence has changed. */
export function assessFairness(context: Context, instanceId: string): void {
  const version = versionOf(context, instanceId);
  const { content, hash } = version;
  const verification = newestVerification(context, hash);
  if (verification?.state !== "verified") return;
  const probe = findProbe(context, content)?.probe;
  const statement = stateOfStatement(context, version);
  const hasWrongSubmission = untriedPatches(context, content, probe).some(({ brief }) => brief === "submitted");
  const lacks = lacksOf(figuresFor(context, { content, verification }, probe), statement, {
    hasWrongSubmission,
    isObjectedTo: unfairObjection(context, { content, verification }) !== null,
  });
  const row = { instance_id: instanceId, fingerprint: verification.fingerprint, lacks };
  context.db.insert(readiness).values(row).onConflictDoUpdate({ target: readiness.instance_id, set: row }).run();

  if (!context.config.probe.isAutomatic) return;
  // No command waits for these, so any worker may take them.
  const anyones = { ...context, reserveFor: null };
  const job = { ...placingFor(content), subject: hash };
  const suiteJob = verification.suite ? null : newestJobOn(context, "suite", verification.id);
  const isDue = !probe || !isUpToDate(context, version, verification, probe);
  if (isDue && !(suiteJob && isOpen(suiteJob.state))) enqueue(anyones, { ...job, kind: "probe" });
  const isUnread = statement !== "missing" && !findReading(context, content);
  if (isUnread && mayAskModel(context, version.candidate_id)) enqueue(anyones, { ...job, kind: "read_statement" });
}
