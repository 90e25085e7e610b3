import { type SQL, sql } from "drizzle-orm";
import { plural, Refusal } from "../../engine/base";
import { IS_HIDDEN } from "../../grade";
import {
  authorise,
  type Context,
  isCurator,
  type LineIndex,
  type LogMatches,
  type LogWindowView,
} from "../../platform";
import {
  countWindows,
  ERROR_FINDER,
  indexLines,
  type LogBytes,
  readWindow,
  searchLog,
  textFinder,
} from "../../platform/rules";
import { isSealedSql } from "../../release";

const RELEASED = sql`release_instances member
  join verifications verification on verification.id = member.verification_id
  join versions version on version.hash = verification.version`;

const MEMBER_IS_SEALED = isSealedSql(sql`member.instance_id`);
const PREDICTION_IS_SEALED = isSealedSql(sql`prediction.instance_id`);

/**
 * Each place where a release, a leaderboard or the caller's own work shows this blob. One such place is enough, so
 * bytes that a sealed instance shares with a public one stay public.
 */
function placesOf(hash: string, accountId: string | null): SQL[] {
  const isShown = sql`case when prediction.submission_id is null then prediction.account_id = ${accountId}
    else (select account_id = ${accountId} or not ${IS_HIDDEN} from submissions where id = prediction.submission_id) end
    and not ${PREDICTION_IS_SEALED}`;
  // A control's predictions carry the account that published, which may be a curator's no longer.
  const isOwn = sql`case when prediction.submission_id is null then prediction.account_id
    else (select account_id from submissions where id = prediction.submission_id) end = ${accountId}`;
  return [
    sql`releases where train_blob = ${hash} or (${hash} in (all_blob, test_blob)
      and not exists (select 1 from release_instances member
        where member.release = releases.name and ${MEMBER_IS_SEALED}))`,
    sql`predictions prediction where patch_blob = ${hash} and (${isShown} or ${isOwn})`,
    sql`evaluations join predictions prediction on prediction.id = prediction_id
      where (run ->> '$.log_blob' = ${hash} or run ->> '$.report_blob' = ${hash}) and ${isShown}`,
    sql`repeat_runs other join evaluations on other.evaluation_id in (evaluations.id, evaluations.reused_from)
      join predictions prediction on prediction.id = prediction_id where other.log_blob = ${hash} and ${isShown}`,
    sql`submissions where file_blob = ${hash} and account_id = ${accountId}`,
    // A file would still show the results of a system that was taken off.
    sql`reported_runs where file_blob = ${hash} and not exists (select 1 from audit_log removal
      where action = 'board.remove' and removal.created_at >= reported_runs.created_at and instr(detail, ${hash}))`,
    sql`${RELEASED} where workspace_blob = ${hash} and ${accountId} is not null`,
    sql`${RELEASED} where ${hash} in (content ->> '$.gold_patch_blob', content ->> '$.test_patch_blob')
      and not ${MEMBER_IS_SEALED}`,
    sql`${RELEASED}, json_tree(verification.runs) part
      where part.key in ('log_blob', 'report_blob') and part.atom = ${hash} and not ${MEMBER_IS_SEALED}`,
    sql`health_steps step join health_checks answer on answer.id = step.check_id
      join release_instances member on member.verification_id = answer.verification_id
      where step.log_blob = ${hash} and step.kind != 'build' and not ${MEMBER_IS_SEALED}`,
  ];
}

/** Refuses a blob that is missing, or that the caller may not read. Only a curator can tell which. */
export function authoriseBlob(context: Context, hash: string): void {
  authorise(context, "public");
  const isAt = (place: SQL): boolean => context.db.get(sql`select 1 from ${place} limit 1`) !== undefined;
  if (!isCurator(context) && !placesOf(hash, context.caller.account_id).some(isAt)) authorise(context, "curator");
  if (!context.blobs.has(hash)) throw new Refusal("not_found", `There is no blob ${hash}.`);
}

export function openBlob(context: Context, hash: string): Promise<Blob> {
  authoriseBlob(context, hash);
  return context.blobs.open(hash);
}

function bytesOf(context: Context, hash: string): LogBytes {
  authoriseBlob(context, hash);
  const { blobs } = context;
  return { size: blobs.sizeOf(hash), read: (start, end) => blobs.readRange(hash, start, end) };
}

/** A negative index counts from the end. */
export async function readLogWindow(context: Context, hash: string, index: number): Promise<LogWindowView> {
  const log = bytesOf(context, hash);
  const windows = countWindows(log.size);
  if (index >= windows || index < -windows) {
    throw new Refusal("not_found", `The log has ${plural(windows, "window")}, counted from 0.`);
  }
  return { size: log.size, windows, ...(await readWindow(log, index < 0 ? windows + index : index)) };
}

export function countLogLines(context: Context, hash: string, signal?: AbortSignal): Promise<LineIndex> {
  return indexLines(bytesOf(context, hash), signal);
}

export function searchStoredLog(
  context: Context,
  hash: string,
  text: string,
  signal?: AbortSignal,
): Promise<LogMatches> {
  return searchLog(bytesOf(context, hash), textFinder(text), { signal });
}

/** The first line that holds exactly this text, or without one, the first that looks like an error. */
export function findFirstInLog(
  context: Context,
  hash: string,
  text?: string,
  signal?: AbortSignal,
): Promise<LogMatches> {
  const finder = text === undefined ? ERROR_FINDER : textFinder(text, true);
  return searchLog(bytesOf(context, hash), finder, { firstOnly: true, signal });
}
