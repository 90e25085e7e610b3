import { releaseInstances, repositorySplits } from "../../../db/schema";
import { listSome, Refusal } from "../../engine/base";
import { authorise, type Context } from "../../platform";
import type { InstanceState, Split } from "../../platform/rules";
import { findVersion, newestVerification } from "../../reproduce";
import { type UnderReview, underReview, unfairObjection } from "../../review";
import { allLackYes, askForYes } from "../../review/rules";
import { erratumObjection } from "../errata/errata";
import { ABSENCE_LABELS, type Absence, draftName, dueAfter, type Planned } from "../rules";
import { onePerFix } from "../rules/one-per-fix";
import { assignSplits } from "../rules/splits";
import type { DifferenceView, DraftView, DropReason, LeftOut, ReleaseMember } from "../views/releases";
import { differenceOf } from "./difference";
import { type Approved, exportObstacle } from "./exportable";
import { unfinishedPublication } from "./publication-state";
import { findRelease, listReleaseNames } from "./read";
import { sealingOf } from "./sealed";

export interface PlannedMember extends Approved {
  split: Split;
}

export interface DraftPlan {
  members: PlannedMember[];
  leftOut: LeftOut[];
  unready: DraftView["unready"];
  difference: DifferenceView;
}

export const repositoryKey = (content: { repo: string }): string => content.repo.toLowerCase();

const UNAPPROVED: Partial<Record<InstanceState, Absence>> = {
  rejected: "rejected",
  disputed: "disputed",
  verified: "awaiting_review",
  // It was approved only after the release was asked for.
  approved: "awaiting_review",
};

function whyUnapproved(standing: UnderReview | undefined): DropReason {
  const cause = standing ? (UNAPPROVED[standing.state] ?? "unverified") : "unknown";
  const { adjudication, standing: reviews = [] } = standing?.consensus ?? {};
  const note = cause === "rejected" && (adjudication ?? reviews.findLast(({ note }) => note))?.note;
  return { cause, reason: note ? `Rejected: ${note}` : ABSENCE_LABELS[cause] };
}

function viewMember({ content, verification: { id, version }, split }: PlannedMember): ReleaseMember {
  const { instance_id, title, repo, component } = content;
  return { instance_id, version, verification_id: id, title, repo, component, split };
}

function chooseMembers(context: Context, all: readonly UnderReview[]): { kept: Approved[]; leftOut: LeftOut[] } {
  const erratumOn = erratumObjection(context);
  const leftOut: LeftOut[] = [];
  const eligible = all.flatMap((standing) => {
    const { instance_id, state, version, component } = standing.summary;
    const verification = state === "approved" && newestVerification(context, version);
    if (!verification) return [];
    // The component is the one that its reviewers settled on.
    const approved = { content: { ...findVersion(context, version).content, component }, verification };
    const erratum = erratumOn(approved);
    const unfair = unfairObjection(context, approved);
    const reason =
      erratum ?? unfair ?? (allLackYes(verification.finding.match, standing.consensus) && askForYes(instance_id));
    if (!reason) return approved;
    leftOut.push({
      instance_id,
      cause: erratum ? "erratum" : unfair ? "unfair" : "awaiting_review",
      reason,
      same_fix_as: null,
    });
    return [];
  });

  const { kept, leftOut: twins } = onePerFix(eligible);
  for (const twin of twins) {
    leftOut.push({ ...twin, cause: "same_fix", reason: `It holds the same fix as ${twin.same_fix_as}.` });
  }
  if (kept.length > 0) return { kept, leftOut };
  const reasons = leftOut.map(({ instance_id, reason }) => `${instance_id} (${reason})`);
  throw new Refusal(
    "conflict",
    leftOut.length > 0
      ? `Every approved instance is left out, so there is nothing to release: ${listSome(reasons)}.`
      : "No instance is approved, so there is nothing to release.",
  );
}

export function storedSplits({ db }: Context): Map<string, Split> {
  const rows = db.select().from(repositorySplits).all();
  return new Map(rows.map(({ repo, split }) => [repo, split]));
}

/** Takes each member's repository. */
export function splitsFor(repos: readonly string[], stored: ReadonlyMap<string, Split>): Map<string, Split> {
  const counts = new Map<string, number>();
  for (const repo of repos) counts.set(repo, (counts.get(repo) ?? 0) + 1);
  return assignSplits(counts, stored);
}

/** What a release would hold if it were published now. With `versions`, any other waits for the next one. */
export function planRelease(context: Context, versions?: ReadonlySet<string>): DraftPlan {
  authorise(context, "curator");
  const all = underReview(context);
  const { kept: eligible, leftOut } = chooseMembers(context, all);
  const kept = eligible.filter(({ verification }) => versions?.has(verification.version) ?? true);
  const splits = splitsFor(
    kept.map(({ content }) => repositoryKey(content)),
    storedSplits(context),
  );
  const members = kept.map((item) => ({ ...item, split: splits.get(repositoryKey(item.content)) as Split }));

  const reasons = new Map(leftOut.map(({ instance_id, cause, reason }) => [instance_id, { cause, reason }]));
  const byId = new Map(all.map((standing) => [standing.summary.instance_id, standing]));
  const difference = differenceOf(
    context,
    { members: members.map(viewMember), at: new Date().toISOString(), since: listReleaseNames(context)[0] ?? null },
    (id) => reasons.get(id) ?? whyUnapproved(byId.get(id)),
  );
  const unready = members
    .map(({ content: { instance_id } }) => ({ instance_id, lacks: byId.get(instance_id)?.summary.lacks ?? [] }))
    .filter(({ lacks }) => lacks.length > 0);
  return { members, leftOut, unready, difference };
}

/** The name of a draft that has news, and when it is due: the month after the last release. */
export function scheduleOf(
  context: Context,
  { since, added }: { since: string | null; added: readonly { approved_at: string | null }[] },
): { suggested_name: string; due_on: string; is_due: boolean } {
  const now = new Date().toISOString();
  const firstApproval = (): string => added.flatMap(({ approved_at }) => approved_at ?? []).sort()[0] ?? now;
  const due_on = dueAfter(since ? findRelease(context, since).created_at : firstApproval());
  return { suggested_name: draftName(now, listReleaseNames(context)), due_on, is_due: due_on <= now };
}

/** The plan or what stands in its way, with its schedule. */
function outlineDraft(
  context: Context,
): { plan: DraftPlan | null } & Pick<DraftView, "obstacle" | "same_as" | "suggested_name" | "due_on" | "is_due"> {
  const suggested_name = draftName(new Date().toISOString(), listReleaseNames(context));
  const idle = { obstacle: null, same_as: null, suggested_name, due_on: null, is_due: false };
  try {
    const plan = planRelease(context);
    const { since, added, changed, dropped } = plan.difference;
    if (added.length + changed.length + dropped.length === 0) return { ...idle, plan, same_as: since };
    return { ...idle, plan, ...scheduleOf(context, plan.difference) };
  } catch (error) {
    if (error instanceof Refusal && error.kind === "conflict") return { ...idle, plan: null, obstacle: error.message };
    throw error;
  }
}

export function getDraft(context: Context): DraftView {
  authorise(context, "curator");
  const { plan, ...outline } = outlineDraft(context);
  return {
    ...outline,
    obstacle: plan ? exportObstacle(context, plan.members) : outline.obstacle,
    members: plan?.members.map(viewMember) ?? [],
    left_out: plan?.leftOut ?? [],
    unready: plan?.unready ?? [],
    dropped: plan?.difference.dropped.map(({ instance_id }) => instance_id) ?? [],
    difference: plan?.difference ?? null,
    sealing: sealingOf(context, plan?.members ?? []),
    publication_id: unfinishedPublication(context),
  };
}

/** A repository keeps the split that it first had. */
export function storeMember(
  { db }: Context,
  release: string,
  { content, split }: Planned,
  verification_id: number,
): void {
  const { instance_id, component } = content;
  const repo = repositoryKey(content);
  db.insert(releaseInstances).values({ release, instance_id, verification_id, split, component }).run();
  db.insert(repositorySplits).values({ repo, split }).onConflictDoNothing().run();
}
