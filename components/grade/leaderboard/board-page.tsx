import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ListFilter, LoaderCircle, SearchX, Trophy, X } from "lucide-react";
import { useQueryStates } from "nuqs";
import { type ReactNode, useMemo, useState } from "react";
import { api } from "@/components/api";
import { useMay } from "@/components/platform/accounts/me";
import { Button, ButtonLink } from "@/components/ui/button";
import { DayInput, Select, SplitPicker } from "@/components/ui/form";
import { LoadedPage, Notice } from "@/components/ui/notice";
import { Empty, PageHeader } from "@/components/ui/page";
import { plural } from "@/server/engine/base";
import type { BoardSummary, Sliced } from "@/server/grade";
import {
  type BoardChoice,
  FACET_NAMES,
  FACETS,
  FILTERS,
  isFiltered,
  labelOf,
  NOT_GRADED_HERE,
} from "@/server/grade/rules";
import { CHOICE, choiceOf, PAIR_CHOICE } from "./choice";
import { ImportResults } from "./import-results";

/** The server has just rendered the answer, and the last one stays on show while a filter's next is on its way. */
export const BOARD_QUERY = { staleTime: 5000, placeholderData: keepPreviousData } as const;

export const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, null]));

const GROUPS = { release: "Graded here", reported: "Reported, not graded here" };

function BoardPicker({ boards, choice }: { boards: readonly BoardSummary[]; choice: BoardChoice }): ReactNode {
  const [, choose] = useQueryStates({ ...CHOICE, ...PAIR_CHOICE });
  const isReported = boards.some(({ name, kind }) => name === choice.name && kind === "reported");
  return (
    <>
      <select
        aria-label="Release"
        value={choice.name}
        onChange={(event) => choose({ ...NO_FILTERS, release: event.target.value, split: null, a: null, b: null })}
        className="control w-auto max-w-56 min-w-24 truncate"
      >
        {Object.entries(GROUPS).map(([kind, label]) => {
          const own = boards.filter((board) => board.kind === kind);
          return (
            own.length > 0 && (
              <optgroup key={kind} label={label}>
                {own.map(({ name }) => (
                  <option key={name}>{name}</option>
                ))}
              </optgroup>
            )
          );
        })}
      </select>
      {!isReported && <SplitPicker split={choice.split} onChange={(split) => choose({ split })} />}
    </>
  );
}

function NoBoard({ title }: { title: string }): ReactNode {
  const isCurator = useMay("curator");
  const actions = (
    <>
      <ButtonLink href="/releases">Go to releases</ButtonLink>
      <ImportResults />
    </>
  );
  return (
    <>
      <PageHeader title={title} />
      <div className="rounded-lg border bg-panel">
        <Empty icon={Trophy} title="Nothing has been released yet" action={isCurator && actions}>
          Systems are ranked on a release.
          {isCurator && " Approve some instances and publish them, or import results that were graded elsewhere."}
        </Empty>
      </div>
    </>
  );
}

interface BoardPageProps {
  title: string;
  children(choice: BoardChoice, picker: ReactNode): ReactNode;
}

/** A page about the board and the slice that its address names. */
export function BoardPage({ title, children }: BoardPageProps): ReactNode {
  const boards = useQuery(api.boards.list.queryOptions());
  const [values] = useQueryStates(CHOICE);
  const choice = useMemo(() => choiceOf(values, boards.data ?? []), [values, boards.data]);
  return (
    <LoadedPage query={boards}>
      {(all) => (choice ? children(choice, <BoardPicker boards={all} choice={choice} />) : <NoBoard title={title} />)}
    </LoadedPage>
  );
}

const DATES = { since: "Fixed from", until: "to" } as const;

export function ClearFilters(): ReactNode {
  const [, choose] = useQueryStates(CHOICE);
  return (
    <Button tone="quiet" icon={X} onClick={() => choose(NO_FILTERS)}>
      Clear filters
    </Button>
  );
}

export function EmptySlice({ choice }: { choice: BoardChoice }): ReactNode {
  return (
    <div className="rounded-lg border bg-panel">
      {isFiltered(choice) ? (
        <Empty icon={SearchX} title="No instance matches all these filters">
          Take one off, or clear them.
        </Empty>
      ) : (
        <Empty icon={SearchX} title="This split is empty">
          The release has one repository, and the splits never share one.
        </Empty>
      )}
    </div>
  );
}

type SliceBarProps = { sliced: Sliced; choice: BoardChoice; isStale: boolean };

/** The filters, each value with the number of instances that it would leave. A facet with one value is no choice. */
export function SliceBar({ sliced, choice, isStale }: SliceBarProps): ReactNode {
  const [, choose] = useQueryStates(CHOICE);
  const [isOpen, setOpen] = useState(false);
  const facets = FACET_NAMES.filter((facet) => sliced.facets[facet].length > 1 || choice[facet]);
  const chosen = FILTERS.filter((name) => choice[name]).length;
  const onPhone = isOpen ? "max-sm:basis-full" : "max-sm:hidden";
  return (
    <>
      <search aria-label="Slice" className="flex flex-wrap items-center gap-2">
        {(facets.length > 0 || sliced.has_dates) && (
          <Button icon={ListFilter} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)} className="sm:hidden">
            Filters{chosen > 0 && ` (${chosen})`}
          </Button>
        )}
        {facets.map((facet) => {
          const value = choice[facet] ?? null;
          const counted = sliced.facets[facet].map((each) => [each.value, `${each.label} (${each.instances})`]);
          return (
            <Select
              key={facet}
              label={FACETS[facet].title}
              none={FACETS[facet].title}
              value={value}
              options={{ ...(value && { [value]: labelOf(facet, value) }), ...Object.fromEntries(counted) }}
              onChange={(next) => choose({ [facet]: next })}
              className={clsx("field-sizing-content sm:w-auto sm:max-w-52", onPhone, isOpen && "max-sm:order-last")}
            />
          );
        })}
        {sliced.has_dates && (
          <div className={clsx("flex items-center gap-2", onPhone, isOpen && "max-sm:order-last")}>
            {(["since", "until"] as const).map((end) => (
              <label key={end} className="flex min-w-0 items-center gap-2 text-sm whitespace-nowrap text-muted">
                {DATES[end]}
                <DayInput
                  aria-label={end === "until" ? "Fixed up to" : undefined}
                  value={choice[end]}
                  onChange={(day) => choose({ [end]: day })}
                  className={clsx("w-32 px-2", choice[end] && "border-accent bg-accent-soft text-ink")}
                />
              </label>
            ))}
          </div>
        )}
        {chosen > 0 && <ClearFilters />}
        <p role="status" className="ml-auto flex items-center gap-1.5 text-sm font-medium tabular-nums">
          {isStale && <LoaderCircle aria-label="Updating" className="size-3.5 text-muted motion-safe:animate-spin" />}
          {plural(sliced.total, "instance")}
        </p>
      </search>
      {sliced.kind === "reported" && (
        <Notice tone="muted" title="Not graded here">
          {NOT_GRADED_HERE}
        </Notice>
      )}
    </>
  );
}
