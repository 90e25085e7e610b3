import clsx from "clsx";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, startTransition, useState } from "react";
import { plural } from "@/server/engine/base";
import { Button } from "./button";

/** The rows that `isFirst` keeps of a long list, and the button under them. The rest is drawn without holding up the page. */
export function useFirst<Row>(rows: readonly Row[], noun: string, isFirst: number | RowTest<Row>): [Row[], ReactNode] {
  const [isWhole, setWhole] = useState(false);
  const shown = rows.filter((row, at) => isWhole || (typeof isFirst === "number" ? at < isFirst : isFirst(row, at)));
  const button = shown.length < rows.length && (
    <div className="border-t p-1.5 text-center">
      <Button tone="quiet" small onClick={() => startTransition(() => setWhole(true))}>
        Show {plural(rows.length - shown.length, `more ${noun}`)}
      </Button>
    </div>
  );
  return [shown, button];
}

type RowTest<Row> = (row: Row, position: number) => boolean;

/** One page of a list that is all at hand, and the pager for it. */
export function usePage<Row>(rows: readonly Row[], size = 100): { shown: Row[]; pager: ReactNode } {
  const [asked, setOffset] = useState(0);
  const offset = asked < rows.length ? asked : 0;
  return {
    shown: rows.slice(offset, offset + size),
    pager: <Pager offset={offset} size={size} total={rows.length} onChange={setOffset} />,
  };
}

interface PagerProps {
  /** What it pages through, where there are two. */
  what?: string;
  offset: number;
  size: number;
  total: number;
  onChange(offset: number): void;
}

export function Pager({ what = "", offset, size, total, onChange }: PagerProps): ReactNode {
  if (total <= size && offset === 0) return null;
  const previous = Math.max(offset - size, 0);
  const next = offset + size;
  return (
    <div className="flex items-center justify-end gap-2 border-t px-4 py-2 text-sm text-muted tabular-nums">
      {what} {Math.min(offset + 1, total)} to {Math.min(next, total)} of {total}
      <Button
        small
        repeats
        icon={ChevronLeft}
        aria-label={`Previous ${what.toLowerCase() || "page"}`}
        disabled={offset === 0}
        onClick={() => onChange(previous)}
      />
      <Button
        small
        repeats
        icon={ChevronRight}
        aria-label={`Next ${what.toLowerCase() || "page"}`}
        disabled={next >= total}
        onClick={() => onChange(next)}
      />
    </div>
  );
}

interface OlderPagerProps {
  /** The id that this page is before, and the one that the next is. Null for the newest page, and for no next. */
  before: number | null;
  older: number | null;
  onTurn(before: number | null): unknown;
}

/** For a list that runs from the newest back, and has no total. A list of one page shows none. */
export function OlderPager({ before, older, onTurn }: OlderPagerProps): ReactNode {
  if (!before && !older) return null;
  return (
    <>
      <Button small disabled={!before} onClick={() => onTurn(null)}>
        Newest
      </Button>
      <Button small repeats disabled={!older} onClick={() => onTurn(older)}>
        Older
      </Button>
    </>
  );
}

type Heading = string | readonly [title: string, className: string];

/** A table that scrolls sideways on a phone instead of widening the page. */
export function Table({ columns, children }: { columns: readonly Heading[]; children: ReactNode }): ReactNode {
  return (
    <div className="relative overflow-x-auto">
      <table className="data-table">
        <thead>
          <tr>
            {columns.map((column) => {
              const [title, className] = typeof column === "string" ? [column] : column;
              return (
                <th key={title} scope="col" className={className}>
                  {title || <span className="sr-only">Actions</span>}
                </th>
              );
            })}
          </tr>
        </thead>
        {children}
      </table>
    </div>
  );
}

export type Column<Row> = [title: string, className: string, cell: (row: Row) => ReactNode];

interface DataTableProps<Row> {
  rows: readonly Row[];
  rowClass?: string;
  children(column: (...column: Column<Row>) => Column<Row>): Column<Row>[];
}

/** A table that is declared column by column. A heading is aligned and hidden as its cells are. */
export function DataTable<Row extends object>({ rows, rowClass, children }: DataTableProps<Row>): ReactNode {
  const columns = children((...column) => column);
  return (
    <Table columns={columns.map(([title, className]) => [title, clsx(className.match(/text-right|max-\w+:hidden/g))])}>
      <tbody>
        {rows.map((row, position) => (
          <tr key={"id" in row ? String(row.id) : position} className={rowClass}>
            {columns.map(([title, className, cell]) => (
              <td key={title} className={className}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
