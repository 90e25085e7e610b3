import { type KeyboardEvent, type ReactNode, type RefObject, useEffect, useSyncExternalStore } from "react";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { createSignal } from "@/components/ui/use-stable";
import type { Search } from "./search-bar";
import type { Anchors, Place } from "./use-anchors";

interface Shown {
  kind: "log" | "diff";
  root: HTMLElement;
  /** When it last had the focus, counted in turns. */
  turn: number;
}

const shown = new Set<Shown>();
const { subscribe, announce } = createSignal();
let turns = 0;

function activeRoot(kind?: Shown["kind"]): HTMLElement | undefined {
  const inPageOrder = (a: Shown, b: Shown): number =>
    a.root.compareDocumentPosition(b.root) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
  return [...shown]
    .filter((viewer) => !kind || viewer.kind === kind)
    .sort((a, b) => b.turn - a.turn || inPageOrder(a, b))[0]?.root;
}

/** Several viewers may be on a page. Its keys go to the one that last had the focus, or else to the first. */
export function useActive(
  kind: Shown["kind"],
  root: RefObject<HTMLElement | null>,
): { ofAll: boolean; ofKind: boolean } {
  useEffect(() => {
    if (!root.current) return;
    const viewer: Shown = { kind, root: root.current, turn: 0 };
    const takeTurn = (): void => {
      viewer.turn = ++turns;
      announce();
    };
    viewer.root.addEventListener("focusin", takeTurn);
    shown.add(viewer);
    announce();
    return () => {
      viewer.root.removeEventListener("focusin", takeTurn);
      shown.delete(viewer);
      announce();
    };
  }, [kind, root]);

  const isActive = (among?: Shown["kind"]) => (): boolean => activeRoot(among) === root.current;
  return {
    ofAll: useSyncExternalStore(subscribe, isActive(), () => false),
    ofKind: useSyncExternalStore(subscribe, isActive(kind), () => false),
  };
}

/** A file may be many screens tall, and the browser would scroll to its middle. */
function enter(element: HTMLElement | null | undefined): void {
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block: "nearest" });
}

/** Gives the focus to the line that has the cursor, or else to the first region of lines. */
export function focusLines(root: Element | null): void {
  enter(root?.querySelector<HTMLElement>(".line[aria-current]") ?? root?.querySelector("section"));
}

/** Enters the active viewer's lines, or from there, goes on to the next log or file on the page. */
function focusNextLines(active: Element | null): void {
  const regions = [...document.querySelectorAll<HTMLElement>("section[data-lines]")];
  const current = regions.findIndex((region) => region.contains(document.activeElement));
  if (current < 0) focusLines(active);
  else enter(regions[(current + 1) % regions.length]);
}

export const GROUP = "Patches and logs";

const PAGE_LINES = 20;
const STEPS: Readonly<Record<string, number>> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: PAGE_LINES,
  PageUp: -PAGE_LINES,
  End: Number.POSITIVE_INFINITY,
  Home: Number.NEGATIVE_INFINITY,
};

const isInNote = ({ target }: { target: EventTarget }): boolean =>
  target instanceof Element && target.closest("[data-note]") !== null;

interface Moves {
  move(lines: number, region: HTMLElement): void;
  cross?(side: "old" | "new"): void;
  search(): void;
}

/** The keys that the browser would otherwise take, and so work only while the lines have the focus. */
export function onLinesKey(event: KeyboardEvent<HTMLElement>, { move, cross, search }: Moves): void {
  const { key, currentTarget: region } = event;
  if (isInNote(event) || event.altKey || event.shiftKey) return;
  const step = STEPS[key];
  if (event.ctrlKey || event.metaKey) {
    if (key !== "f") return;
    search();
  } else if (step !== undefined) {
    // The line that has the focus may be taken away before the next has loaded.
    if (!Number.isFinite(step)) region.focus({ preventScroll: true });
    move(step, region);
  } else if (cross && (key === "ArrowLeft" || key === "ArrowRight")) cross(key === "ArrowLeft" ? "old" : "new");
  else return;
  event.preventDefault();
}

/** The `data-position` of the line that was clicked. */
export function clickedPosition(event: { target: EventTarget }): string | undefined {
  return (event.target as Element).closest<HTMLElement>("[data-position]")?.dataset.position;
}

interface CommandsProps {
  what: "log" | "patch";
  root: RefObject<HTMLElement | null>;
  search: Search;
  anchors: Anchors;
  /** The cursor's line. */
  place: Place | undefined;
}

/** Rendered by the active viewer alone, so that each key has one meaning. */
export function Commands({ what, root, search, anchors, place }: CommandsProps): ReactNode {
  const onLine = (run: (line: Place) => void) => (): void => place && run(place);
  useShortcut(
    { keys: "g", label: "Go to the lines, where the arrows move, or to the next file or log", group: GROUP },
    () => focusNextLines(root.current),
  );
  useShortcut({ keys: "w", label: `Search the ${what}`, group: GROUP }, search.open);
  const stepping = { group: GROUP, enabled: search.text !== "", repeats: true };
  useShortcut({ keys: "]", label: "Next match", ...stepping }, () => search.step(1));
  useShortcut({ keys: "[", label: "Previous match", ...stepping }, () => search.step(-1));
  useShortcut(
    { keys: "c", label: "Comment on the line", group: GROUP, enabled: Boolean(place && anchors.comment) },
    onLine((line) => anchors.comment?.(line)),
  );
  useShortcut(
    { keys: "y", label: "Copy a link to the line", group: GROUP, enabled: Boolean(place && anchors.isLinkable) },
    onLine(anchors.copyLink),
  );
  return null;
}
