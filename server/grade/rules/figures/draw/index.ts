import type { Element } from "hast";
import { s } from "hastscript";
import type { Figure } from "../data";
import { componentsWidth, drawComponents } from "./components";
import { drawCost } from "./cost";
import { drawIntervals } from "./intervals";
import { drawMatrix } from "./matrix";
import { type Canvas, clipTo, type Drawing, PRINTED, text } from "./pen";
import { drawTime } from "./time";

const FILE_WIDTH = 1000;
const MARGIN = 20;

function drawingOf(figure: Figure, canvas: Canvas): Drawing {
  switch (figure.kind) {
    case "intervals":
      return drawIntervals(figure, canvas);
    case "cost":
      return drawCost(figure, canvas);
    case "time":
      return drawTime(figure, canvas);
    case "components":
      return drawComponents(figure, canvas);
    case "matrix":
      return drawMatrix(figure, canvas);
  }
}

const frameOf = (width: number, height: number) => ({ width, height, viewBox: `0 0 ${width} ${height}`, fontSize: 12 });

/** For a page. It is wider than the canvas only where it could not be read otherwise. */
export function drawFigure(figure: Figure, canvas: Canvas): { svg: Element; key: string; width: number } {
  const width = Math.max(canvas.width, figure.kind === "components" ? componentsWidth(figure) : 0);
  const { height, shapes, key } = drawingOf(figure, { ...canvas, width });
  const svg = s("svg", { ...frameOf(width, Math.ceil(height)), role: "group", ariaLabel: figure.title }, shapes);
  return { svg, key, width };
}

/** A picture that explains itself away from its page. */
export function drawFigureFile(figure: Figure, highlight?: string): Element {
  const { height, shapes, key } = drawingOf(figure, { width: FILE_WIDTH, palette: PRINTED, highlight });
  const frame = frameOf(FILE_WIDTH + 2 * MARGIN, Math.ceil(height) + 110);
  return s(
    "svg",
    { xmlns: "http://www.w3.org/2000/svg", ...frame, fontFamily: "Inter, Helvetica, Arial, sans-serif" },
    [
      s("rect", { width: frame.width, height: frame.height, fill: PRINTED.panel }),
      text(MARGIN, 26, figure.title, PRINTED.ink, { fontSize: 16, fontWeight: 600 }),
      text(MARGIN, 46, clipTo(figure.scope, FILE_WIDTH), PRINTED.muted),
      s("g", { transform: `translate(${MARGIN} 66)` }, shapes),
      text(MARGIN, frame.height - 22, key, PRINTED.muted),
    ],
  );
}
