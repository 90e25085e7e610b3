import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { memo, type ReactNode, useMemo } from "react";
import { explain } from "@/components/api";
import { FEW_LINES, heightOf, inBlocks, Lazy, LINE_PX } from "@/components/viewers/lazy";
import { Line, Omitted } from "@/components/viewers/line";
import { inClass, paint, type Stroke } from "@/components/viewers/paint";
import type { Anchors } from "@/components/viewers/use-anchors";
import type { LineIndex } from "@/server/platform";
import { type Finder, findIn, WINDOW_BYTES, windowOfLine } from "@/server/platform/rules";
import { coloursOf } from "./colours";
import { type LogSource, type ReadWindow, windowQuery } from "./source";
import { type LogCursor, numberOf } from "./use-cursor";

/** Browsers cut an element off at 17 million pixels or so. In a huge log, what is not drawn takes less than its room. */
const MOST_PX = 6_000_000;
const USUAL_WINDOW_PX = (WINDOW_BYTES / 80) * LINE_PX;
const WINDOWS_A_GROUP = 64;

// The runners print no colour into a pipe. This is for the eye only: verdicts come from their structured reports.
const TINTS: readonly [RegExp, string][] = [
  [/^\s*(✖|FAILED |ERROR |E {2,}|Could not run:)/, "text-bad"],
  [/^\s*(✔|PASSED )/, "text-good"],
  [/^(▸ |STEP |\$ )/, "font-semibold"],
  [/^\s*(at |ℹ )/, "text-muted"],
];

interface WindowsProps {
  source: LogSource;
  lines: LineIndex | undefined;
  anchors: Anchors;
  cursor: LogCursor | null;
  mark: Finder | undefined;
  sought: Finder | undefined;
  /** The window that is drawn before anything is known to be on screen. */
  opening: number;
}

interface RowProps extends Pick<WindowsProps, "anchors" | "mark" | "sought"> {
  window: ReadWindow;
  row: number;
  line: number | undefined;
  colours: readonly Stroke[] | undefined;
  /** Given when it is on this row. */
  cursor: LogCursor | undefined;
}

/** Memoised, so that a move of the cursor draws two rows and not all. */
const Row = memo(function Row({ window, row, line, colours, anchors, cursor, mark, sought }: RowProps): ReactNode {
  const text = window.lines[row] ?? "";
  const rest = row === window.lines.length - 1 ? window.rest : "";
  const place = line === undefined ? undefined : { line, file: null };
  const failures = mark ? inClass("failure", findIn(text, mark, rest)) : [];
  const painted = paint(text, colours, failures, sought && inClass("found", findIn(text, sought, rest)));
  const isMarked = failures.length > 0;
  return (
    <>
      <Line
        numbers={[line]}
        position={`${window.index}:${row}`}
        place={place}
        anchors={anchors}
        cursor={cursor}
        className={isMarked ? "line-marked" : TINTS.find(([pattern]) => pattern.test(text))?.[1]}
      >
        {isMarked ? <mark className="bg-transparent font-semibold text-ink">{painted}</mark> : painted}
      </Line>
      {anchors.noteAt(place)}
    </>
  );
});

function Rows({
  window,
  source,
  lines,
  anchors,
  cursor,
  mark,
  sought,
}: WindowsProps & { window: ReadWindow }): ReactNode {
  const colours = useMemo(() => coloursOf(window.text, window.colours), [window]);
  const blocks = useMemo(() => inBlocks([...window.lines.keys()]), [window]);
  const { length } = window.lines;
  const firstNumber = numberOf(window, 0, lines) ?? Number.NaN;
  const pinnedRows = [
    ...anchors.noted.map(({ line }) => line - firstNumber),
    cursor?.window === window.index ? cursor.row : -1,
    window.index === 0 ? 0 : -1,
    window.index === source.windows - 1 ? length - 1 : -1,
  ];

  const draw = (row: number): ReactNode => (
    <Row
      key={row}
      window={window}
      row={row}
      anchors={anchors}
      mark={mark}
      sought={sought}
      line={row === 0 && window.continues ? undefined : numberOf(window, row, lines)}
      colours={colours[row]}
      cursor={cursor?.window === window.index && cursor.row === row ? cursor : undefined}
    />
  );

  const isShort = source.windows === 1 && length <= FEW_LINES;
  return blocks.map(({ start, items }) => (
    <Lazy
      key={start}
      height={heightOf(window.lines.slice(start, start + items.length))}
      pinned={isShort || pinnedRows.some((row) => row >= start && row < start + items.length)}
    >
      {() => items.map(draw)}
    </Lazy>
  ));
}

function Window({ index, height, ...props }: WindowsProps & { index: number; height: number }): ReactNode {
  const { data, error, refetch } = useQuery({ ...windowQuery(props.source, index), placeholderData: keepPreviousData });
  if (data) return <Rows window={data} {...props} />;
  return (
    <div style={{ height: props.source.windows > 1 ? height : LINE_PX, overflowAnchor: "none" }}>
      {error && (
        <div role="alert" className="sticky top-0">
          <Omitted>
            This part could not be loaded. {explain(error)}{" "}
            <button type="button" className="link" onClick={() => refetch()}>
              Try again
            </button>
          </Omitted>
        </div>
      )}
    </div>
  );
}

/** Groups of windows of blocks of lines, each drawn only near the screen, so the cost doesn't grow with the log. */
export const Windows = memo(function Windows(props: WindowsProps): ReactNode {
  const { source, lines, anchors, cursor, opening } = props;
  const groups = useMemo(() => inBlocks([...Array(source.windows).keys()], WINDOWS_A_GROUP), [source.windows]);
  const height = Math.min(USUAL_WINDOW_PX, Math.floor(MOST_PX / source.windows));
  const noted = lines ? anchors.noted.map(({ line }) => windowOfLine(lines, line)) : [];
  const pinned = new Set([opening, cursor?.window, ...noted]);
  return groups.map(({ start, items }) => (
    <Lazy key={start} height={items.length * height} shrinks pinned={items.some((index) => pinned.has(index))}>
      {() =>
        items.map((index) => (
          <Lazy key={index} height={height} pinned={pinned.has(index)}>
            {() => <Window index={index} height={height} {...props} />}
          </Lazy>
        ))
      }
    </Lazy>
  ));
});
