import { useEffect, useMemo, useRef, useState } from "react";
import { type Arrival, firstInView } from "@/components/viewers/reveal";
import { type DiffFile, type DiffLine, type Layout, type Row, rowsOf, stopIn } from "./parse";
import { languageOf, syntaxIn } from "./strokes";

const MOST_COLOURED_AHEAD = 20_000;

export interface DiffActions {
  setOpen(files: readonly DiffFile[], isOpen: boolean): void;
  /** Opens the file, if it is folded. */
  goTo(file: DiffFile, line: DiffLine, arrival: Arrival): void;
  move(file: DiffFile, lines: number, region: HTMLElement): void;
  cross(side: "old" | "new"): void;
  click(file: DiffFile, position: string | undefined): void;
}

interface DiffState {
  rows: ReadonlyMap<DiffFile, Row[]>;
  folded: ReadonlySet<DiffFile>;
  cursor: DiffCursor | undefined;
  actions: DiffActions;
}

/** Colours the hunks in spare moments, so that scrolling doesn't wait for them. */
function useColouredAhead(files: readonly DiffFile[]): void {
  useEffect(() => {
    const waiting = files
      .flatMap((file) => file.lines.map((line) => ({ file, line })))
      .slice(0, MOST_COLOURED_AHEAD)
      .reverse();
    let timer = setTimeout(function colourSome() {
      const until = performance.now() + 4;
      for (let next = waiting.pop(); next; next = waiting.pop()) {
        syntaxIn(next.line, languageOf(next.file.path));
        if (performance.now() < until) continue;
        timer = setTimeout(colourSome, 8);
        return;
      }
    }, 50);
    return () => clearTimeout(timer);
  }, [files]);
}

/** A diff's rows in one layout, its folded files, and a line cursor that runs on from file to file. */
export function useDiff(files: readonly DiffFile[], layout: Layout): DiffState {
  const rows = useMemo(() => new Map(files.map((file) => [file, rowsOf(file, layout)])), [files, layout]);
  const [folded, setFolded] = useState<ReadonlySet<DiffFile>>(new Set());
  const [cursor, setCursor] = useState<DiffCursor>();
  const latest = useRef({ cursor, folded, side: "new" as "old" | "new" });
  Object.assign(latest.current, { cursor, folded });
  useColouredAhead(files);

  const actions = useMemo((): DiffActions => {
    const setOpen: DiffActions["setOpen"] = (chosen, isOpen) => {
      setFolded((now) => new Set(isOpen ? [...now].filter((file) => !chosen.includes(file)) : [...now, ...chosen]));
      // Opening the file again should not scroll to where the cursor was.
      if (!isOpen) setCursor((now) => (now && chosen.includes(now.file) ? undefined : now));
    };
    const goTo: DiffActions["goTo"] = (file, line, arrival) => {
      if (latest.current.folded.has(file)) setOpen([file], true);
      setCursor({ file, line, arrival });
    };
    const lineFrom = (file: DiffFile, position: string | undefined): DiffLine | undefined => {
      const [row = -1, column = 0] = position?.split(":").map(Number) ?? [];
      return rows.get(file)?.[row]?.[column];
    };
    return {
      setOpen,
      goTo,
      click(file, position) {
        const line = lineFrom(file, position);
        if (!line) return;
        if (line.kind !== "context") latest.current.side = line.kind === "removed" ? "old" : "new";
        goTo(file, line, "click");
      },
      move(file, lines, region) {
        const { cursor: from, folded: closed, side } = latest.current;
        const stops = files
          .filter((other) => !closed.has(other))
          .flatMap((other) =>
            (rows.get(other) ?? []).filter((row) => stopIn(row, side)).map((row) => ({ other, row })),
          );
        const start = from?.file === file ? from.line : lineFrom(file, firstInView(region));
        const at = stops.findIndex(({ row }) => row.some((line) => line && line === start));
        const by = from?.file === file || !Number.isFinite(lines) ? lines : 0;
        const stop = stops[Math.max(0, Math.min(at + by, stops.length - 1))];
        if (stop) goTo(stop.other, stopIn(stop.row, side) as DiffLine, "step");
      },
      cross(side) {
        const from = latest.current.cursor;
        const row = from && rows.get(from.file)?.find((cells) => cells.some((line) => line === from.line));
        latest.current.side = side;
        if (row) goTo(from.file, stopIn(row, side) ?? from.line, "step");
      },
    };
  }, [files, rows]);

  return { rows, folded, cursor, actions };
}

export interface DiffCursor {
  file: DiffFile;
  line: DiffLine;
  arrival: Arrival;
}
