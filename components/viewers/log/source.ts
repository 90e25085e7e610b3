import { queryOptions } from "@tanstack/react-query";
import { client } from "@/components/api";
import type { LineIndex, LogMatches, LogWindow, LogWindowView } from "@/server/platform";
import {
  bytesOfText,
  countWindows,
  ERROR_FINDER,
  indexLines,
  LONGEST_SEARCH,
  plainLines,
  readWindow,
  searchLog,
  textFinder,
} from "@/server/platform/rules";

/** A log that is read a window at a time, from the server or from a text that the page has. */
export interface LogSource {
  /** With `size`, it names the content: a log only ever grows. */
  key: string;
  size: number;
  windows: number;
  /** A window that is here already. */
  opening?: LogWindow;
  window(index: number, signal?: AbortSignal): Promise<LogWindow>;
  lines(signal?: AbortSignal): Promise<LineIndex>;
  search(text: string, signal?: AbortSignal): Promise<LogMatches>;
  /** The first line with exactly this text, or without one, the first error. */
  first(text?: string, signal?: AbortSignal): Promise<Pick<LogMatches, "first">>;
}

function storedSource(hash: string, opening: LogWindowView): LogSource {
  return {
    key: hash,
    size: opening.size,
    windows: opening.windows,
    opening,
    window: (index, signal) => client.logs.window({ hash, index }, { signal }),
    lines: (signal) => client.logs.lines({ hash }, { signal }),
    search: (text, signal) => client.logs.search({ hash, text }, { signal }),
    first: (text, signal) => client.logs.first({ hash, text: text?.slice(0, LONGEST_SEARCH) }, { signal }),
  };
}

export function openingQuery(hash: string, atEnd = false) {
  const index = atEnd ? -1 : 0;
  return queryOptions({
    queryKey: ["log", hash, "opening", index],
    staleTime: "static",
    queryFn: async ({ signal }) => storedSource(hash, await client.logs.window({ hash, index }, { signal })),
  });
}

export function textSource(key: string, text: string): LogSource {
  const log = bytesOfText(text);
  return {
    key,
    size: log.size,
    windows: countWindows(log.size),
    window: (index) => readWindow(log, index),
    lines: () => indexLines(log),
    search: (wanted) => searchLog(log, textFinder(wanted)),
    first: (wanted) => searchLog(log, wanted ? textFinder(wanted, true) : ERROR_FINDER, { firstOnly: true }),
  };
}

export type ReadWindow = LogWindow & { lines: string[] };

const withLines = (window: LogWindow): ReadWindow => ({ ...window, lines: plainLines(window.text) });

/** What was scrolled past is soon let go of, so a huge log never gathers in the page. */
const KEPT = { staleTime: "static", gcTime: 20_000, structuralSharing: false } as const;

export function windowQuery(source: LogSource, index: number) {
  const { opening } = source;
  return queryOptions({
    ...KEPT,
    // Only the last window changes as a log grows.
    queryKey: ["log", source.key, index === source.windows - 1 && source.size, "window", index],
    queryFn: async ({ signal }) => withLines(await source.window(index, signal)),
    initialData: () => (opening?.index === index ? withLines(opening) : undefined),
  });
}

export function linesQuery(source: LogSource) {
  const queryKey = ["log", source.key, source.size, "lines"];
  return queryOptions({ ...KEPT, queryKey, queryFn: ({ signal }) => source.lines(signal) });
}

export function searchQuery(source: LogSource, text: string) {
  const queryKey = ["log", source.key, source.size, "search", text];
  return queryOptions({ ...KEPT, queryKey, queryFn: ({ signal }) => source.search(text, signal) });
}

export function firstQuery(source: LogSource, text?: string) {
  const queryKey = ["log", source.key, source.size, "first", text];
  return queryOptions({ ...KEPT, queryKey, queryFn: ({ signal }) => source.first(text, signal) });
}
