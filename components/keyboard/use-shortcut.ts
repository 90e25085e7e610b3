import { useLayoutEffect, useState, useSyncExternalStore } from "react";
import { createSignal, useStable } from "@/components/ui/use-stable";
import { groupBy } from "@/server/engine/base";
import { isPressOf, onApple } from "./keys";

export const EVERYWHERE = "Everywhere";

/** Not a shortcut like the others, as it also works while someone types. */
export const PALETTE = { position: 0, keys: ["mod+k"], label: "Open the command palette", group: EVERYWHERE } as const;

/** The page's own commands come first. */
export function useListedCommands(): Command[] {
  const read = (): readonly Command[] => commands;
  const current = useSyncExternalStore(subscribe, read, read);
  return current.toSorted((a, b) => Number(a.group === EVERYWHERE) - Number(b.group === EVERYWHERE));
}

interface Command {
  /** Rises in the order in which the page was drawn. */
  position: number;
  keys: readonly string[];
  label: string;
  group: string;
  repeats: boolean;
  run(): void;
}

const TYPING =
  "textarea, select, input:not([type=checkbox], [type=radio], [type=button], [type=submit], [type=file], [type=range])";
const OVERLAY = ":is([role=dialog], [role=alertdialog], [role=menu]):not([data-state=closed])";

let commands: readonly Command[] = [];
const { subscribe, announce } = createSignal();

function isForSomethingElse({ target, defaultPrevented, isComposing }: KeyboardEvent): boolean {
  const isTyping = target instanceof HTMLElement && (target.isContentEditable || target.matches(TYPING));
  return defaultPrevented || isComposing || isTyping || document.querySelector(OVERLAY) !== null;
}

function dispatch(event: KeyboardEvent): void {
  if (isForSomethingElse(event)) return;
  // Of two commands on one key, the one that came later is the nearer to what the reader is doing.
  const command = commands.findLast(({ keys }) => keys.some((each) => isPressOf(each, event, onApple())));
  if (!command) return;
  event.preventDefault();
  if (command.repeats || !event.repeat) command.run();
}

function setCommands(next: readonly Command[]): void {
  commands = next;
  // On the window, so that every other handler has had its turn.
  if (commands.length > 0) window.addEventListener("keydown", dispatch);
  else window.removeEventListener("keydown", dispatch);
  announce();
}

/** Gives the function that takes it away again. */
function addCommand(command: Command): () => void {
  setCommands([...commands, command].sort((a, b) => a.position - b.position));
  return () => setCommands(commands.filter((each) => each !== command));
}

/** Each group in the order of its first member. */
export const inGroups = <Item extends { group: string }>(items: readonly Item[]): [string, Item[]][] => [
  ...groupBy(items, ({ group }) => group),
];

interface Shortcut {
  /** Such as "j", "shift+x" or ["u", "mod+z"]. Without keys, it is in the command palette only. */
  keys?: string | readonly string[];
  /** What it does, as the palette and the help say it. */
  label: string;
  /** Its heading there. */
  group: string;
  enabled?: boolean;
  /** Whether a held key fires again. Moving may, and deciding must not. */
  repeats?: boolean;
}

let drawn = 0;

/** Binds a command to its keys, and lists it in the palette and the help. It doesn't fire while someone types. */
export function useShortcut(
  { keys = [], label, group, enabled = true, repeats = false }: Shortcut,
  run: () => void,
): void {
  const [position] = useState(() => ++drawn);
  // Layout effects, so that a key pressed straight after a change meets the page as it is shown.
  const runLatest = useStable(run);
  const spelt = [keys].flat().join(" ");
  useLayoutEffect(() => {
    if (!enabled) return;
    const bound = spelt.split(" ").filter(Boolean);
    return addCommand({ position, keys: bound, label, group, repeats, run: runLatest });
  }, [position, spelt, label, group, enabled, repeats, runLatest]);
}
