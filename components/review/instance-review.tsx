"use client";

import { useQuery } from "@tanstack/react-query";
import { parseAsInteger, useQueryState } from "nuqs";
import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { useHotkeys } from "react-hotkeys-hook";
import { isActive } from "@/server/domain/states";
import type { InstanceView } from "@/server/views/instances";
import { api, pollWhile } from "../api";
import { Key, Tag } from "../ui/bits";
import { CopyButton } from "../ui/copy-button";
import { Loaded } from "../ui/loaded";
import { Status } from "../ui/status";
import { DecisionPane } from "./decision-pane";
import { Evidence } from "./evidence";
import { TABS, type Tab, useQueue } from "./use-queue";

const TAB_ORDER = Object.keys(TABS) as Tab[];
const TAB_KEYS = TAB_ORDER.map((_tab, index) => String(index + 1));

function EvidencePane({ instance }: { instance: InstanceView }): ReactNode {
  const { view, setView } = useQueue();
  // What went wrong matters more than the issue, where something did.
  const open = view.tab ?? (instance.verified ? "issue" : "runs");
  useHotkeys(TAB_KEYS, (_event, { keys }) => setView({ tab: TAB_ORDER[Number(keys?.[0]) - 1] }));
  return (
    <Tabs.Root
      value={open}
      onValueChange={(tab) => setView({ tab: tab as Tab })}
      className="flex min-h-0 min-w-0 flex-col"
    >
      <header className="border-b bg-panel px-5 pt-3.5">
        <h1 className="text-[17px] leading-6 font-semibold tracking-tight wrap-anywhere">{instance.title}</h1>
        <div className="mt-1 flex flex-wrap items-center gap-x-2.5">
          <Status state={instance.state} />
          <span className="flex min-w-0 items-center font-mono text-xs text-muted wrap-anywhere">
            {instance.instance_id}
            <CopyButton text={instance.instance_id} what="the id" />
          </span>
          <Tag>{instance.source_kind === "npm" ? "npm release" : "git commit"}</Tag>
          {instance.component && <Tag>{instance.component}</Tag>}
        </div>
        <Tabs.List aria-label="Evidence" className="-mx-2.5 mt-1 -mb-px flex overflow-x-auto">
          {TAB_ORDER.map((tab, index) => (
            <Tabs.Trigger
              key={tab}
              value={tab}
              title={`Press ${TAB_KEYS[index]}`}
              aria-keyshortcuts={TAB_KEYS[index]}
              className="border-b-2 border-transparent px-2.5 py-2 text-sm font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink data-[state=active]:border-accent data-[state=active]:text-ink"
            >
              {TABS[tab]}
            </Tabs.Trigger>
          ))}
          <span
            className="ml-auto flex items-center gap-1 pr-2.5 pl-2 text-xs text-muted max-[1400px]:hidden"
            aria-hidden
          >
            <Key>1</Key>to<Key>{TAB_KEYS.length}</Key>
          </span>
        </Tabs.List>
      </header>
      <Tabs.Content
        key={open}
        value={open}
        className="relative min-h-0 flex-1 overflow-y-auto p-4 -outline-offset-2 sm:px-5"
      >
        <Evidence instance={instance} tab={open} />
      </Tabs.Content>
    </Tabs.Root>
  );
}

export function InstanceReview({ id }: { id: string }): ReactNode {
  const [verification] = useQueryState("verification", parseAsInteger);
  const query = useQuery(
    api.instances.get.queryOptions({
      input: { id, verification: verification ?? undefined },
      refetchInterval: ({ state }) => pollWhile(isActive(state.data?.job?.state)),
    }),
  );
  return (
    <Loaded query={query}>
      {(instance) => (
        <div className="min-h-0 lg:grid lg:grid-cols-[minmax(0,1fr)_16rem] xl:grid-cols-[minmax(0,1fr)_18rem]">
          <EvidencePane instance={instance} />
          <DecisionPane instance={instance} />
        </div>
      )}
    </Loaded>
  );
}
