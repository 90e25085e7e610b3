import { keepPreviousData, type UseQueryResult, useMutation, useQuery } from "@tanstack/react-query";
import { useDeferredValue, useEffect, useRef, useState } from "react";
import { toast } from "sonner";
import type { Component } from "@/server/domain/bug-request";
import { clip, plural } from "@/server/domain/text";
import { MOST_IN_TRIAGE, type TriageDecision } from "@/server/domain/triage";
import type { TriageItem, TriageListView } from "@/server/views/triage";
import { api, pollWhile } from "../api";
import { useStatus } from "../system/status";
import { useView, type View } from "./view";

const A_PAGE = 100;
const DONE = { keep: "Kept", drop: "Dropped", unusable: "Dropped as unusable" };

export type Change = { decision: TriageDecision } | { component: Component };

export interface Triage {
  query: UseQueryResult<TriageListView>;
  items: TriageItem[];
  /** Null once all that can be shown is. */
  showMore: (() => void) | null;
  /** Also closes the open candidate and forgets the selection, so that a key never acts on what is out of sight. */
  filter(changes: Partial<View>): void;
  move(step: number): void;
  selected: string[];
  select(ids: readonly string[]): void;
  /** On the selection, or with none on the open candidate. */
  act(change: Change): void;
  undo: (() => void) | null;
}

function inputOf({ id: _id, tab: _tab, ...filters }: View): Record<string, string> {
  return Object.fromEntries(Object.entries(filters).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

export function useTriage(): Triage {
  const [view, setView] = useView();
  const [limit, setLimit] = useState(A_PAGE);
  const [ticked, select] = useState<readonly string[]>([]);
  /** Decided, and hidden ahead of the server's word, so that the keys never wait for it. */
  const [leaving, setLeaving] = useState<readonly string[]>([]);
  const actions = useRef<Promise<string | null>[]>([]);
  const [undoable, setUndoable] = useState(0);

  const q = useDeferredValue(view.q);
  const isBusy = Boolean(useStatus().data?.active_jobs);
  const query = useQuery(
    api.triage.list.queryOptions({
      input: { ...inputOf({ ...view, q }), limit },
      placeholderData: keepPreviousData,
      refetchInterval: ({ state: { data } }) =>
        pollWhile(isBusy || Boolean(data?.judging.waiting && !data.judging.waits_for)),
    }),
  );
  const items = query.data?.items.filter(({ id }) => !leaving.includes(id)) ?? [];
  const selected = ticked.filter((id) => items.some((item) => item.id === id));
  const position = items.findIndex(({ id }) => id === view.id);

  // The URL holds the open one, so that it stays open while the judge reorders the queue.
  const first = query.isPlaceholderData || q !== view.q ? undefined : items[0]?.id;
  useEffect(() => {
    if (!view.id && first) void setView({ id: first });
  }, [view.id, first, setView]);

  const inTurn = { scope: { id: "triage" } };
  const deciding = useMutation(api.triage.decide.mutationOptions(inTurn));
  const undoing = useMutation(api.triage.undo.mutationOptions(inTurn));

  async function undoAction(action: Promise<string | null> | undefined): Promise<void> {
    if (!action || !actions.current.includes(action)) return;
    actions.current = actions.current.filter((each) => each !== action);
    setUndoable(actions.current.length);
    const id = await action;
    // A refusal is shown by the query client.
    const undone = id && (await undoing.mutateAsync({ id }).catch(() => null));
    if (!undone) return;
    toast("Undone", { id: "triage", action: undefined });
    await setView({ id: undone.ids[0] });
  }

  function act(change: Change): void {
    const ids = selected.length > 0 ? selected : view.id ? [view.id] : [];
    if (ids.length === 0) return;
    if ("decision" in change) {
      const leaves = view.show === "open" || view.show === "undecided";
      const others = [...items.slice(position + 1), ...(leaves ? items.slice(0, Math.max(position, 0)).reverse() : [])];
      const next = others.find(({ id }) => !ids.includes(id))?.id ?? (leaves ? null : view.id);
      if (view.id && ids.includes(view.id)) void setView({ id: next });
      if (leaves) setLeaving((earlier) => [...earlier, ...ids]);
      select([]);
    }

    const title = ids.length === 1 && items.find(({ id }) => id === ids[0])?.title;
    const what = title ? `“${clip(title, 40)}”` : plural(ids.length, "candidate");
    const action: Promise<string | null> = deciding
      .mutateAsync({ ids, ...change })
      .then(({ action_id }) => {
        const said =
          "decision" in change ? `${DONE[change.decision]}: ${what}` : `Relabelled as ${change.component}: ${what}`;
        toast(said, { id: "triage", action: { label: "Undo", onClick: () => undoAction(action) } });
        return action_id;
      })
      .catch(() => null)
      .finally(() => "decision" in change && setLeaving((earlier) => earlier.filter((id) => !ids.includes(id))));
    setUndoable(actions.current.push(action));
  }

  return {
    query,
    items,
    showMore: limit < Math.min(query.data?.total ?? 0, MOST_IN_TRIAGE) ? () => setLimit(limit + A_PAGE) : null,
    filter(changes) {
      select([]);
      void setView({ ...changes, id: null });
    },
    move(step) {
      const next = items[Math.max(0, position + step)];
      if (next) void setView({ id: next.id });
      else if (limit < MOST_IN_TRIAGE) setLimit(limit + A_PAGE);
    },
    selected,
    select,
    act,
    undo: undoable > 0 ? () => undoAction(actions.current.at(-1)) : null,
  };
}
