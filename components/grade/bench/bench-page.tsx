"use client";

import { useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { useQueryStates } from "nuqs";
import { type ReactNode, useEffect, useRef } from "react";
import { api } from "@/components/api";
import { BOARD_QUERY, BoardPage, SliceBar } from "@/components/grade/leaderboard/board-page";
import { CHOICE, SEARCH } from "@/components/grade/leaderboard/choice";
import { InstanceName } from "@/components/grade/systems/cells";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { SealedTag } from "@/components/release/releases/notices";
import { Tag } from "@/components/ui/bits";
import { SearchBox } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { Card, Empty, List, PageHeader } from "@/components/ui/page";
import { Pager } from "@/components/ui/table";
import { plural } from "@/server/engine/base";
import type { BenchView, Sliced } from "@/server/grade";
import { type BoardChoice, boardUrl, FACET_NAMES, FACETS, labelOf, UNKNOWN } from "@/server/grade/rules";

const MOST_VALUES = 6;

/** How the instances divide up. A bar is also a filter. */
function MakeUp({ sliced: { facets } }: { sliced: Sliced }): ReactNode {
  const [chosen, choose] = useQueryStates(CHOICE);
  const known = FACET_NAMES.filter((facet) => facets[facet].some(({ value }) => value !== UNKNOWN));
  if (known.length === 0) return null;
  return (
    <Card title="Make-up" body="space-y-4 px-4 py-3 text-sm">
      {known.map((facet) => {
        const total = facets[facet].reduce((sum, { instances }) => sum + instances, 0);
        const rest = facets[facet].length - MOST_VALUES;
        return (
          <fieldset key={facet} className="min-w-0 space-y-1">
            <legend className="text-xs font-medium text-muted">{FACETS[facet].title}</legend>
            {facets[facet].slice(0, MOST_VALUES).map(({ value, label, instances }) => (
              <button
                key={value}
                type="button"
                aria-pressed={chosen[facet] === value}
                onClick={() => choose({ [facet]: chosen[facet] === value ? null : value })}
                className="relative isolate flex w-full justify-between gap-2 rounded px-2 py-1 hover:bg-sunken aria-pressed:font-semibold aria-pressed:ring-1 aria-pressed:ring-accent"
              >
                <span
                  className="absolute inset-y-0 left-0 -z-10 rounded bg-accent-soft"
                  style={{ width: `${(100 * instances) / total}%` }}
                />
                <span className="truncate">{label}</span>
                <span className="tabular-nums">{instances}</span>
              </button>
            ))}
            {rest > 0 && <p className="px-2 text-xs text-muted">and {rest} more</p>}
          </fieldset>
        );
      })}
    </Card>
  );
}

function Row({ instance, bench }: { instance: BenchView["instances"][number]; bench: BenchView }): ReactNode {
  const { component, language, split, fixed_on, solved_by, withheld, has_erratum } = instance;
  const facts = [
    component && labelOf("component", component),
    language && labelOf("language", language),
    split && `${split} split`,
    fixed_on && `fixed ${fixed_on}`,
  ];
  return (
    <li className="flex justify-between gap-4 px-4 py-2.5">
      <div className="min-w-0">
        <InstanceName instance={instance} board={bench.release}>
          {withheld && <SealedTag />} {has_erratum && <Tag>Erratum</Tag>}
        </InstanceName>
        <p className="text-xs text-muted">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      {bench.systems > 0 && (
        <p className="shrink-0 text-right tabular-nums">
          {solved_by} of {bench.systems}
          <span className="block text-xs text-muted">solved it</span>
        </p>
      )}
    </li>
  );
}

function Bench({ choice, picker }: { choice: BoardChoice; picker: ReactNode }): ReactNode {
  const [{ q, offset }, setSearch] = useQueryStates(SEARCH);
  const query = useQuery(api.boards.instances.queryOptions({ input: { ...choice, q, offset }, ...BOARD_QUERY }));
  const box = useRef<HTMLInputElement>(null);
  useShortcut({ keys: "/", label: "Search the instances", group: "Instances" }, () => box.current?.focus());
  // A filter can leave fewer pages than the one that is open.
  const isPastTheEnd = offset > 0 && !query.isPlaceholderData && query.data?.instances.length === 0;
  useEffect(() => void (isPastTheEnd && setSearch({ offset: 0 })), [isPastTheEnd, setSearch]);
  const search = (
    <SearchBox
      ref={box}
      label="Search the instances"
      placeholder="Search titles and statements"
      maxLength={200}
      value={q}
      onValue={(text) => setSearch({ q: text, offset: 0 })}
      className="w-72 max-w-full"
    />
  );
  return (
    <>
      <PageHeader title="Instances" back={{ href: boardUrl(choice), label: "Leaderboard" }} actions={picker}>
        The bugs that the systems are ranked on.
      </PageHeader>
      <Loaded query={query}>
        {(bench) => (
          <>
            <SliceBar sliced={bench} choice={choice} isStale={query.isPlaceholderData} />
            <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,1fr)_18rem]">
              <Card title={plural(bench.matching, "instance")} actions={search}>
                {bench.matching === 0 && (
                  <Empty icon={SearchX} title="No instance matches">
                    Try fewer words, or fewer filters.
                  </Empty>
                )}
                <List of={bench.instances} aria-label="Instances" className="text-sm">
                  {(instance) => <Row key={instance.instance_id} instance={instance} bench={bench} />}
                </List>
                <Pager
                  offset={offset}
                  size={bench.page_size}
                  total={bench.matching}
                  onChange={(next) => setSearch({ offset: next })}
                />
              </Card>
              <MakeUp sliced={bench} />
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}

export function BenchPage(): ReactNode {
  return <BoardPage title="Instances">{(choice, picker) => <Bench choice={choice} picker={picker} />}</BoardPage>;
}
