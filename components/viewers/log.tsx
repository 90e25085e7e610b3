"use client";

import Anser from "anser";
import clsx from "clsx";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { clip, plural, squeezeSpaces } from "@/server/domain/text";
import { blobUrl } from "../api";
import { DownloadLink } from "../ui/button";
import { Loaded } from "../ui/loaded";
import { Line, Lines, LONGEST_LINE, MOST_LINES, Omitted, Viewer } from "./lines";
import { useBlob } from "./use-blob";

// The runners print no colour into a pipe. This is for the eye only: verdicts come from their structured reports.
const TINTS: readonly [RegExp, string][] = [
  [/^\s*(✖|FAILED |ERROR |E {2,}|Could not run:)/, "text-bad"],
  [/^\s*(✔|PASSED )/, "text-good"],
  [/^(▸ |STEP |\$ )/, "font-semibold"],
  [/^\s*(at |ℹ )/, "text-muted"],
];

function coloured(line: string): ReactNode {
  return [...Anser.ansiToJson(line, { use_classes: true, remove_empty: true }).entries()].map(([position, token]) => (
    <span key={position} className={token.fg ?? undefined}>
      {token.content}
    </span>
  ));
}

interface LogProps {
  text: string;
  label: string;
  /** Lines that hold this text are marked, and the first is scrolled to. */
  mark?: string;
  /** Keeps the end in view, until the reader scrolls away from it. */
  follow?: boolean;
  className?: string;
}

export function Log({ text, label, mark, follow, className }: LogProps): ReactNode {
  const box = useRef<HTMLElement>(null);
  const isAtEnd = useRef(true);
  const { shown, total } = useMemo(() => {
    const wanted = squeezeSpaces(mark ?? "");
    const lines = text
      .replace(/^\n|\n$/g, "")
      .split("\n")
      .map((line, index) => ({
        line,
        number: index + 1,
        marked: wanted !== "" && squeezeSpaces(Anser.ansiToText(line)).includes(wanted),
      }));
    const firstMarked = lines.findIndex((line) => line.marked);
    const start = Math.max(
      0,
      Math.min(lines.length - MOST_LINES, firstMarked < 0 ? lines.length : firstMarked - MOST_LINES / 2),
    );
    return { shown: lines.slice(start, start + MOST_LINES), total: lines.length };
  }, [text, mark]);

  useEffect(() => {
    const element = box.current;
    if (!element || shown.length === 0) return;
    const marked = element.querySelector<HTMLElement>("[data-marked]");
    if (marked && marked.offsetTop > element.clientHeight - 60)
      element.scrollTop = marked.offsetTop - element.clientHeight / 2;
    else if (follow && isAtEnd.current) element.scrollTop = element.scrollHeight;
  }, [shown, follow]);

  return (
    <Lines
      ref={box}
      aria-label={label}
      className={className}
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        isAtEnd.current = scrollTop + clientHeight >= scrollHeight - 30;
      }}
    >
      {total > shown.length && <Omitted>{plural(total - shown.length, "line is", "lines are")} left out here.</Omitted>}
      {text === "" ? (
        <Omitted>Nothing has been printed.</Omitted>
      ) : (
        shown.map(({ line, number, marked }) => (
          <Line
            key={number}
            gutters={[number]}
            data-marked={marked || undefined}
            className={clsx(
              marked
                ? "bg-warn-soft shadow-[inset_3px_0_var(--color-warn)]"
                : TINTS.find(([pattern]) => pattern.test(line))?.[1],
            )}
          >
            {marked ? (
              <mark className="bg-transparent font-semibold text-ink">{coloured(clip(line, LONGEST_LINE))}</mark>
            ) : (
              coloured(clip(line, LONGEST_LINE))
            )}
          </Line>
        ))
      )}
    </Lines>
  );
}

interface StoredLogProps {
  blob: string;
  title: string;
  fileName: string;
  detail?: ReactNode;
  mark?: string;
  /** Opens at its end, where a failure usually stands. */
  atEnd?: boolean;
  className?: string;
}

export function StoredLog({ blob, title, fileName, detail, mark, atEnd, className }: StoredLogProps): ReactNode {
  const log = useBlob(blob);
  return (
    <Viewer
      title={title}
      className={className}
      actions={
        <>
          <span className="text-xs text-muted tabular-nums">{detail}</span>
          <DownloadLink tone="quiet" small href={blobUrl(blob, fileName)} aria-label={`Download: ${title}`} />
        </>
      }
    >
      <Loaded query={log}>
        {(text) => <Log text={text} label={title} mark={mark} follow={atEnd} className="min-h-0 flex-1" />}
      </Loaded>
    </Viewer>
  );
}
