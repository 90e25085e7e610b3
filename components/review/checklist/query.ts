import { type FetchQueryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api } from "@/components/api";
import { afterPaint } from "@/components/review/workbench/after-paint";
import type { ChecklistView, InstanceView } from "@/server/review";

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
