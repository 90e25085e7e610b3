import clsx from "clsx";
import { ListFilter, LoaderCircle, SearchX, X } from "lucide-react";
import { useQueryStates } from "nuqs";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/form";
import { Empty } from "@/components/ui/page";
import { plural } from "@/server/engine/base";
import type { Sliced } from "@/server/grade";
import { type BoardChoice, FACET_NAMES, FACETS, FILTERS, isFiltered, labelOf } from "@/server/grade/rules";
import { NO_FILTERS } from "./board-page";
import { CHOICE } from "./choice";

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

/** The filters, each value with the number of instances that it would leave. A facet with one value is no choice. */
export function SliceBar({
  sliced,
  choice,
  isStale,
}: {
  sliced: Sliced;
  choice: BoardChoice;
  isStale: boolean;
}): ReactNode {
  const [, choose] = useQueryStates(CHOICE);
  const [isOpen, setOpen] = useState(false);
  const facets = FACET_NAMES.filter((facet) => sliced.facets[facet].length > 1 || choice[facet]);
  const chosen = FILTERS.filter((name) => choice[name]).length;
  const onPhone = isOpen ? "max-sm:basis-full" : "max-sm:hidden";
  return (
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
              <input
                type="date"
                aria-label={end === "until" ? "Fixed up to" : undefined}
                max="9999-12-31"
                value={choice[end] ?? ""}
                onChange={(event) => choose({ [end]: event.target.value || null })}
                className={clsx("control w-32 px-2", choice[end] && "border-accent bg-accent-soft text-ink")}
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
  );
}
