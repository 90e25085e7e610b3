import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { api, useAction } from "@/components/api";
import type { InstanceView, TeamView } from "@/server/review";
import { isMyTurn } from "@/server/review/rules";

export function useTeam(): TeamView | undefined {
  return useQuery(api.reviews.team.queryOptions({ staleTime: 60_000 })).data;
}

/** Mutations with this scope reach the server one after another, so a late autosave can't follow its review. */
export const IN_ORDER = { id: "review" };

/** Passing over an instance with J or K takes no place. */
const SETTLE_MS = 400;
const SIGNS_OF_LIFE = ["keydown", "pointerdown", "pointermove", "wheel"] as const;

/** Keeps the reader's place among an instance's reviewers for as long as they are at work on it. */
export function useLease({ instance_id: id, is_current, progress }: InstanceView): void {
  const queryClient = useQueryClient();
  const team = useTeam();
  const quietly = { scope: IN_ORDER, meta: { quiet: true, showsItsError: true, isAutomatic: true } };
  const { mutate: take } = useAction(api.reviews.lease, {
    ...quietly,
    onSuccess: ({ until }) => void (until || queryClient.invalidateQueries({ queryKey: api.instances.key() })),
  });
  const { mutate: release } = useAction(api.reviews.release, quietly);
  const hasColleagues = (team?.curators.length ?? 0) > 1;
  const leaseMs = team && hasColleagues && is_current && isMyTurn(progress.turn) ? team.lease_seconds * 1000 : 0;
  // A page that was left open must not take a place that comes free while nobody is looking.
  const wasAlwaysMine = useRef(true);
  if (!isMyTurn(progress.turn)) wasAlwaysMine.current = false;

  useEffect(() => {
    if (leaseMs === 0) return;
    let takenAt = 0;
    function renew(): void {
      takenAt = Date.now();
      take({ id });
    }
    const timer = wasAlwaysMine.current ? setTimeout(renew, SETTLE_MS) : undefined;
    const isSettling = (): boolean => timer !== undefined && takenAt === 0;
    const onSignOfLife = (): void => void (!isSettling() && Math.abs(Date.now() - takenAt) > leaseMs / 5 && renew());
    for (const name of SIGNS_OF_LIFE) window.addEventListener(name, onSignOfLife, { passive: true });
    return () => {
      clearTimeout(timer);
      for (const name of SIGNS_OF_LIFE) window.removeEventListener(name, onSignOfLife);
      if (takenAt > 0) release({ id });
    };
  }, [id, leaseMs, take, release]);
}
