import { keepPreviousData, type UseQueryResult, useMutation } from "@tanstack/react-query";
import {
  createSerializer,
  type inferParserType,
  parseAsString,
  parseAsStringLiteral,
  type SetValues,
  useQueryStates,
} from "nuqs";
import { useDeferredValue, useEffect, useRef, useState } from "react";
import { toast } from "sonner";
import { api, client, isSignedOut, useAction, usePolled, withoutBlanks } from "@/components/api";
import { useStatus } from "@/components/main/system/system-page";
import type { TriageItem, TriageListView } from "@/server/collect";
import {
  MOST_IN_TRIAGE,
  originSchema,
  type TriageDecision,
  triageShowSchema,
  verdictFilterSchema,
} from "@/server/collect/rules";
import { clip, plural } from "@/server/engine/base";
import { type Component, changesSchema, componentSchema } from "@/server/engine/task";

export const TABS = { issue: "Issue", patch: "Patch", prompt: "Prompt", imported: "Imported" } as const;
export type Tab = keyof typeof TABS;

const VIEW = {
  q: parseAsString.withDefault(""),
  show: parseAsStringLiteral(triageShowSchema.options).withDefault("open"),
  verdict: parseAsStringLiteral(verdictFilterSchema.options),
  component: parseAsStringLiteral(componentSchema.options),
  changes: parseAsStringLiteral(changesSchema.options),
  origin: parseAsStringLiteral(originSchema.options),
  repo: parseAsString,
  prompt: parseAsString,
  model: parseAsString,
  id: parseAsString,
  tab: parseAsStringLiteral(Object.keys(TABS) as Tab[]).withDefault("issue"),
};

/** All of the triage page's state that is worth a link. */
export type View = inferParserType<typeof VIEW>;

export const NO_FILTERS = {
  q: "",
  verdict: null,
  component: null,
  changes: null,
  origin: null,
  repo: null,
  prompt: null,
  model: null,
};

export function isFiltered(view: View): boolean {
  return Object.keys(NO_FILTERS).some((name) => view[name as keyof typeof NO_FILTERS]);
}

export function triageUrl(view: Partial<View>): string {
  return createSerializer(VIEW)("/triage", view);
}

export function useView(): [View, SetValues<typeof VIEW>] {
  return useQueryStates(VIEW);
}

const A_PAGE = 100;
const DONE = { keep: "Kept", drop: "Dropped", unusable: "Dropped as unusable" };

type Change = { decision: TriageDecision } | { component: Component };

interface Action {
  ids: readonly string[];
  /** The candidates that were open before it and after it. */
  open: string | null;
  next: string | null;
  /** The server's id for it, or null if it was refused. */
  made: Promise<string | null>;
}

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

export function useTriage(): Triage {
  const [view, setView] = useView();
  const [limit, setLimit] = useState(A_PAGE);
  const [ticked, select] = useState<readonly string[]>([]);
  /** Decided, and hidden ahead of the server's word, so that the keys never wait for it. */
  const [leaving, setLeaving] = useState<readonly Action[]>([]);
  const actions = useRef<Action[]>([]);
  const [undoable, setUndoable] = useState(0);
  const lastUndone = useRef<Action>(null);

  const q = useDeferredValue(view.q);
  const isBusy = Boolean(useStatus().data?.active_jobs);
  const { id: _id, tab: _tab, ...filters } = view;
  const input = { ...withoutBlanks({ ...filters, q }), limit, with_repos: false };
  const options = api.triage.list.queryOptions({ input, placeholderData: keepPreviousData });
  const query = usePolled(options, ({ judging }) => isBusy || (judging.waiting > 0 && !judging.waits_for));
  const items = query.data?.items.filter(({ id }) => !leaving.some(({ ids }) => ids.includes(id))) ?? [];
  const selected = ticked.filter((id) => items.some((item) => item.id === id));
  const position = items.findIndex(({ id }) => id === view.id);

  // The URL holds the open one, so that it stays open while the judge reorders the queue.
  const first = query.isPlaceholderData || q !== view.q ? undefined : items[0]?.id;
  useEffect(() => {
    if (!view.id && first) void setView({ id: first });
  }, [view.id, first, setView]);

  const inTurn = { scope: { id: "triage" } };
  const deciding = useAction(api.triage.decide, inTurn);
  const undoing = useMutation({
    ...inTurn,
    async mutationFn({ made }: Action) {
      const id = await made;
      if (id) await client.triage.undo({ id });
      toast("Undone", { id: "triage", action: undefined });
    },
  });

  const stopHiding = (action: Action): void => setLeaving((earlier) => earlier.filter((each) => each !== action));

  function undoAction(action: Action | undefined): void {
    if (!action || !actions.current.includes(action)) return;
    actions.current = actions.current.filter((each) => each !== action);
    setUndoable(actions.current.length);
    lastUndone.current = action;
    stopHiding(action);
    // At once, since the next key is meant for this candidate.
    void setView({ id: action.open ?? action.ids[0] });
    undoing.mutate(action);
  }

  function nextAfter(ids: readonly string[], leaves: boolean): string | null {
    if (!view.id || !ids.includes(view.id)) return view.id;
    // One that was just brought back is not in the list yet.
    if (position < 0 && lastUndone.current?.ids.includes(view.id)) return lastUndone.current.next;
    const earlier = leaves ? items.slice(0, Math.max(position, 0)).reverse() : [];
    return (
      [...items.slice(position + 1), ...earlier].find(({ id }) => !ids.includes(id))?.id ?? (leaves ? null : view.id)
    );
  }

  function act(change: Change): void {
    const ids = selected.length > 0 ? selected : view.id ? [view.id] : [];
    if (ids.length === 0) return;
    const isDecision = "decision" in change;
    const leaves = isDecision && (view.show === "open" || view.show === "undecided");
    const title = ids.length === 1 && items.find(({ id }) => id === ids[0])?.title;
    const what = title ? `“${clip(title, 40)}”` : plural(ids.length, "candidate");
    const said = `${isDecision ? DONE[change.decision] : `Relabelled as ${change.component}`}: ${what}`;

    const action: Action = {
      ids,
      open: view.id,
      next: isDecision ? nextAfter(ids, leaves) : view.id,
      made: deciding
        .mutateAsync({ ids, ...change })
        .then(({ action_id }) => {
          toast(said, { id: "triage", action: { label: "Undo", onClick: () => undoAction(action) } });
          return action_id;
        })
        // The query client shows the refusal.
        .catch((error: unknown) => {
          if (isSignedOut(error)) void setView({ id: action.open });
          return null;
        })
        .finally(() => stopHiding(action)),
    };
    setUndoable(actions.current.push(action));
    if (leaves) setLeaving((earlier) => [...earlier, action]);
    if (isDecision) select([]);
    void setView({ id: action.next });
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
