import { useQuery, useQueryClient } from "@tanstack/react-query";
import { type RefObject, type UIEvent, useCallback, useLayoutEffect, useRef, useState } from "react";
import { toast } from "sonner";
import { explain } from "@/components/api";
import { type Arrival, firstInView } from "@/components/viewers/reveal";
import type { Place } from "@/components/viewers/use-anchors";
import type { LineIndex, LogMatches } from "@/server/platform";
import { matchingRows, textFinder, windowOfLine } from "@/server/platform/rules";
import { firstQuery, type LogSource, type ReadWindow, windowQuery } from "./source";

interface Follow {
  isFollowing: boolean;
  setFollowing(isFollowing: boolean): void;
  onScroll(event: UIEvent<HTMLElement>): void;
}

/** Keeps a box at its end as its content grows, until the reader scrolls up, and again when they come back down. */
export function useFollow(box: RefObject<HTMLElement | null>, follows: boolean, atFirst: boolean): Follow {
  const [isFollowing, setState] = useState(follows && atFirst);
  const isHeld = useRef(isFollowing);
  const lastTop = useRef(0);
  const setFollowing = useCallback((value: boolean) => {
    isHeld.current = value;
    setState(value);
  }, []);

  useLayoutEffect(() => {
    const element = box.current;
    if (!isFollowing || !element?.firstElementChild) return;
    const toEnd = (): void => {
      if (!isHeld.current) return;
      element.scrollTop = element.scrollHeight;
      lastTop.current = element.scrollTop;
    };
    toEnd();
    const observer = new ResizeObserver(toEnd);
    observer.observe(element);
    observer.observe(element.firstElementChild);
    // Otherwise the browser's own corrections would pass for the reader's scrolling.
    element.style.overflowAnchor = "none";
    return () => {
      observer.disconnect();
      element.style.overflowAnchor = "";
    };
  }, [box, isFollowing]);

  return {
    isFollowing,
    setFollowing,
    onScroll({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) {
      const isAtEnd = scrollTop + clientHeight >= scrollHeight - 4;
      if (follows && scrollTop !== lastTop.current && isAtEnd === scrollTop > lastTop.current) setFollowing(isAtEnd);
      lastTop.current = scrollTop;
    },
  };
}

interface Position {
  window: number;
  row: number;
}
export type LogCursor = Position & { arrival: Arrival };

export function positionFrom(text: string): Position {
  const [window = 0, row = 0] = text.split(":").map(Number);
  return { window, row };
}

/** Unknown until the lines before its window have been counted. */
export function numberOf(
  { index, continues }: ReadWindow,
  row: number,
  lines: LineIndex | undefined,
): number | undefined {
  const before = index === 0 ? 0 : lines?.lines_before[index];
  return before === undefined ? undefined : before + row + (continues ? 0 : 1);
}

interface LogCursorMoves {
  cursor: LogCursor | null;
  place: Place | undefined;
  goTo(position: Position, arrival: Arrival): void;
  move(rows: number, region: HTMLElement): void;
  toLine(line: number, lines: LineIndex): void;
  toMatch(text: string, matches: LogMatches, nth: number): void;
  toFirstError(): Promise<void>;
}

/** A log's line cursor. A move may have to wait for a window, and the latest move wins. */
export function useCursor(source: LogSource, lines: LineIndex | undefined, onMove: () => void): LogCursorMoves {
  const cache = useQueryClient();
  const [cursor, setCursor] = useState<LogCursor | null>(null);
  const latest = useRef({ cursor, moves: 0 });
  const read = (index: number): Promise<ReadWindow> => cache.fetchQuery(windowQuery(source, index));

  const goTo = ({ window, row }: Position, arrival: Arrival): void => {
    latest.current = { cursor: { window, row, arrival }, moves: latest.current.moves + 1 };
    if (arrival !== "click") onMove();
    setCursor(latest.current.cursor);
  };
  const goWhenFound = async (arrival: Arrival, find: () => Promise<Position | null>): Promise<void> => {
    const move = ++latest.current.moves;
    try {
      const position = await find();
      if (position && move === latest.current.moves) goTo(position, arrival);
    } catch (error) {
      if (move === latest.current.moves) toast.error(explain(error as Error));
    }
  };

  async function stepFrom(from: Position, rows: number): Promise<Position> {
    const last = source.windows - 1;
    let window = Number.isFinite(rows) ? from.window : rows > 0 ? last : 0;
    let row = from.row + rows;
    while (row < 0 && window > 0) row += (await read(--window)).lines.length;
    let { length } = (await read(window)).lines;
    while (row >= length && window < last) {
      row -= length;
      ({ length } = (await read(++window)).lines);
    }
    return { window, row: Math.max(0, Math.min(row, length - 1)) };
  }

  const here = useQuery({ ...windowQuery(source, cursor?.window ?? 0), enabled: cursor !== null }).data;
  const line = cursor && here && numberOf(here, cursor.row, lines);
  return {
    cursor,
    place: line ? { line, file: null } : undefined,
    goTo,
    move(rows, region) {
      const from = latest.current.cursor;
      const start = from ?? positionFrom(firstInView(region) ?? "");
      void goWhenFound("step", () => stepFrom(start, from || !Number.isFinite(rows) ? rows : 0));
    },
    toLine: (wanted, index) =>
      void goWhenFound("jump", async () => {
        if (wanted > index.lines) throw new Error(`The log has no line ${wanted}.`);
        const window = await read(windowOfLine(index, wanted));
        return { window: window.index, row: wanted - (numberOf(window, 0, index) ?? 0) };
      }),
    toMatch: (text, matches, nth) =>
      void goWhenFound("jump", async () => {
        let left = nth;
        for (const { index, total } of matches.windows) {
          if (left < total) {
            const window = await read(index);
            return { window: index, row: matchingRows(window.lines, textFinder(text), window.rest)[left] ?? 0 };
          }
          left -= total;
        }
        return null;
      }),
    toFirstError: () =>
      goWhenFound("jump", async () => {
        const { first } = await cache.fetchQuery(firstQuery(source));
        if (!first) toast("No line of this log looks like an error");
        return first;
      }),
  };
}
