import clsx from "clsx";
import {
  type ComponentProps,
  type CSSProperties,
  type ReactNode,
  type Ref,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { visible } from "@/server/engine/base";
import { paint, type Stroke } from "./paint";
import { type Arrival, reveal } from "./reveal";
import type { Anchors, Place } from "./use-anchors";

export function Viewer({
  ref,
  title,
  actions,
  className,
  children,
}: {
  ref?: Ref<HTMLDivElement>;
  title: ReactNode;
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div ref={ref} className={clsx("flex min-w-0 flex-col overflow-hidden rounded-lg border bg-panel", className)}>
      <div className="flex min-h-9 shrink-0 items-center justify-between gap-3 border-b bg-sunken py-1 pr-1.5 pl-3 text-sm">
        <div className="min-w-0 font-medium wrap-anywhere">{typeof title === "string" ? visible(title) : title}</div>
        <div className="flex shrink-0 items-center gap-1">{actions}</div>
      </div>
      {children}
    </div>
  );
}

/** `highest` is the highest line number, for which the gutter makes room. */
export function Lines({
  highest = 0,
  className,
  ...props
}: ComponentProps<"section"> & { highest?: number }): ReactNode {
  return (
    <section
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
      tabIndex={0}
      style={{ "--digits": Math.max(3, String(highest).length) } as CSSProperties}
      className={clsx("relative py-1.5 font-mono text-xs leading-5 -outline-offset-2", className)}
      {...props}
    />
  );
}

export function Omitted({ children }: { children: ReactNode }): ReactNode {
  return <p className="px-3 py-1.5 font-sans text-xs text-muted">{children}</p>;
}

const FOLDED_AT = 2000;

interface LineProps {
  /** A number for each gutter. A gutter that has none is blank. */
  numbers: readonly (number | undefined)[];
  /** Where the viewer's cursor finds it. */
  position?: string;
  place?: Place;
  anchors?: Anchors;
  /** Given when the cursor is here, and a new object for each move. */
  cursor?: { arrival: Arrival };
  /** A diff's plus or minus. */
  sign?: string;
  className?: string;
  children: ReactNode;
}

export function Line({ numbers, position, place, anchors, cursor, sign, className, children }: LineProps): ReactNode {
  const line = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!cursor || !line.current) return;
    // Keys move the focus along, so that a screen reader reads the line and Tab reaches its comments.
    const isKeyed = cursor.arrival === "step" || document.activeElement?.matches(".line, section[tabindex]");
    if (cursor.arrival !== "opening" && isKeyed) line.current.focus({ preventScroll: true });
    return reveal(line.current, cursor.arrival);
  }, [cursor]);

  const name = `${place?.file?.side === "old" ? "old line" : "line"} ${place?.line}`;
  const isAnchored = place && anchors?.isLinkable;
  return (
    <div
      ref={line}
      tabIndex={position === undefined ? undefined : -1}
      data-position={position}
      data-linked={(isAnchored && anchors.isLinked(place)) || undefined}
      aria-current={cursor && cursor.arrival !== "opening" ? "location" : undefined}
      className={clsx("line", className)}
    >
      {[...numbers.entries()].map(([column, number]) =>
        isAnchored && number !== undefined ? (
          <button
            key={column}
            type="button"
            tabIndex={-1}
            aria-label={`Link to ${name}`}
            className="line-number"
            onClick={() => anchors.link(place)}
          >
            {number}
          </button>
        ) : (
          <span key={column} aria-hidden className="line-number">
            {number}
          </span>
        ),
      )}
      {sign !== undefined && <span className="w-4 shrink-0 text-muted select-none">{sign}</span>}
      <span className="line-text">{children}</span>
      {place && anchors?.comment && (
        <button
          type="button"
          tabIndex={-1}
          aria-label={`Comment on ${name}`}
          className="line-comment"
          onClick={() => anchors.comment?.(place)}
        />
      )}
    </div>
  );
}

interface FoldedProps {
  text: string;
  layers: (readonly Stroke[] | undefined)[];
  /** Shown whole, unasked. */
  isOpen?: boolean;
}

/** A line of code. Of a very long one, such as a minified file's, the start is shown until the reader asks for more. */
export function Folded({ text, layers, isOpen }: FoldedProps): ReactNode {
  const [isAsked, setAsked] = useState(false);
  if (text.length <= FOLDED_AT || isOpen || isAsked) return paint(text, ...layers);
  return (
    <>
      {paint(text.slice(0, FOLDED_AT), ...layers)}{" "}
      <button type="button" className="link font-sans select-none" onClick={() => setAsked(true)}>
        Show all {text.length.toLocaleString("en")} characters
      </button>
    </>
  );
}
