"use client";

import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { useHotkeys } from "react-hotkeys-hook";
import { Key } from "./bits";

interface EvidenceTabsProps<Tab extends string> {
  title: string;
  /** The line under the title. */
  about: ReactNode;
  tabs: readonly (readonly [Tab, string])[];
  open: Tab;
  onOpen(tab: Tab): void;
  children: ReactNode;
}

/** The middle pane of triage and of review. The number keys choose a tab. */
export function EvidenceTabs<Tab extends string>({
  title,
  about,
  tabs,
  open,
  onOpen,
  children,
}: EvidenceTabsProps<Tab>): ReactNode {
  const keys = tabs.map((_tab, index) => String(index + 1));
  useHotkeys(keys, (_event, pressed) => onOpen(tabs[Number(pressed.keys?.[0]) - 1]?.[0] ?? open));
  return (
    <Tabs.Root value={open} onValueChange={(tab) => onOpen(tab as Tab)} className="flex min-h-0 min-w-0 flex-col">
      <header className="border-b bg-panel px-5 pt-3.5">
        <h1 className="text-[17px] leading-6 font-semibold tracking-tight wrap-anywhere">{title}</h1>
        <div className="mt-1 flex flex-wrap items-center gap-x-2.5">{about}</div>
        <Tabs.List aria-label="Evidence" className="-mx-2.5 mt-1 -mb-px flex overflow-x-auto">
          {tabs.map(([tab, label], index) => (
            <Tabs.Trigger
              key={tab}
              value={tab}
              title={`Press ${keys[index]}`}
              aria-keyshortcuts={keys[index]}
              className="border-b-2 border-transparent px-2.5 py-2 text-sm font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink data-[state=active]:border-accent data-[state=active]:text-ink"
            >
              {label}
            </Tabs.Trigger>
          ))}
          <span
            className="ml-auto flex items-center gap-1 pr-2.5 pl-2 text-xs text-muted max-[1400px]:hidden"
            aria-hidden
          >
            <Key>1</Key>to<Key>{keys.length}</Key>
          </span>
        </Tabs.List>
      </header>
      <Tabs.Content
        key={open}
        value={open}
        className="relative min-h-0 flex-1 overflow-y-auto p-4 -outline-offset-2 sm:px-5"
      >
        {children}
      </Tabs.Content>
    </Tabs.Root>
  );
}

/** A part of the pane on the right. */
export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="border-b p-4 last:border-b-0">
      <h2 className="mb-2 text-xs font-medium text-muted">{title}</h2>
      {children}
    </section>
  );
}

export const scrollIntoView = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: "nearest" });
