import { keepPreviousData, type UseQueryResult, useMutationState, useQuery } from "@tanstack/react-query";
import { usePathname, useSearchParams } from "next/navigation";
import { startTransition, useCallback, useEffect, useLayoutEffect, useMemo, useOptimistic, useRef } from "react";
import { api, client, pollWhile } from "@/components/api";
import { useStatus } from "@/components/main/system/system-page";
import type { InstanceSummary, QueueView } from "@/server/review";
import { isMyTurn } from "@/server/review/rules";
import { useView, withView } from "./use-view";

const idIn = (pathname: string): string | undefined => pathname.split("/")[2];

/** The instance that the address names, and how to go to another's address. */
function useOpenInstance(): [openId: string | undefined, goTo: (url: string) => void] {
  // The router follows the address in a transition, which every answer from the server would put off.
  const [openId, showAtOnce] = useOptimistic(idIn(usePathname()));
  const search = useSearchParams().toString();
  const shownSearch = useRef(search);
  useLayoutEffect(() => {
    shownSearch.current = search;
  });

  const goTo = useCallback(
    (url: string) => {
      const { pathname, searchParams } = new URL(url, window.location.href);
      startTransition(() => {
        // One instance's pinned verification, run or line must not be applied to the next.
        if (searchParams.toString() === shownSearch.current) showAtOnce(idIn(pathname));
        // Not router.push: while it waited for the server, the next key would act on the instance being left.
        window.history.pushState(null, "", url);
      });
    },
    [showAtOnce],
  );
  return [openId, goTo];
}

/** So many on each side of the open instance are kept at hand, so that no key waits for the server. */
const IN_REACH = 15;

/** The page of the queue that was fetched for an open instance. */
type Near = QueueView & { around: string | undefined };

export interface Queue {
  query: UseQueryResult<Near>;
  /** Of what passes the filters, those near the open one, in the order shown. Empty while it is not known where that is. */
  ordered: InstanceSummary[];
  /** False while the answer on show is for other filters, or for another part of the queue. */
  isSettled: boolean;
  leaving: string[];
  /** The next, after the open one, that waits for the reader. */
  nextId: string | undefined;
  /** Moving to another instance keeps the filters and the tab. */
  urlOf(instanceId: string | undefined): string;
  openId: string | undefined;
  open(instanceId: string | undefined): void;
  /** Stays the same function. */
  goTo(url: string): void;
}

/** Those whose decision or skip is on its way to the server. */
export function useLeaving(): string[] {
  return useMutationState({
    filters: { status: "pending", predicate: ({ meta }) => meta?.leavesTheQueue === true },
    select: ({ state }) => (state.variables as { id: string }).id,
  });
}

/** The open instance is not in the key, so that a move neither asks again nor brings back an older answer. */
function useNear(openId: string | undefined): UseQueryResult<Near> {
  const { show, q } = useView().view;
  const isBusy = Boolean(useStatus().data?.active_jobs);
  const anchor = useRef(openId);
  useLayoutEffect(() => {
    anchor.current = openId;
  });
  return useQuery({
    queryKey: [...api.instances.queue.queryKey({ input: { show, q } }), "near"],
    async queryFn({ signal }) {
      const around = anchor.current;
      return { ...(await client.instances.queue({ show, q, around }, { signal })), around };
    },
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => pollWhile(isBusy || Boolean(state.data?.unfiltered.being_verified)),
  });
}

/** For the frame alone, which hands it on: each caller would fetch and poll. */
export function useQueue(): Queue {
  const [openId, goTo] = useOpenInstance();
  const { view } = useView();
  const query = useNear(openId);
  const { data: page, isFetching, isError, refetch } = query;
  const leaving = useLeaving();
  const near = useMemo(() => page?.groups.flatMap((group) => group.instances) ?? [], [page]);
  const position = near.findIndex(({ instance_id }) => instance_id === openId);

  const { offset = 0, total = 0 } = page ?? {};
  const isFetchedForIt = near.length === total || page?.around === openId;
  const isPlaced = position >= 0 || isFetchedForIt;
  const isNearAnEdge =
    (offset > 0 && position < IN_REACH) || (offset + near.length < total && near.length - position <= IN_REACH);
  const mustMove = !isFetchedForIt && (position < 0 || isNearAnEdge) && !isFetching && !isError;
  useEffect(() => void (mustMove && refetch()), [mustMove, refetch]);

  const ordered = isPlaced ? near : [];
  const waiting = ordered.slice(position + 1).filter(({ progress }) => isMyTurn(progress.turn));
  const nextId = [...waiting.map(({ instance_id }) => instance_id), ...(page?.first_waiting ?? [])].find(
    (id) => id !== openId && !leaving.includes(id),
  );
  const urlOf: Queue["urlOf"] = (instanceId) => withView(instanceId ? `/review/${instanceId}` : "/review", view);
  return {
    query,
    ordered,
    leaving,
    nextId,
    urlOf,
    openId,
    goTo,
    isSettled: page !== undefined && isPlaced && !query.isPlaceholderData,
    open: (instanceId) => goTo(urlOf(instanceId)),
  };
}
