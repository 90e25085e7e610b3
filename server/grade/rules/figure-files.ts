import { toHtml } from "hast-util-to-html";
import { writeSheet } from "../../review/rules";
import type { Figure } from "./figures/data";
import { drawFigureFile } from "./figures/draw";
import { tableOf } from "./figures/table";

export function figureCsv(figure: Figure): string {
  const { header, rows } = tableOf(figure, "spreadsheet");
  return writeSheet([header, ...rows]);
}

export function figureSvg(figure: Figure, highlight?: string): string {
  // XML holds neither of these two, even as a reference.
  return toHtml(drawFigureFile(figure, highlight), { space: "svg" }).replace(/[\ufffe\uffff]/g, "\ufffd");
}
