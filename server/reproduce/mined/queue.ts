import { and, eq, gt, sql } from "drizzle-orm";
import { countRows } from "../../../db/rows";
import { minedCommits, mines } from "../../../db/schema";
import { findCandidate, findMine, findReportRow, type Mine, readReport } from "../../collect";
import { lacksIssue, statementOf } from "../../collect/rules";
import { DAY_MS } from "../../engine/base";
import { parseIssue } from "../../engine/task";
import { atomically, audit, authorise, BATCH, type Context, cancelBatch } from "../../platform";
import { isActive } from "../../platform/rules";
import { queueReproduction } from "../candidates/add";
import { withMisses } from "../candidates/read";
import { versionOfCandidate } from "../rounds/advance";
import { type Miss, saysNothingOfTheFix } from "../rules";
import type { Version } from "../versions/evidence";
import { fixesOf, isUntried, type MinedFix } from "./fixes";

/** It is given the newest first, and starts with the oldest, since only an earlier fix's environment can be reused. */
function queueAll(context: Context, ids: readonly string[]): void {
  for (const id of ids.toReversed()) queueReproduction(context, id, { inBulk: true });
}

/** Starts those that have had no answer yet. */
export function reproduceMined(context: Context, ids: readonly string[]): void {
  const found = withMisses(context, ids).filter(({ dismissed }) => !dismissed);
  const due = new Set(
    found.filter(({ state, miss }) => state === "new" || saysNothingOfTheFix(miss)).map(({ id }) => id),
  );
  queueAll(
    context,
    [...new Set(ids)].filter((id) => due.has(id)),
  );
}

/** Starts a mined repository's untried fixes, or again those that missed for this cause. Gives their ids. */
export function reproduceGroup(context: Context, mineId: number, miss?: Miss): string[] {
  authorise(context, "curator");
  return atomically(context, () => {
    const all = fixesOf(context, findMine(context, mineId).id).map(({ candidate }) => candidate);
    const group = all.filter((each) => (miss ? each.miss === miss && !each.dismissed : isUntried(context, each)));
    const ids = group.map(({ id }) => id);
    queueAll(context, ids);
    return ids;
  });
}

/** Cancels those of its fixes that are under way. They can be retried as a group. Gives their ids. */
export function stopGroup(context: Context, mineId: number): string[] {
  authorise(context, "curator");
  return atomically(context, () => {
    const underWay = fixesOf(context, findMine(context, mineId).id).filter(({ candidate }) =>
      isActive(candidate.state),
    );
    const ids = underWay.map(({ candidate }) => candidate.id);
    for (const id of ids) cancelBatch(context, BATCH.candidate(id));
    audit(context, "mine.stop", mineId);
    return ids;
  });
}

/** Where there is a judge, only what it has accepted is worth the day's budget. */
function dueToday(context: Context, { id, fixes_a_day }: Mine): MinedFix[] {
  const dayAgo = new Date(Date.now() - DAY_MS).toISOString();
  const room =
    fixes_a_day -
    countRows(context.db, minedCommits, and(eq(minedCommits.mine_id, id), gt(minedCommits.followed_at, dayAgo)));
  if (room <= 0) return [];
  const isWanted = ({ candidate }: MinedFix): boolean =>
    isUntried(context, candidate) &&
    (candidate.verdict ? candidate.verdict === "harness_bug" : !context.config.connections.hasModel());
  const hasNotRun = sql`not (select wanted from candidates where id = ${minedCommits.candidate_id})`;
  return fixesOf(context, id, hasNotRun).filter(isWanted).slice(0, room);
}

export function verifyFollowed(context: Context): void {
  const { db } = context;
  for (const mine of db.select().from(mines).where(gt(mines.fixes_a_day, 0)).all()) {
    if (dueToday(context, mine).length === 0) continue;
    // Asked again under the write lock, so that two workers keep to one budget.
    atomically(context, () => {
      for (const { commit, candidate } of dueToday(context, mine)) {
        const isIt = and(eq(minedCommits.mine_id, mine.id), eq(minedCommits.commit, commit));
        db.update(minedCommits).set({ followed_at: new Date().toISOString() }).where(isIt).run();
        queueAll(context, [candidate.id]);
      }
    });
  }
}

/** A mined fix with no issue has only its commit's subject, until a curator writes what goes wrong. */
export function lacksStatement(context: Context, { content, candidate_id }: Version): boolean {
  return (
    content.statement.trim() === "" && readReport(context, findReportRow(context, candidate_id)).message !== undefined
  );
}

/** One that has run with no statement runs again once its issue is known, unless a curator has worked on it. */
export function catchUpOnIssue(context: Context, id: string): void {
  const { wanted, request_blob } = findCandidate(context, id);
  const version = wanted && !request_blob ? versionOfCandidate(context, id) : null;
  if (!version || version.content.edited || !lacksStatement(context, version)) return;
  const report = readReport(context, findReportRow(context, id));
  if (!lacksIssue(report) && parseIssue(statementOf(report)).body !== "") queueAll(context, [id]);
}
