"use client";

import clsx from "clsx";
import { Plus } from "lucide-react";
import Link from "next/link";

import { type ReactNode, useRef } from "react";
import { useHotkeys } from "react-hotkeys-hook";
import type { InstanceSummary } from "@/server/views/instances";
import { Key } from "../ui/bits";
import { ButtonLink } from "../ui/button";
import { Loaded } from "../ui/loaded";
import { scrollIntoView } from "../ui/panes";
import { StatusIcon } from "../ui/status";
import { InstanceReview } from "./instance-review";
import { ReviewStart } from "./review-start";
import { FILTERS, useQueue, type View } from "./use-queue";

interface QueueItemProps {
  instance: InstanceSummary;
  href: string;
  isOpen: boolean;
  onOpen(): void;
}

function QueueItem({ instance, href, isOpen, onOpen }: QueueItemProps): ReactNode {
  return (
    <li>
      <Link
        href={href}
        prefetch={false}
        onNavigate={(event) => {
          event.preventDefault();
          onOpen();
        }}
        ref={isOpen ? scrollIntoView : undefined}
        aria-current={isOpen ? "page" : undefined}
        className={clsx(
          "flex scroll-mt-8 gap-2 rounded-md px-2 py-2 -outline-offset-2",
          isOpen ? "bg-accent-soft" : "hover:bg-sunken",
        )}
      >
        <span className="pt-px">
          <StatusIcon state={instance.state} />
        </span>
        <span className="min-w-0">
          <span className="line-clamp-2 text-sm leading-[1.15rem] font-medium wrap-anywhere">{instance.title}</span>
          <span className="mt-0.5 block truncate text-xs text-muted">
            {[instance.repo, instance.component].filter(Boolean).join(" · ")}
          </span>
        </span>
      </Link>
    </li>
  );
}

/** The queue, and beside it the open instance's evidence and decision. */
export function ReviewFrame(): ReactNode {
  const search = useRef<HTMLInputElement>(null);
  const { query, view, setView, groups, ordered, urlOf, open, openId: id } = useQueue();

  function move(step: number): void {
    const next = ordered[Math.max(0, ordered.findIndex((instance) => instance.instance_id === id) + step)];
    if (next) open(next.instance_id);
  }
  useHotkeys("j", () => move(1));
  useHotkeys("k", () => move(-1));
  useHotkeys("/", () => search.current?.focus(), { preventDefault: true, useKey: true });

  return (
    <div className="lg:grid lg:h-[calc(100dvh-3rem)] lg:grid-cols-[15rem_minmax(0,1fr)] 2xl:grid-cols-[18rem_minmax(0,1fr)] xl:grid-cols-[16.5rem_minmax(0,1fr)]">
      <nav
        aria-label="Review queue"
        className="flex min-h-0 flex-col bg-panel max-lg:max-h-64 max-lg:border-b lg:border-r"
      >
        <div className="flex gap-1.5 border-b p-2">
          <input
            ref={search}
            type="search"
            aria-label="Search the queue"
            placeholder="Search"
            value={view.q}
            onChange={(event) => setView({ q: event.target.value })}
            onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
            className="control"
          />
          <select
            aria-label="Show"
            value={view.show}
            onChange={(event) => setView({ show: event.target.value as View["show"] })}
            className="control w-28 shrink-0"
          >
            {Object.entries(FILTERS).map(([value, { label }]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </div>
        <div className="min-h-0 flex-1 overflow-y-auto px-1.5 pb-2">
          <Loaded query={query}>
            {(all) => (
              <>
                {groups.map(({ title, instances }) => (
                  <section key={title} aria-label={title}>
                    <h2 className="sticky top-0 flex justify-between bg-panel px-2 pt-2.5 pb-1 text-xs font-medium text-muted">
                      {title} <span className="tabular-nums">{instances.length}</span>
                    </h2>
                    <ul>
                      {instances.map((instance) => (
                        <QueueItem
                          key={instance.instance_id}
                          instance={instance}
                          href={urlOf(instance.instance_id)}
                          isOpen={instance.instance_id === id}
                          onOpen={() => open(instance.instance_id)}
                        />
                      ))}
                    </ul>
                  </section>
                ))}
                {groups.length === 0 && (
                  <p className="px-2 py-4 text-sm text-muted">
                    {all.length > 0 ? "Nothing matches." : "The queue is empty."}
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
          <span className="flex items-center gap-1 pr-1 text-xs text-muted max-lg:hidden">
            <Key>J</Key>
            <Key>K</Key> to move
          </span>
        </div>
      </nav>
      {id ? <InstanceReview key={id} id={id} /> : <ReviewStart />}
    </div>
  );
}
