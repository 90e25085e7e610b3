import { type FetchQueryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { type ReactNode, useEffect } from "react";
import { api } from "@/components/api";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { afterPaint } from "@/components/review/workbench/after-paint";
import { type State, StatusIcon } from "@/components/ui/status";
import type { ChecklistView, InstanceView } from "@/server/review";
import type { Check } from "@/server/review/rules";

const LOOKS: Record<Check["state"], [word: string, icon: State, surface: string]> = {
  passed: ["Passed", "passed", "text-muted hover:bg-sunken hover:text-ink"],
  look: ["Needs a look", "error", "bg-warn-soft hover:brightness-95"],
  failed: ["Failed", "failed", "bg-bad-soft font-medium hover:brightness-95"],
  not_checked: ["Not checked", "queued", "text-muted hover:bg-sunken hover:text-ink"],
};

export function CheckLine({ check: { id, state, text }, onOpen }: { check: Check; onOpen(): void }): ReactNode {
  const [word, icon, surface] = LOOKS[state];
  useShortcut({ label: text, group: "Checklist" }, onOpen);
  return (
    <li>
      <button
        type="button"
        data-check={id}
        title={`${word}. Open the evidence`}
        onClick={onOpen}
        className={clsx(
          "flex w-full gap-2 rounded-md px-2 py-1 text-left text-sm leading-4 -outline-offset-2",
          surface,
        )}
      >
        <StatusIcon state={icon} label={`${word}:`} />
        <span className="line-clamp-4 min-w-0 flex-1 wrap-anywhere">{text}</span>
      </button>
    </li>
  );
}

export function checklistQuery(id: string, verification?: number): FetchQueryOptions<ChecklistView> {
  return afterPaint(api.checklist.get.queryOptions({ input: { id, verification } }));
}

/** Undefined for the current evidence, which is asked for without a verification. */
export const pinnedTo = ({ is_current, verification }: InstanceView): number | undefined =>
  is_current ? undefined : verification?.id;

/** The checklist of exactly this version and verification. While only another's is at hand, it is undefined. */
export function useChecklist(instance: InstanceView): {
  checklist: ChecklistView | undefined;
  query: UseQueryResult<ChecklistView>;
} {
  const query = useQuery(checklistQuery(instance.instance_id, pinnedTo(instance)));
  const { data, refetch } = query;
  const wanted = `${instance.version} ${instance.verification?.id ?? null}`;
  const held = data && `${data.version} ${data.verification_id}`;
  useEffect(() => {
    if (held && held !== wanted) void refetch();
  }, [held, wanted, refetch]);
  return { checklist: held === wanted ? data : undefined, query };
}
