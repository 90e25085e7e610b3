import { eq } from "drizzle-orm";
import { z } from "zod";
import { releaseInstances, verifications } from "../../../db/schema";
import { findCandidate } from "../../collect";
import { pick, Refusal } from "../../engine/base";
import {
  atomically,
  audit,
  authorise,
  BATCH,
  type Context,
  enqueue,
  newestJobIn,
  newestJobOn,
  viewJob,
} from "../../platform";
import { isOpen } from "../../platform/rules";
import {
  findNarrowing,
  findVerification,
  findVersion,
  isDropped,
  lacksStatement,
  newestVerification,
  recordVersion,
  type Verification,
  type Version,
  verificationToShow,
  versionOf,
  viewVerification,
} from "../../reproduce";
import { unfairObjection } from "../fairness/evidence";
import { mayAdjudicate, shownTo } from "../rules";
import type { InstanceSummary, InstanceView, ReviewView } from "../views/instances";
import { curatorOf, currentUnderReview, type UnderReview, underReview } from "./dossiers";

export function listInstances(context: Context): InstanceSummary[] {
  authorise(context, "curator");
  return underReview(context).map(({ summary }) => summary);
}

/** Newest first. */
function reviewsShown({ actor }: Context, { reviews, consensus }: UnderReview): ReviewView[] {
  return shownTo(reviews, consensus, actor)
    .map((review): ReviewView => {
      const stands = consensus.standing.includes(review) || consensus.adjudication === review;
      return {
        ...pick(review, "id", "decision", "reviewer", "note", "created_at", "kind", "rubric", "imported_from"),
        is_mine: review.reviewer === actor,
        standing: review.withdrawal ? "taken_back" : stands ? "stands" : "replaced",
      };
    })
    .reverse();
}

/** The current version with its newest verification, or the version that an earlier verification ran. */
export function getInstance(context: Context, id: string, verificationId?: number): InstanceView {
  authorise(context, "curator");
  const all = underReview(context, id);
  const current = currentUnderReview(context, id, all);

  const pinned = verificationId ? findVerification(context, verificationId) : null;
  const version = findVersion(context, pinned?.version ?? current.version);
  const verification = verificationToShow(context, version.hash, pinned);
  const dossier = all.find((each) => each.version === version.hash);
  if (!dossier) throw new Refusal("not_found", `Verification ${verificationId} is not of "${id}".`);

  const job = newestJobOn(context, "verify", version.hash);
  const suiteJob = verification && !verification.suite ? newestJobOn(context, "suite", verification.id) : null;
  return {
    ...dossier.summary,
    is_current: dossier.isCurrent && verification?.id === newestVerification(context, version.hash)?.id,
    candidate_id: version.candidate_id,
    origin: findCandidate(context, version.candidate_id).origin,
    is_dropped: isDropped(context, version.candidate_id),
    content: version.content,
    needs_statement: lacksStatement(context, version),
    is_unfair: verification !== null && unfairObjection(context, { content: version.content, verification }) !== null,
    workspace_blob: version.workspace_blob,
    verification: verification && viewVerification(verification),
    narrowing: findNarrowing(context, version.content),
    job: job && viewJob(context, job),
    suite_job: suiteJob && viewJob(context, suiteJob),
    reviews: reviewsShown(context, dossier),
    draft: dossier.places.find(({ reviewer }) => reviewer === context.actor)?.draft ?? null,
    may_adjudicate: mayAdjudicate(dossier.consensus, curatorOf(context)),
    other_versions: all
      .filter((each) => each !== dossier)
      .map((each) => ({
        version: each.version,
        state: each.state,
        candidate_id: findVersion(context, each.version).candidate_id,
      })),
    released_in: context.db
      .select({ release: releaseInstances.release, split: releaseInstances.split, version: verifications.version })
      .from(releaseInstances)
      .innerJoin(verifications, eq(verifications.id, releaseInstances.verification_id))
      .where(eq(releaseInstances.instance_id, id))
      .all(),
  };
}

/** The current version with its newest verification, or the version that an earlier verification ran. */
export function findEvidence(context: Context, id: string, verificationId?: number): [Version, Verification | null] {
  const current = versionOf(context, id);
  const verification = verificationId
    ? findVerification(context, verificationId)
    : newestVerification(context, current.hash);
  const version = verification ? findVersion(context, verification.version) : current;
  if (version.instance_id !== id) throw new Refusal("not_found", `Verification ${verificationId} is not of "${id}".`);
  return [version, verificationToShow(context, version.hash, verification)];
}

export function replacedApproval(context: Context, id: string): InstanceView["other_versions"][number] | undefined {
  const { state, other_versions } = getInstance(context, id);
  return state === "approved" ? undefined : other_versions.findLast((other) => other.state === "approved");
}

export function requireNotReproducing(context: Context, id: string, batch: string): void {
  const newest = newestJobIn(context, batch);
  if (newest && isOpen(newest.state) && newest.kind !== "verify" && newest.kind !== "suite") {
    throw new Refusal("conflict", `${id} is still being reproduced, by job ${newest.id}. Wait for that, or cancel it.`);
  }
}

/** Runs the current version again, for instance in a container after it was verified locally. */
export function verifyAgain(context: Context, id: string): InstanceView {
  authorise(context, "curator");
  return atomically(context, () => {
    const { version, candidate_id, title } = getInstance(context, id);
    const batch = newestJobOn(context, "verify", version)?.batch ?? BATCH.candidate(candidate_id);
    requireNotReproducing(context, id, batch);
    enqueue(context, { kind: "verify", subject: version, batch, title });
    audit(context, "instance.verify", id, { version });
    return getInstance(context, id);
  });
}

export const choosePatchSchema = z.object({ id: z.string(), patch: z.enum(["narrowed", "whole"]) });

/** Makes the other of the two patches gold. That is another version, with its own verification and review. */
export function chooseGoldPatch(context: Context, { id, patch }: z.infer<typeof choosePatchSchema>): InstanceView {
  authorise(context, "curator");
  return atomically(context, () => {
    const instance = getInstance(context, id);
    const { narrowing, content, candidate_id, workspace_blob } = instance;
    if (!narrowing) throw new Refusal("conflict", `${id} has no narrowed patch.`);
    const gold_patch_blob = narrowing[`${patch}_patch_blob`];
    if (gold_patch_blob === content.gold_patch_blob) return instance;
    const occasion = { kind: "choose_patch", note: `The ${patch} patch.` } as const;
    const version = recordVersion(context, candidate_id, { ...content, gold_patch_blob }, workspace_blob, occasion);
    audit(context, "instance.choose_patch", id, { patch, version });
    return verifyAgain(context, id);
  });
}
