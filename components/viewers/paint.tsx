import clsx from "clsx";
import type { CSSProperties, ReactNode } from "react";
import { UNSEEN, visible } from "@/server/engine/base";

/** How a stretch of one line looks. */
export interface Stroke {
  start: number;
  end: number;
  className?: string;
  style?: CSSProperties;
}

/** Each layer's strokes are in order and don't overlap. */
export function paint(text: string, ...given: (readonly Stroke[] | undefined)[]): ReactNode {
  const unseen = [...text.matchAll(UNSEEN)].map(
    ({ index, 0: character }): Stroke => ({ start: index, end: index + character.length, className: "unseen" }),
  );
  const layers = [...given, unseen].flatMap((strokes) => (strokes?.length ? [{ strokes, next: 0 }] : []));
  if (layers.length === 0) return text;

  const pieces: ReactNode[] = [];
  for (let start = 0, end = text.length; start < text.length; start = end, end = text.length) {
    const over: Stroke[] = [];
    for (const layer of layers) {
      while ((layer.strokes[layer.next]?.end ?? text.length) <= start) layer.next++;
      const stroke = layer.strokes[layer.next];
      if (!stroke) continue;
      if (stroke.start <= start) over.push(stroke);
      end = Math.min(end, stroke.start <= start ? stroke.end : stroke.start);
    }
    const piece = visible(text.slice(start, end));
    const style = over.find((stroke) => stroke.style)?.style;
    pieces.push(
      over.length === 0 ? (
        piece
      ) : (
        <span key={start} className={clsx(over.map(({ className }) => className))} style={style}>
          {piece}
        </span>
      ),
    );
  }
  return pieces;
}

export const inClass = (className: string, spans: readonly { start: number; end: number }[]): Stroke[] =>
  spans.map((span) => ({ ...span, className }));
