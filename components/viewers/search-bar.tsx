import clsx from "clsx";
import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import { Button, IconButton } from "@/components/ui/button";
import { LONGEST_SEARCH } from "@/server/platform/rules";

const TYPING_MS = 200;
const CLOSED = { text: "", steps: 0, openings: 0 };

export interface Search {
  /** What is looked for. Empty while nothing is. */
  text: string;
  /** Changes with each step. It runs past both ends, so read it through `nthOf`. */
  steps: number;
  /** How often it has been asked for since it was closed. */
  openings: number;
  open(): void;
  close(): void;
  find(text: string): void;
  step(by: number): void;
}

export const nthOf = ({ steps }: Search, total: number): number => ((steps % total) + total) % total;

export function useSearch(): Search {
  const [state, set] = useState(CLOSED);
  return {
    ...state,
    open: useCallback(() => set((now) => ({ ...now, openings: now.openings + 1 })), []),
    close: () => set(CLOSED),
    find: (text) => set((now) => (now.text === text ? now : { ...now, text, steps: 0 })),
    step: (by) => set((now) => ({ ...now, steps: now.steps + by })),
  };
}

interface SearchBarProps {
  label: string;
  search: Search;
  /** How many lines match, or what stands in the way of knowing. */
  total: number | string;
  /** Takes the focus back to the lines. */
  onLeave(): void;
  className?: string;
}

export function SearchBar({ label, search, total, onLeave, className }: SearchBarProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const typing = useRef<number>(undefined);
  useEffect(() => {
    if (search.openings > 0) input.current?.focus();
    input.current?.select();
    return () => clearTimeout(typing.current);
  }, [search.openings]);

  const close = (): void => {
    onLeave();
    search.close();
  };
  const onKeyDown = ({ key, shiftKey, currentTarget }: KeyboardEvent<HTMLInputElement>): void => {
    const typed = currentTarget.value.trim();
    if (key === "Enter" && typed === search.text) search.step(shiftKey ? -1 : 1);
    else if (key === "Enter") search.find(typed);
    else if (key === "Escape") (typed === "" ? close : onLeave)();
  };
  const hasMatches = typeof total === "number" && total > 0;
  const count = hasMatches
    ? `${(nthOf(search, total) + 1).toLocaleString("en")} of ${total.toLocaleString("en")}`
    : total || "No match";
  return (
    <div className={clsx("flex min-w-0 items-center", className)}>
      <input
        ref={input}
        enterKeyHint="search"
        aria-label={label}
        placeholder="Search"
        maxLength={LONGEST_SEARCH}
        spellCheck={false}
        className="control h-7 flex-1 text-xs"
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          clearTimeout(typing.current);
          typing.current = window.setTimeout(() => search.find(target.value.trim()), TYPING_MS);
        }}
      />
      <span aria-live="polite" className="px-2 text-xs whitespace-nowrap text-muted tabular-nums">
        {search.text !== "" && count}
      </span>
      <IconButton
        label="Previous match"
        keys="["
        repeats
        icon={ChevronUp}
        disabled={!hasMatches}
        onClick={() => search.step(-1)}
      />
      <IconButton
        label="Next match"
        keys="]"
        repeats
        icon={ChevronDown}
        disabled={!hasMatches}
        onClick={() => search.step(1)}
      />
      <Button tone="quiet" small icon={X} aria-label="Close the search" onClick={close} />
    </div>
  );
}
