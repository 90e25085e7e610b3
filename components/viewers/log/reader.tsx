import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ArrowDownToLine, OctagonAlert, SearchIcon } from "lucide-react";
import { usePathname } from "next/navigation";
import { type ReactNode, type Ref, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { useShortcut } from "@/components/keyboard/use-shortcut";
import { IconButton } from "@/components/ui/button";
import { Commands, clickedPosition, focusLines, GROUP, onLinesKey, useActive } from "@/components/viewers/keys";
import { Lines, Omitted } from "@/components/viewers/line";
import { nthOf, SearchBar, useSearch } from "@/components/viewers/search-bar";
import { useAnchors } from "@/components/viewers/use-anchors";
import { visible } from "@/server/engine/base";
import { textFinder } from "@/server/platform/rules";
import { firstQuery, type LogSource, linesQuery, searchQuery } from "./source";
import { positionFrom, useCursor, useFollow } from "./use-cursor";
import { Windows } from "./windows";

export interface ReaderProps {
  source: LogSource;
  /** What links to its lines call it: its blob, or another name. */
  id?: string;
  label: string;
  /** Lines that hold this text are marked, and the first is scrolled to. */
  mark?: string;
  /** Keeps the end in view, until the reader scrolls away from it. */
  follow?: boolean;
  className?: string;
  /** Puts the reader's buttons and its lines in their places, inside an element that takes `ref`. */
  frame(parts: { ref?: Ref<HTMLDivElement>; tools?: ReactNode; body: ReactNode }): ReactNode;
}

function FirstErrorCommand({ keys, run }: { keys: string | undefined; run(): void }): ReactNode {
  useShortcut({ keys, label: "Go to the log's first error", group: GROUP }, run);
  return null;
}

export function Reader({ source, id, label, mark = "", follow = false, className, frame }: ReaderProps): ReactNode {
  const root = useRef<HTMLDivElement>(null);
  const box = useRef<HTMLElement>(null);
  const active = useActive("log", root);
  const [anchors, notes] = useAnchors(id);
  const { isFollowing, setFollowing, onScroll } = useFollow(box, follow, !anchors.linked);
  const [opening] = useState(source.opening?.index ?? 0);

  // The first window is on screen before its lines, or any others, have been counted.
  const lines = useQuery({ ...linesQuery(source), placeholderData: keepPreviousData }).data;
  const { cursor, place, ...go } = useCursor(source, lines, () => setFollowing(false));

  const { linked } = anchors;
  const canLink = linked && lines && (linked.line <= lines.lines || source.opening !== undefined);
  const toLinked = useEffectEvent((line: number) => lines && line !== place?.line && go.toLine(line, lines));
  useEffect(() => void (canLink && toLinked(linked.line)), [linked, canLink]);

  const wanted = mark.trim();
  const marked = useQuery({ ...firstQuery(source, wanted), enabled: wanted !== "" }).data?.first;
  const toMarked = useEffectEvent(() => marked && !linked && !cursor && go.goTo(marked, "opening"));
  useEffect(() => void (marked && toMarked()), [marked]);

  const search = useSearch();
  const matches = useQuery({
    ...searchQuery(source, search.text),
    enabled: search.text !== "",
    // A log that grows is searched again, and meanwhile its count stays.
    placeholderData: (earlier, query) => (query?.queryKey.at(-1) === search.text ? earlier : undefined),
  });
  const found = matches.data?.total ? matches.data : undefined;
  const toMatch = useEffectEvent(() => found && go.toMatch(search.text, found, nthOf(search, found.total)));
  const wantedMatch = found && `${search.steps} ${search.text}`;
  useEffect(() => void (wantedMatch && toMatch()), [wantedMatch]);

  const markFinder = useMemo(() => (wanted ? textFinder(wanted, true) : undefined), [wanted]);
  const sought = useMemo(() => (search.text ? textFinder(search.text) : undefined), [search.text]);

  const [isLooking, setLooking] = useState(false);
  const toFirstError = (): void => {
    setLooking(true);
    box.current?.focus({ preventScroll: true });
    void go.toFirstError().finally(() => setLooking(false));
  };
  // In triage, x ticks a candidate.
  const errorKey = usePathname().startsWith("/triage") ? undefined : "x";

  const tools = (
    <span className="flex">
      {follow && !isFollowing && (
        <IconButton label="Go to the end" icon={ArrowDownToLine} onClick={() => setFollowing(true)} />
      )}
      <IconButton
        label="First error"
        keys={errorKey?.toUpperCase()}
        icon={OctagonAlert}
        busy={isLooking}
        onClick={toFirstError}
      />
      <IconButton label="Search the log" keys="W" icon={SearchIcon} onClick={search.open} />
    </span>
  );
  const body = (
    <>
      {search.openings > 0 && (
        <SearchBar
          label="Text to find in the log"
          search={search}
          total={matches.data?.total ?? (matches.error ? "The search failed" : "Searching…")}
          onLeave={() => focusLines(root.current)}
          className="shrink-0 border-b p-1.5"
        />
      )}
      <Lines
        ref={box}
        data-lines
        data-log
        aria-label={visible(label)}
        highest={lines?.lines ?? Math.round(source.size / 80)}
        className={clsx("overflow-y-auto", className)}
        onScroll={onScroll}
        onKeyDown={(event) => onLinesKey(event, { move: go.move, search: search.open })}
        onClick={(event) => {
          const position = clickedPosition(event);
          if (position) go.goTo(positionFrom(position), "click");
        }}
      >
        <div>
          {source.size === 0 ? (
            <Omitted>Nothing has been printed.</Omitted>
          ) : (
            <Windows
              source={source}
              lines={lines}
              anchors={anchors}
              cursor={cursor}
              sought={sought}
              opening={opening}
              mark={markFinder}
            />
          )}
        </div>
      </Lines>
    </>
  );
  return (
    <>
      {frame({ ref: root, tools, body })}
      {notes}
      {active.ofAll && <Commands what="log" root={root} search={search} anchors={anchors} place={place} />}
      {active.ofKind && <FirstErrorCommand keys={errorKey} run={toFirstError} />}
    </>
  );
}
