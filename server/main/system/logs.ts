import { plural, Refusal } from "../../engine/base";
import type { Context, LogWindowView } from "../../platform";
import type { LineIndex, LogBytes, LogMatches } from "../../platform/rules";
import { countWindows, ERROR_FINDER, indexLines, readWindow, searchLog, textFinder } from "../../platform/rules";
import { authoriseBlob } from "./blobs";

function bytesOf({ blobs }: Context, hash: string): LogBytes {
  return { size: blobs.sizeOf(hash), read: (start, end) => blobs.readRange(hash, start, end) };
}

/** A negative index counts from the end. */
export async function readLogWindow(context: Context, hash: string, index: number): Promise<LogWindowView> {
  authoriseBlob(context, hash);
  const log = bytesOf(context, hash);
  const windows = countWindows(log.size);
  if (index >= windows || index < -windows) {
    throw new Refusal("not_found", `The log has ${plural(windows, "window")}, counted from 0.`);
  }
  return { size: log.size, windows, ...(await readWindow(log, index < 0 ? windows + index : index)) };
}

export function countLogLines(context: Context, hash: string, signal?: AbortSignal): Promise<LineIndex> {
  authoriseBlob(context, hash);
  return indexLines(bytesOf(context, hash), signal);
}

export function searchStoredLog(
  context: Context,
  hash: string,
  text: string,
  signal?: AbortSignal,
): Promise<LogMatches> {
  authoriseBlob(context, hash);
  return searchLog(bytesOf(context, hash), textFinder(text), { signal });
}

/** The first line that holds exactly this text, or without one, the first that looks like an error. */
export function findFirstInLog(
  context: Context,
  hash: string,
  text?: string,
  signal?: AbortSignal,
): Promise<LogMatches> {
  authoriseBlob(context, hash);
  const finder = text === undefined ? ERROR_FINDER : textFinder(text, true);
  return searchLog(bytesOf(context, hash), finder, { firstOnly: true, signal });
}
