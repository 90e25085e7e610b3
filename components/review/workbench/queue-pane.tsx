import { keepPreviousData } from "@tanstack/react-query";
import clsx from "clsx";
import { Plus } from "lucide-react";
import { type MouseEvent, memo, type ReactNode, useRef } from "react";
import { api, usePolled } from "@/components/api";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { Tag } from "@/components/ui/bits";
import { ButtonLink } from "@/components/ui/button";
import { SearchBox, Select } from "@/components/ui/form";
import { Loaded } from "@/components/ui/notice";
import { scrollIntoView } from "@/components/ui/panes";
import { StatusIcon } from "@/components/ui/status";
import { Lazy } from "@/components/viewers/lazy";
import { plural, visible } from "@/server/engine/base";
import type { InstanceSummary, QueueView } from "@/server/review";
import { FILTERS, LACKS, QUEUE_PAGE } from "@/server/review/rules";
import type { Queue } from "./use-queue";
import { useView, type View, withView } from "./use-view";
import { WorkflowDialog } from "./workflow-dialog";

/** It divides a page. */
const BLOCK_ITEMS = 10;
/** A guess, until a block has been drawn and measured. */
const ITEM_PX = 88;

interface Links {
  /** The filters and the tab, as the end of an address. */
  search: string;
  goTo(url: string): void;
}

interface ItemProps extends Links {
  instance: InstanceSummary;
  isOpen: boolean;
}

/** The most pressing comes first. */
function Readiness({ lacks }: Pick<InstanceSummary, "lacks">): ReactNode {
  const text =
    lacks
      .toReversed()
      .map((lack) => LACKS[lack])
      .join(" · ") || "Ready";
  const tone = lacks.length === 0 ? "text-good" : lacks.every((lack) => lack === "probe") ? "text-muted" : "text-warn";
  return (
    <span title={text} className={clsx("block truncate text-xs", tone)}>
      {text}
    </span>
  );
}

/** The rows above it are drawn later, and push it away. So it is brought back until the reader scrolls. */
function keepInView(row: HTMLAnchorElement): () => void {
  const observer = new ResizeObserver(() => scrollIntoView(row));
  const listening = new AbortController();
  const stop = (): void => {
    observer.disconnect();
    listening.abort();
  };
  scrollIntoView(row);
  observer.observe(row.closest("section") ?? row);
  for (const event of ["wheel", "pointerdown"]) {
    row.closest("nav")?.addEventListener(event, stop, { signal: listening.signal, passive: true });
  }
  return stop;
}

const Item = memo(function Item({ instance, search, isOpen, goTo }: ItemProps): ReactNode {
  const { turn, given, needed, is_assigned_to_me } = instance.progress;
  function openInPlace(event: MouseEvent<HTMLAnchorElement>): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    goTo(event.currentTarget.href);
  }
  return (
    <li>
      <a
        href={`/review/${instance.instance_id}${search}`}
        onClick={openInPlace}
        ref={isOpen ? keepInView : undefined}
        aria-current={isOpen ? "page" : undefined}
        // J and K move through the queue, so Tab needn't.
        tabIndex={isOpen ? 0 : -1}
        className={clsx(
          "flex scroll-mt-8 gap-2 rounded-md px-2 py-2 -outline-offset-2",
          isOpen ? "bg-accent-soft" : "hover:bg-sunken",
        )}
      >
        <span className="pt-px">
          <StatusIcon state={instance.state} />
        </span>
        <span className="min-w-0 flex-1">
          <span className="line-clamp-2 text-sm leading-[1.15rem] font-medium wrap-anywhere">
            {visible(instance.title)}
          </span>
          <span className="mt-0.5 flex items-center gap-1 text-xs text-muted">
            <span className="flex-1 truncate">{[instance.repo, instance.component].filter(Boolean).join(" · ")}</span>
            {turn === "draft" ? <Tag>draft</Tag> : is_assigned_to_me && <Tag>yours</Tag>}
            {instance.state === "verified" && given > 0 && <Tag>{`${given} of ${needed}`}</Tag>}
          </span>
          {instance.state === "verified" && <Readiness lacks={instance.lacks} />}
        </span>
      </a>
    </li>
  );
});

type Group = QueueView["groups"][number];

function countOf({ total, drafts }: Group): string {
  return drafts > 0 ? `${total - drafts} pending, ${plural(drafts, "draft")}` : String(total);
}

interface QueueGroupProps extends Links {
  group: Group;
  /** Where the page that `group` came in starts. */
  offset: number;
  openId: string | undefined;
}

interface BlockProps extends Omit<QueueGroupProps, "offset"> {
  /** In its group. */
  start: number;
  size: number;
  /** Those of it that came with the open instance. */
  known: InstanceSummary[];
}

/** Far from the open instance, it fetches its own page of the queue, which it shares with its neighbours. */
function Block({ group, start, size, known, openId, ...links }: BlockProps): ReactNode {
  const { show, q } = useView().view;
  const inPage = start % QUEUE_PAGE;
  const isWhole = known.length === size;
  const { data } = usePolled(
    api.instances.queue.queryOptions({
      input: { show, q, offset: group.offset + start - inPage },
      enabled: !isWhole,
      placeholderData: keepPreviousData,
      gcTime: 0,
    }),
  );
  const fetched = data?.groups.find(({ title }) => title === group.title)?.instances.slice(inPage, inPage + size);
  const instances = isWhole ? known : (fetched ?? known);
  return (
    <ul style={instances.length < size ? { minHeight: size * ITEM_PX } : undefined}>
      {instances.map((instance) => (
        <Item key={instance.instance_id} instance={instance} isOpen={instance.instance_id === openId} {...links} />
      ))}
    </ul>
  );
}

/** Of a long group, only the open instance and those near the screen are fetched and drawn. */
const QueueGroup = memo(function QueueGroup({ offset, ...props }: QueueGroupProps): ReactNode {
  const { group, openId } = props;
  const isAllHere = group.instances.length === group.total;
  const most = isAllHere ? group.total : BLOCK_ITEMS;
  const first = Math.max(offset - group.offset, 0);
  const blocks = Array.from({ length: Math.ceil(group.total / most) }, (_unused, block) => {
    const start = block * most;
    const size = Math.min(most, group.total - start);
    return { start, size, known: group.instances.slice(Math.max(start - first, 0), Math.max(start + size - first, 0)) };
  });
  return (
    <section aria-label={group.title}>
      <h2 className="sticky top-0 z-10 flex justify-between bg-panel px-2 pt-2.5 pb-1 text-xs font-medium text-muted">
        {group.title} <span className="tabular-nums">{countOf(group)}</span>
      </h2>
      {blocks.map((block) => (
        <Lazy
          key={block.start}
          height={block.size * ITEM_PX}
          pinned={isAllHere || block.known.some(({ instance_id }) => instance_id === openId)}
        >
          {() => <Block {...props} {...block} />}
        </Lazy>
      ))}
    </section>
  );
});

const SHOWN = Object.fromEntries(Object.entries(FILTERS).map(([show, { label }]) => [show, label]));

export function QueuePane({ queue }: { queue: Queue }): ReactNode {
  const searchField = useRef<HTMLInputElement>(null);
  const { query, ordered, open, openId, goTo } = queue;
  const { view, setView } = useView();
  const search = withView(view);

  function move(step: number): void {
    const next = ordered[Math.max(0, ordered.findIndex((instance) => instance.instance_id === openId) + step)];
    if (next) open(next.instance_id);
  }
  useShortcut({ keys: "j", label: "Next instance", group: "Queue", repeats: true }, () => move(1));
  useShortcut({ keys: "k", label: "Previous instance", group: "Queue", repeats: true }, () => move(-1));
  useShortcut({ keys: "/", label: "Search the queue", group: "Queue" }, () => searchField.current?.focus());

  return (
    <nav
      aria-label="Review queue"
      className="flex min-h-0 flex-col bg-panel max-lg:max-h-64 max-lg:border-b lg:border-r"
    >
      <div className="flex gap-1.5 border-b p-2">
        <SearchBox
          ref={searchField}
          label="Search the queue"
          placeholder="Search"
          maxLength={300}
          value={view.q}
          onValue={(text) => setView({ q: text })}
          onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
        />
        <Select
          label="Show"
          value={view.show}
          options={SHOWN}
          onChange={(show) => setView({ show: show as View["show"] })}
          className="w-28 shrink-0"
        />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard */}
      <div tabIndex={0} className="min-h-0 flex-1 overflow-y-auto px-1.5 pb-2 -outline-offset-2">
        <Loaded query={query}>
          {({ groups, offset, unfiltered }) => (
            <>
              {groups.map((group) => (
                <QueueGroup
                  key={group.title}
                  group={group}
                  offset={offset}
                  openId={openId}
                  search={search}
                  goTo={goTo}
                />
              ))}
              {groups.length === 0 && (
                <p className="px-2 py-4 text-sm text-muted">
                  {unfiltered.instances > 0 ? "Nothing matches." : "The queue is empty."}
                </p>
              )}
            </>
          )}
        </Loaded>
      </div>
      <div className="flex items-center justify-between border-t p-2">
        <ButtonLink href="/add" small icon={Plus}>
          Add a bug
        </ButtonLink>
        <WorkflowDialog />
      </div>
    </nav>
  );
}
