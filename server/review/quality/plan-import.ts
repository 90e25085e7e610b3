import { eq, sql } from "drizzle-orm";
import { candidateKeys, instances, versions } from "../../../db/schema";
import { refuse } from "../../collect/rules";
import { clip, groupBy, LIMITS, listSome, Refusal, squeezeSpaces } from "../../engine/base";
import { type Context, readSetting } from "../../platform";
import { parseIssueAddress } from "../../platform/rules";
import { findVerification, findVersion, lacksStatement } from "../../reproduce";
import type { Review } from "../instances/dossiers";
import { lacksYes, QUESTION_NAMES, REVIEW_POLICY } from "../rules";
import type { RowProblem, SheetReview } from "../rules/sheets/reviews";
import { isHidden, isKept, listReviewed, type ReviewedVersion } from "./reviewed";

/** Each instance under its id, and as `owner/name#7` and `name#7` for its pull request and each of its issues. */
function namesOfInstances({ db }: Context): Map<string, { id: string }[]> {
  const field = <Value>(path: string) => sql<Value>`${versions.content} ->> ${path}`;
  const rows = db
    .select({
      id: instances.id,
      repo: field<string>("$.repo"),
      pull: field<number | null>("$.pull"),
      issue_url: field<string | null>("$.issue_url"),
      known: { repo: candidateKeys.repo, number: candidateKeys.mark },
    })
    .from(instances)
    .innerJoin(versions, eq(versions.hash, instances.current_version))
    .leftJoin(candidateKeys, eq(candidateKeys.candidate_id, versions.candidate_id))
    .all();
  const names = rows.flatMap(({ id, repo, pull, issue_url, known }) => {
    const addresses = [{ repo, number: pull }, parseIssueAddress(issue_url ?? ""), known].flatMap((each) =>
      each?.number ? `${each.repo}#${each.number}` : [],
    );
    return [id, ...addresses, ...addresses.map((address) => address.replace(/.*\//, ""))].map((name) => ({ id, name }));
  });
  return groupBy(names, ({ name }) => name.toLowerCase());
}

/** Finds the version that a row is about, with all the versions of its instance. */
function versionFinder(
  context: Context,
  reviewed: readonly ReviewedVersion[],
): (row: SheetReview) => { target: ReviewedVersion; all: ReviewedVersion[] } {
  const byName = namesOfInstances(context);
  const byInstance = groupBy(reviewed, ({ instance_id }) => instance_id);
  // Other collections number an id by its issue, where Bugsmith uses the pull request.
  const asAddress = (name: string): string => name.replace(/^([^_]+)__(.+)-(\d+)$/, "$1/$2#$3");
  const idsFor = (name: string): string[] =>
    (byName.get(name) ?? byName.get(asAddress(name)) ?? []).map(({ id }) => id);

  return ({ names, version }) => {
    const matches = names.map((name) => idsFor(name.toLowerCase())).filter((ids) => ids.length > 0);
    const mentioned = [...new Set(matches.flat())].sort();
    const [id, ...others] = mentioned.filter((each) => matches.every((ids) => ids.includes(each)));
    if (mentioned.length === 0) {
      const tried = names.map((name) => `"${clip(name, 100)}"`).join(" or ");
      refuse(`There is no instance ${tried}. Reproduce it, then import the sheet again.`);
    }
    if (!id || others.length > 0) {
      refuse(`It may mean any of ${listSome(mentioned)}. Name one by its id alone.`);
    }
    const all = byInstance.get(id) ?? [];
    const target = all.find((each) => (version ? each.version.startsWith(version) : each.is_current));
    if (!target) refuse(`${id} has no version ${clip(version ?? "", 70)}.`);
    return { target, all };
  };
}

type Placed = SheetReview & { target: ReviewedVersion; all: ReviewedVersion[] };

export interface ImportPlan {
  /** In the order to store them. */
  fresh: (Placed & { needed: number })[];
  unchanged: number;
  problems: RowProblem[];
}

/** What a review says, in a form that survives a trip through a spreadsheet. */
function contentOf({ decision, note, rubric }: Pick<Review, "decision" | "note" | "rubric">): string {
  return JSON.stringify([decision, squeezeSpaces(note), QUESTION_NAMES.map((name) => rubric?.[name] ?? null)]);
}

const personOf = (reviewer: string): string => squeezeSpaces(reviewer).toLowerCase();

function whyNotApproved(context: Context, { decision, fingerprint, rubric, target }: Placed): string | null {
  const { verification, instance_id } = target;
  if (decision === "reject") return null;
  if (verification?.state !== "verified") return `Only a verified version can be approved, and ${instance_id} is not.`;
  if (lacksStatement(context, findVersion(context, target.version))) return `${instance_id} has no statement yet.`;
  if (fingerprint && fingerprint !== verification.fingerprint) {
    return `It approves other tests than those that ${instance_id} is now verified with.`;
  }
  if (lacksYes(findVerification(context, verification.id).finding.match, rubric)) {
    return `It is unclear whether ${instance_id} fails for the reported reason, so approving it needs a yes in the column reported_failure.`;
  }
  return null;
}

/** Sorts one curator's rows about one version, oldest first, into new, known and refused. */
function planCurator(context: Context, sheet: string, rows: readonly Placed[], plan: ImportPlan): Placed[] {
  const [first] = rows;
  if (!first) return [];
  const { target, all, reviewer, kind, version } = first;
  const isTheirs = (review: Review): boolean =>
    review.kind === kind && personOf(review.reviewer) === personOf(reviewer);
  const givenHere = target.reviews.filter((review) => isTheirs(review) && review.imported_from === null);
  // Comparing a row with a blind review would tell what that review says, so only its time is compared.
  const hidden = givenHere.filter((review) => isHidden(context, target, review));
  // A sheet that is imported again after an edit must not approve the new version.
  const known = (version ? [target] : all)
    .flatMap(({ reviews }) => reviews.filter((review) => review.version === target.version || review.imported_from))
    .filter((review) => isTheirs(review) && !hidden.includes(review))
    .sort((a, b) => a.id - b.id);
  const stands = givenHere.some(isKept);
  const stored = new Set(known.map(contentOf));
  let newest = known.map((review) => ({ content: contentOf(review), sheet: review.imported_from })).at(-1);

  return rows.filter((row, index) => {
    const content = contentOf(row);
    const repeatsStored = stored.has(content) || hidden.some(({ created_at }) => created_at === row.created_at);
    const repeatsNewest = content === newest?.content;
    // A label that was changed in one sheet, and then changed back, counts again. An export only tells history.
    const isChangedBack = index === rows.length - 1 && !row.exported && newest?.sheet === sheet && !repeatsNewest;
    const isDouble = repeatsNewest && (!row.exported || row.created_at === rows[index - 1]?.created_at);
    if (repeatsStored ? !isChangedBack : isDouble) {
      plan.unchanged++;
      return false;
    }
    const reason = stands
      ? `${reviewer} has reviewed ${target.instance_id} in Bugsmith, and a sheet doesn't replace that.`
      : whyNotApproved(context, row);
    if (reason) plan.problems.push({ row: row.row, column: row.column, reason });
    else newest = { content, sheet };
    return !reason;
  });
}

/** What importing these rows would do. It stores nothing. */
export function planImport(context: Context, sheet: string, rows: readonly SheetReview[]): ImportPlan {
  const plan: ImportPlan = { fresh: [], unchanged: 0, problems: [] };
  const reviewed = listReviewed(context);
  const find = versionFinder(context, reviewed);
  const policy = readSetting(context, REVIEW_POLICY).reviews_needed;
  const names = [...reviewed.flatMap(({ reviews }) => reviews), ...rows].map(({ reviewer }) => reviewer);
  const spellings = groupBy([context.actor, ...names], personOf);

  const placed = rows.flatMap((row): Placed | [] => {
    try {
      return { ...row, ...find(row), reviewer: spellings.get(personOf(row.reviewer))?.[0] ?? row.reviewer };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      plan.problems.push({ row: row.row, column: null, reason: error.message });
      return [];
    }
  });

  for (const ofVersion of groupBy(placed, ({ target }) => target.version).values()) {
    if (ofVersion.every(({ created_at, exported }) => created_at && !exported)) {
      ofVersion.sort((a, b) => (a.created_at ?? "").localeCompare(b.created_at ?? ""));
    }
    const curators = [...groupBy(ofVersion, ({ kind, reviewer }) => `${kind} ${reviewer}`).values()];
    if (curators.length > LIMITS.labelSheetReviewers) {
      const many = `more than ${LIMITS.labelSheetReviewers} reviewers of ${ofVersion[0]?.target.instance_id}`;
      refuse(`${sheet} names ${many}, which is over the limit.`);
    }
    const fresh = new Set(curators.flatMap((own) => planCurator(context, sheet, own, plan)));
    // With as many needed as there are curators, a disagreement is a dispute, and not won by the last row.
    const voices = [...ofVersion, ...(ofVersion[0]?.target.consensus.standing ?? [])]
      .filter(({ kind, withdrawal }) => kind === "review" && !withdrawal)
      .map(({ reviewer }) => reviewer);
    const needed = Math.max(policy, new Set(voices).size);
    for (const row of ofVersion) if (fresh.has(row)) plan.fresh.push({ ...row, needed });
  }
  return plan;
}
