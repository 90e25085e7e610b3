import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ComponentProps, Fragment, memo, type ReactNode, useMemo } from "react";
import { Tag } from "@/components/ui/bits";
import { clickedPosition, onLinesKey } from "@/components/viewers/keys";
import { heightOf, inBlocks, Lazy } from "@/components/viewers/lazy";
import { Folded, Line, Lines, Omitted } from "@/components/viewers/line";
import { inClass } from "@/components/viewers/paint";
import type { Anchors } from "@/components/viewers/use-anchors";
import { visiblePath } from "@/server/engine/base";
import { isTestPath } from "@/server/engine/languages";
import { type Finder, findIn } from "@/server/platform/rules";
import { type DiffFile, type DiffLine, lineAt, placeOf, type Row, readsAsCode, SIGNS } from "./parse";
import { changedWords, languageOf, syntaxIn } from "./strokes";
import type { DiffActions, DiffCursor } from "./use-diff";

const SHADES = {
  added: "bg-good-soft",
  removed: "bg-bad-soft",
  context: "",
  header: "bg-sunken text-muted",
  remark: "text-muted",
};

/** What every line of a file is drawn by. */
interface Shared {
  file: DiffFile;
  anchors: Anchors;
  quoted: ReadonlySet<DiffLine>;
  sought: Finder | undefined;
  cursor: DiffCursor | undefined;
}

interface CellProps extends Shared {
  line: DiffLine;
  /** In a split row. */
  side?: "old" | "new";
  position: string;
}

function Cell({ line, side, position, file, anchors, quoted, sought, cursor }: CellProps): ReactNode {
  const asCode = readsAsCode(file);
  const words = useMemo(() => changedWords(line), [line]);
  const found = sought ? inClass("found", findIn(line.text, sought)) : [];
  const isQuoted = quoted.has(line);
  const text = (
    <Folded
      text={line.text}
      layers={isQuoted ? [found] : [syntaxIn(line, languageOf(file.path)), words, found]}
      isOpen={cursor?.line === line && found.length > 0}
    />
  );
  // The left of a context line is only a copy.
  const isCopy = side === "old" && line.kind === "context";
  return (
    <Line
      numbers={asCode ? [line.new] : side ? [line[side]] : [line.old, line.new]}
      position={(line.new ?? line.old) === undefined ? undefined : position}
      place={placeOf(file, line)}
      anchors={isCopy ? { ...anchors, comment: undefined } : anchors}
      cursor={cursor?.line === line && !isCopy ? cursor : undefined}
      sign={asCode ? undefined : SIGNS[line.kind]}
      className={asCode ? undefined : SHADES[line.kind]}
    >
      {isQuoted ? <mark>{text}</mark> : text}
    </Line>
  );
}

interface BlockProps extends Shared {
  start: number;
  rows: readonly Row[];
  pinned: boolean;
}

const Block = memo(function Block({ start, rows, pinned, ...shared }: BlockProps): ReactNode {
  const draw = (row: Row, index: number): ReactNode => {
    const cell = (line: DiffLine | undefined, column: number): ReactNode => {
      const side = row.length === 1 ? undefined : column === 0 ? "old" : "new";
      return line ? (
        <Cell {...shared} line={line} side={side} position={`${start + index}:${column}`} />
      ) : (
        <div className="bg-page" />
      );
    };
    return (
      <Fragment key={index}>
        {row.length === 1 ? (
          cell(row[0], 0)
        ) : (
          <div className="grid grid-cols-2 divide-x">
            {cell(row[0], 0)}
            {cell(row[1], 1)}
          </div>
        )}
        {[...new Set(row)].map((line) => line && shared.anchors.noteAt(placeOf(shared.file, line)))}
      </Fragment>
    );
  };
  return (
    <Lazy height={heightOf(rows.map((row) => (row[0] ?? row[1])?.text.slice(0, 2000) ?? ""))} pinned={pinned}>
      {() => rows.map(draw)}
    </Lazy>
  );
});

function FileLines({
  rows,
  isShort,
  cursor,
  ...shared
}: Shared & { rows: readonly Row[]; isShort: boolean }): ReactNode {
  const { file, anchors, quoted } = shared;
  const blocks = useMemo(() => inBlocks(rows), [rows]);
  const noted = useMemo(() => new Set(anchors.noted.flatMap((place) => lineAt(file, place) ?? [])), [anchors, file]);
  return blocks.map(({ start, items }) => {
    const holds = (isWanted: (line: DiffLine) => boolean): boolean =>
      items.some((row) => row.some((line) => line && isWanted(line)));
    const hasCursor = cursor !== undefined && holds((line) => line === cursor.line);
    const pinned = isShort || hasCursor || holds((line) => noted.has(line) || quoted.has(line));
    return (
      <Block
        key={start}
        {...shared}
        start={start}
        rows={items}
        pinned={pinned}
        cursor={hasCursor ? cursor : undefined}
      />
    );
  });
}

export function Counts({ added, removed }: Pick<DiffFile, "added" | "removed">): ReactNode {
  return (
    <span className="flex shrink-0 gap-1.5 text-xs tabular-nums">
      <span className="text-good">+{added}</span>
      <span className="text-bad">−{removed}</span>
    </span>
  );
}

function whyNoLines({ isBinary, status, modeChange }: DiffFile): string {
  if (isBinary) return "A binary file.";
  if (status === "new file" || status === "deleted") return "The file is binary or empty.";
  return status || modeChange ? "No lines changed." : "No lines changed, or the file is binary.";
}

type FileDiffProps = ComponentProps<typeof FileLines> & { isOpen: boolean; actions: DiffActions; onSearch(): void };

export const FileDiff = memo(function FileDiff({ isOpen, actions, onSearch, ...props }: FileDiffProps): ReactNode {
  const { file, rows } = props;
  const path = visiblePath(file.path);
  const highest = file.lines.reduce((most, line) => Math.max(most, line.old ?? 0, line.new ?? 0), 0);
  return (
    <div data-file className="scroll-mt-[calc(max(var(--top),0px)+3rem)] overflow-clip rounded-lg border bg-panel">
      <div
        className={clsx(
          "sticky top-[calc(var(--top)+2.5rem)] z-10 flex items-center gap-2 bg-sunken pr-3",
          isOpen && "border-b",
        )}
      >
        <button
          type="button"
          aria-expanded={isOpen}
          className="flex min-h-9 min-w-0 flex-1 items-center gap-1.5 py-1 pl-2 text-left font-mono text-xs font-medium -outline-offset-2 wrap-anywhere"
          onClick={() => actions.setOpen([file], !isOpen)}
        >
          <ChevronRight className={clsx("size-3.5 shrink-0 text-muted", isOpen && "rotate-90")} />
          <span>
            {file.oldPath && <span className="text-muted">{visiblePath(file.oldPath)} → </span>}
            {path}
          </span>
        </button>
        {isTestPath(file.path) && <Tag>test</Tag>}
        {file.status && <Tag>{file.status}</Tag>}
        {file.modeChange && <Tag>{file.modeChange}</Tag>}
        <Counts {...file} />
      </div>
      {isOpen && (
        <Lines
          data-lines
          aria-label={readsAsCode(file) ? path : `Changes to ${path}`}
          highest={highest}
          className={clsx("scroll-mt-[calc(max(var(--top),0px)+5rem)]", !readsAsCode(file) && "py-0!")}
          onKeyDown={(event) =>
            onLinesKey(event, {
              move: (lines, region) => actions.move(file, lines, region),
              cross: actions.cross,
              search: onSearch,
            })
          }
          onClick={(event) => actions.click(file, clickedPosition(event))}
        >
          {rows.length === 0 ? <Omitted>{whyNoLines(file)}</Omitted> : <FileLines {...props} />}
        </Lines>
      )}
    </div>
  );
});
