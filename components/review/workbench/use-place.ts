import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useCallback, useContext, useEffect, useRef, useState } from "react";
import { api, isRefusal, useAction } from "@/components/api";
import { FirstMe } from "@/components/platform/accounts/me";
import type { InstanceView, ReviewDraftView, TeamView } from "@/server/review";
import { EMPTY_RUBRIC, isBlankDraft, isMyTurn } from "@/server/review/rules";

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
    function releaseAsThePageCloses(): void {
      if (takenAt > 0) void fetch(`/api/v1/instances/${id}/lease`, { method: "DELETE", keepalive: true });
    }
    window.addEventListener("pagehide", releaseAsThePageCloses);
    for (const name of SIGNS_OF_LIFE) window.addEventListener(name, onSignOfLife, { passive: true });
    return () => {
      clearTimeout(timer);
      window.removeEventListener("pagehide", releaseAsThePageCloses);
      for (const name of SIGNS_OF_LIFE) window.removeEventListener(name, onSignOfLife);
      if (takenAt > 0) release({ id });
    };
  }, [id, leaseMs, take, release]);
}

// The server's copy of a draft is only the reader's, so this one must be too.
const keyOf = (reader: string | null, id: string): string => `review-draft:${reader}:${id}`;

/** A draft that the server could not be given. This browser tab keeps it until the server has it, or its review. */
function readUnsent(reader: string | null, id: string): ReviewDraftView | null {
  return JSON.parse(sessionStorage.getItem(keyOf(reader, id)) ?? "null");
}

export function keepUnsent(reader: string | null, id: string, draft: ReviewDraftView | null): void {
  if (draft) sessionStorage.setItem(keyOf(reader, id), JSON.stringify(draft));
  else sessionStorage.removeItem(keyOf(reader, id));
}

/** State that starts again when its instance changes, for a component that is too costly to mount anew by a key. */
export function useStateOf<Value>(instanceId: string, initial: () => Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState(initial);
  const [owner, setOwner] = useState(instanceId);
  if (owner !== instanceId) {
    setOwner(instanceId);
    setValue(initial);
  }
  return [value, setValue];
}

const PAUSE_MS = 500;

export interface ReviewDraft extends ReviewDraftView {
  status: "blank" | "saving" | "saved" | "failed";
  change(changes: Partial<ReviewDraftView>): void;
  /** Saves what is unsaved, so that a review which is then refused loses nothing. */
  handOver(): void;
}

/** The reader's unfinished review. It is saved after a pause, and when the instance or the page is left. */
export function useDraft({ instance_id: id, version, draft: stored }: InstanceView): ReviewDraft {
  const queryClient = useQueryClient();
  const { actor } = useContext(FirstMe);
  const [typed, setTyped] = useStateOf<ReviewDraftView | null>(id, () => null);
  const unsaved = useRef<ReviewDraftView | null>(null);
  const { mutate, variables, isPending } = useAction(api.reviews.saveDraft, {
    scope: IN_ORDER,
    retry: (failures, error) => failures < 3 && !isRefusal(error),
    meta: { quiet: true, isAutomatic: true },
    onSuccess(_saved, sent) {
      keepUnsent(actor, sent.id, null);
      void queryClient.invalidateQueries({ queryKey: api.instances.queue.key() });
    },
    onError: (_error, { id: of, ...sent }) => keepUnsent(actor, of, sent as ReviewDraftView),
  });

  const save = useCallback(() => {
    const draft = unsaved.current;
    if (!draft) return;
    unsaved.current = null;
    mutate({ id, ...draft });
    queryClient.setQueriesData<InstanceView>(
      { queryKey: api.instances.get.key({ input: { id } }) },
      (instance) => instance && { ...instance, draft },
    );
  }, [id, mutate, queryClient]);

  useEffect(() => {
    if (!typed) return;
    const timer = setTimeout(save, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, save]);

  useEffect(() => {
    function saveAsThePageCloses(): void {
      if (!unsaved.current) return;
      const request = { headers: { "content-type": "application/json" }, body: JSON.stringify(unsaved.current) };
      void fetch(`/api/v1/instances/${id}/draft`, { method: "PUT", keepalive: true, ...request });
    }
    window.addEventListener("pagehide", saveAsThePageCloses);
    return () => {
      window.removeEventListener("pagehide", saveAsThePageCloses);
      save();
    };
  }, [id, save]);

  const unsent = readUnsent(actor, id);
  const draft = typed ?? unsent ?? stored ?? { version, rubric: EMPTY_RUBRIC, note: "" };
  const isBehind = typed !== null && (isPending || variables?.note !== typed.note || variables.rubric !== typed.rubric);
  return {
    ...draft,
    status: isBlankDraft(draft) ? "blank" : isBehind ? "saving" : unsent ? "failed" : "saved",
    change(changes) {
      unsaved.current = { ...draft, ...changes, version };
      setTyped(unsaved.current);
    },
    handOver() {
      save();
      setTyped(null);
    },
  };
}
