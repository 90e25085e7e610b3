import { type Components, toJsxRuntime } from "hast-util-to-jsx-runtime";
import Link from "next/link";
import { memo, type ReactNode, startTransition, useEffect, useMemo, useRef, useState } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";
import { type BoardChoice, drawFigure, type Figure, systemUrl, THEMED } from "@/server/grade/rules";

/** What the server draws at, before the browser has measured. */
const USUAL_WIDTH = 1070;

const COMPONENTS: Partial<Components> = {
  a: ({ href = "", ...props }) => <Link {...props} href={href} prefetch={false} />,
};

export const cellUrl = (choice: BoardChoice, name: string, instanceId: string, predictionId?: number | null): string =>
  predictionId ? `/predictions/${predictionId}` : systemUrl(choice, name, instanceId);

interface PictureProps {
  figure: Figure;
  choice: BoardChoice;
  highlight?: string;
}

/** Drawn at the width that it has, so that its type is the same size on any screen. */
export const Picture = memo(function Picture({ figure, choice, highlight }: PictureProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(USUAL_WIDTH);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) =>
      startTransition(() => setWidth(Math.floor(entry?.contentRect.width || USUAL_WIDTH))),
    );
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  const drawn = useMemo(() => {
    const drawing = drawFigure(figure, {
      width,
      highlight,
      palette: THEMED,
      systemUrl: (name) => systemUrl(choice, name),
      cellUrl: (...cell) => cellUrl(choice, ...cell),
    });
    return {
      ...drawing,
      svg: toJsxRuntime(drawing.svg, { Fragment, jsx, jsxs, components: COMPONENTS, space: "svg" }),
    };
  }, [figure, choice, highlight, width]);
  const scrolls = drawn.width > width;
  return (
    <figure className="px-4 py-3">
      <figcaption className="mb-3 text-xs text-muted">{drawn.key}</figcaption>
      <div
        ref={box}
        tabIndex={scrolls ? 0 : undefined}
        className={scrolls ? "overflow-x-auto" : "*:h-auto *:max-w-full"}
      >
        {drawn.svg}
      </div>
    </figure>
  );
});
