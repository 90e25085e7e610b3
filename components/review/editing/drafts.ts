import { useSyncExternalStore } from "react";
import { createSignal } from "@/components/ui/use-stable";
import type { Texts } from "@/server/engine/task";

/** An edit that has not been saved. */
export interface EditDraft {
  base: string;
  /** Those that differ from the base's. */
  texts: Texts;
  note: string;
  isOpen: boolean;
  /** The other side of each conflict that is still to be resolved, and who wrote it. */
  theirs: Texts;
  editor: string | null;
  /** Why the last save failed. */
  error: string | null;
}

export const NOTHING_EDITED: Omit<EditDraft, "base"> = {
  texts: {},
  note: "",
  isOpen: true,
  theirs: {},
  editor: null,
  error: null,
};

// Each browser tab has its own, so that two of them don't write over each other.
const KEY = "bugsmith-edits";

let drafts: ReadonlyMap<string, EditDraft> | undefined;
const { subscribe, announce } = createSignal();

export const isChanged = ({ texts, theirs }: EditDraft): boolean => Object.keys({ ...texts, ...theirs }).length > 0;

function allDrafts(): ReadonlyMap<string, EditDraft> {
  if (drafts) return drafts;
  try {
    drafts = new Map(JSON.parse(sessionStorage.getItem(KEY) ?? "[]"));
  } catch {
    drafts = new Map();
  }
  // Closing the tab is the one thing that they don't survive.
  window.addEventListener("beforeunload", (event) => {
    if ([...allDrafts().values()].some(isChanged)) event.preventDefault();
  });
  return drafts;
}

export function setDraft(id: string, draft: EditDraft | null): void {
  const next = new Map(allDrafts());
  if (draft) next.set(id, draft);
  else next.delete(id);
  drafts = next;
  try {
    sessionStorage.setItem(KEY, JSON.stringify([...next]));
  } catch {
    // Storage is full or switched off. The text stays in memory, and the browser asks before it leaves the page.
  }
  announce();
}

export function changeDraft(id: string, change: (draft: EditDraft) => Partial<EditDraft>): void {
  const draft = allDrafts().get(id);
  if (draft) setDraft(id, { ...draft, ...change(draft) });
}

export function without(texts: Texts, name: string): Texts {
  const { [name]: _dropped, ...rest } = texts;
  return rest;
}

/** Null is a file that is not among the tests. */
export function setText(id: string, name: string, text: string | null, original: string | null): void {
  changeDraft(id, ({ texts }) => ({ texts: text === original ? without(texts, name) : { ...texts, [name]: text } }));
}

export function useDraft(id: string): EditDraft | undefined {
  return useSyncExternalStore(
    subscribe,
    () => allDrafts().get(id),
    () => undefined,
  );
}
