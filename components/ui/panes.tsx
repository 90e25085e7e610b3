import { Tabs } from "radix-ui";
import { memo, type ReactNode, useRef } from "react";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { visible } from "@/server/engine/base";
import { Key } from "./bits";
import { useStable } from "./use-stable";

const GROUP = "Evidence";
const LAST_DIGIT = 9;

interface EvidenceTabProps {
  tab: string;
  label: string;
  count: number | undefined;
  place: number;
  onOpen(tab: string): void;
}

const EvidenceTab = memo(function EvidenceTab({ tab, label, count, place, onOpen }: EvidenceTabProps): ReactNode {
  const key = place <= LAST_DIGIT ? String(place) : undefined;
  useShortcut({ keys: key, label, group: GROUP }, () => onOpen(tab));
  return (
    <Tabs.Trigger
      value={tab}
      title={key && `Press ${key}`}
      aria-keyshortcuts={key}
      className="flex items-center gap-1.5 border-b-2 border-transparent px-2.5 py-2 text-sm font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink data-[state=active]:border-accent data-[state=active]:text-ink @max-3xl:px-1.5 @max-3xl:first:ml-1"
    >
      {label}
      {Boolean(count) && (
        <span className="rounded-full bg-accent-soft px-1.5 text-xs text-accent tabular-nums">{count}</span>
      )}
    </Tabs.Trigger>
  );
});

/** Scrolls the pane by half its height, or where it fits, the viewers in it that scroll by themselves. */
function scrollWithin(pane: HTMLElement | null, direction: 1 | -1): void {
  if (!pane) return;
  const boxes = pane.scrollHeight > pane.clientHeight ? [pane] : pane.querySelectorAll("[tabindex='0']");
  for (const box of boxes) box.scrollBy({ top: (direction * box.clientHeight) / 2 });
}

interface EvidenceTabsProps<Tab extends string> {
  /** When it changes, the tab's content starts afresh. */
  subject?: string;
  title: string;
  /** The line under the title. */
  about: ReactNode;
  tabs: readonly (readonly [tab: Tab, label: string, count?: number])[];
  open: Tab;
  onOpen(tab: Tab): void;
  children: ReactNode;
}

/** The middle pane of triage and of review. The number keys choose a tab. */
export function EvidenceTabs<Tab extends string>({
  subject,
  title,
  about,
  tabs,
  open,
  onOpen,
  children,
}: EvidenceTabsProps<Tab>): ReactNode {
  const panel = useRef<HTMLDivElement>(null);
  const openTab = useStable((tab: string) => onOpen(tab as Tab));
  const scrolling = { group: GROUP, repeats: true };
  useShortcut({ ...scrolling, keys: "shift+j", label: "Scroll down" }, () => scrollWithin(panel.current, 1));
  useShortcut({ ...scrolling, keys: "shift+k", label: "Scroll up" }, () => scrollWithin(panel.current, -1));
  return (
    <Tabs.Root value={open} onValueChange={openTab} className="flex min-h-0 min-w-0 flex-col">
      <header className="border-b bg-panel px-5 pt-3.5">
        <h1 className="text-[17px] leading-6 font-semibold tracking-tight wrap-anywhere">{visible(title)}</h1>
        <div className="mt-1 flex flex-wrap items-center gap-x-2.5">{about}</div>
        {/* It wraps, since a tab that has scrolled out of sight is never found. */}
        <Tabs.List aria-label="Evidence" className="@container -mx-2.5 mt-1 -mb-px flex flex-wrap">
          {tabs.map(([tab, label, count], index) => (
            <EvidenceTab key={tab} tab={tab} label={label} count={count} place={index + 1} onOpen={openTab} />
          ))}
          <span className="ml-auto flex items-center gap-1 pr-2.5 pl-2 text-xs text-muted @max-4xl:hidden" aria-hidden>
            <Key>1</Key>to<Key>{Math.min(tabs.length, LAST_DIGIT)}</Key>
          </span>
        </Tabs.List>
      </header>
      <Tabs.Content
        key={`${subject} ${open}`}
        ref={panel}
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
