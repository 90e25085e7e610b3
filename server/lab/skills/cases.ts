import { and, eq, inArray, isNull, ne, or, type SQL, sql } from "drizzle-orm";
import { IS_NEWEST_EVALUATION } from "../../../db/rows";
import { agentRuns, evaluations, predictions, submissions, trials } from "../../../db/schema";
import { groupBy } from "../../engine/base";
import { problemStatement } from "../../engine/task";
import { isShownTo } from "../../grade";
import type { Context } from "../../platform";
import { listMembers, memberships, type ReleaseMember } from "../../release";
import { findVersion } from "../../reproduce";
import { type Case, type Failure, fingerprintOf } from "../rules";
import { type GoldPatch, refuseLeaks } from "../rules/skills/leaks";

/** As many as fit in one request. */
const MOST_CASES = 16;

/** Each member's newest failed run of these, one with a trajectory if there is one. */
function failuresOn({ db }: Context, members: readonly ReleaseMember[], runs: SQL | undefined): Map<string, Failure> {
  const { id, instance_id, patch_blob, trajectory_blob, verification_id } = predictions;
  const { outcome, reason } = evaluations;
  const verifications = members.map((member) => member.verification_id);
  const rows = db
    .select({ prediction_id: id, instance_id, patch_blob, trajectory_blob, outcome, reason })
    .from(predictions)
    .innerJoin(evaluations, IS_NEWEST_EVALUATION)
    .where(and(inArray(verification_id, verifications), ne(outcome, "resolved"), runs))
    .orderBy(sql`${trajectory_blob} is not null`, id)
    .all();
  const telling = rows.filter((row) => row.trajectory_blob || row.outcome !== "no_patch");
  return new Map(telling.map((failure) => [failure.instance_id, failure]));
}

/** Runs that were made here: all of them, or those of one configuration. */
function madeHere({ db }: Context, hash?: string): SQL | undefined {
  const runs = db.select().from(agentRuns).all();
  const own = runs.filter(({ definition }) => !hash || fingerprintOf(definition) === hash);
  const ofTrials = db
    .select({ id: trials.prediction_id })
    .from(trials)
    .where(hash ? eq(trials.definition_hash, hash) : undefined);
  const entered = own.flatMap(({ submission_id }) => submission_id ?? []);
  return or(inArray(predictions.id, ofTrials), inArray(predictions.submission_id, entered));
}

/** The repositories take turns, so that a large one doesn't crowd out the rest. Failures go first. */
function casesOf(context: Context, members: readonly ReleaseMember[], failures: Map<string, Failure>): Case[] {
  const hasNone = ({ instance_id }: ReleaseMember): number => Number(!failures.has(instance_id));
  const byRepository = groupBy(
    members.toSorted((a, b) => hasNone(a) - hasNone(b)),
    ({ repo }) => repo,
  );
  const turns = [...byRepository.values()].flatMap((group) => [...group.entries()]).sort(([a], [b]) => a - b);
  return turns.slice(0, MOST_CASES).map(([, { instance_id, repo, component, version }]) => {
    const { content } = findVersion(context, version);
    const shown = { statement: problemStatement(content), gold_blob: content.gold_patch_blob };
    return { instance_id, repo, component, ...shown, failure: failures.get(instance_id) ?? null };
  });
}

/** From train alone. A submitter's private runs are not sent to the model. */
export function casesToDistil(context: Context, release: string, component: string | null): Case[] {
  const members = listMembers(context, release, "train").filter((each) => !component || each.component === component);
  const asPublic = { ...context, caller: { role: null, account_id: null } };
  const published = context.db
    .select({ id: submissions.id })
    .from(submissions)
    .where(and(isNull(submissions.control), isShownTo(asPublic)));
  const runs = or(madeHere(context), inArray(predictions.submission_id, published));
  return casesOf(context, members, failuresOn(context, members, runs));
}

/** The train instances that one configuration has failed. */
export function casesFailedBy(context: Context, release: string, hash: string): Case[] {
  const members = listMembers(context, release, "train");
  const failures = failuresOn(context, members, madeHere(context, hash));
  const failed = members.filter(({ instance_id }) => failures.has(instance_id));
  return casesOf(context, failed, failures);
}

/** Against both splits of every release. */
export function refuseLeaksOfBench(context: Context, what: string, text: string): void {
  const released = [...new Set(memberships(context).map(({ version }) => version))];
  const contents = released.map((version) => findVersion(context, version).content);
  const names = contents.flatMap(({ repo, source }) => (source.kind === "git" ? [repo] : [repo, source.package]));
  function* patches(): Generator<GoldPatch> {
    for (const { instance_id, gold_patch_blob } of contents) {
      yield { instance_id, patch: context.blobs.readText(gold_patch_blob) };
    }
  }
  refuseLeaks(what, text, new Set(names), patches());
}
