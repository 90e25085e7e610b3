import { type ReactNode, startTransition, useEffect, useRef, useState } from "react";

export const LINE_PX = 20;
/** Few enough lines to draw between two frames. */
const BLOCK_LINES = 24;
/** So few lines are all drawn at once, where the browser's own search and a screen reader find them. */
export const FEW_LINES = 400;

const AHEAD = { rootMargin: "800px 0px", scrollMargin: "800px 0px" };

/** A guess, until the lines have been drawn and measured. */
export const heightOf = (texts: readonly string[]): number =>
  texts.reduce((sum, { length }) => sum + LINE_PX * (1 + Math.floor(length / 120)), 0);

export function inBlocks<Item>(items: readonly Item[], size = BLOCK_LINES): { start: number; items: Item[] }[] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_unused, block) => ({
    start: block * size,
    items: items.slice(block * size, (block + 1) * size),
  }));
}

interface LazyProps {
  height: number;
  /** Drawn wherever it is. */
  pinned: boolean;
  /** Goes back to `height` when it is far away, rather than keeping the height that it had. */
  shrinks?: boolean;
  children(): ReactNode;
}

/**
 * Draws its children only near the screen, and is a gap elsewhere. They stay in the normal flow, so they may wrap
 * and may be in any box that scrolls, and the browser's scroll anchoring absorbs a wrong guess at the height.
 */
export function Lazy({ height, pinned, shrinks, children }: LazyProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [{ isNear, measured }, setSeen] = useState<{ isNear: boolean; measured?: number }>({ isNear: false });
  useEffect(() => {
    let wasNear = false;
    const observer = new IntersectionObserver((entries) => {
      const entry = entries.at(-1);
      if (!entry || entry.isIntersecting === wasNear) return;
      wasNear = entry.isIntersecting;
      const seen = { isNear: wasNear, measured: entry.boundingClientRect.height || undefined };
      startTransition(() => setSeen(seen));
    }, AHEAD);
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  const isDrawn = pinned || isNear;
  const gap = { height: shrinks ? height : (measured ?? height), overflowAnchor: "none" } as const;
  return (
    <div ref={box} style={isDrawn ? undefined : gap}>
      {isDrawn && children()}
    </div>
  );
}
