import { z } from "zod";
import { parseInput, Refusal } from "../../engine/base";
import { authorise, type Context } from "../../platform";
import { figureCsv, figureSvg } from "../rules/figure-files";
import { buildFigure } from "../rules/figures/build";
import { type Figure, figureKindSchema } from "../rules/figures/data";
import { boardRequestSchema, loadBoard } from "./load";

export const figureRequestSchema = boardRequestSchema.extend({ figure: figureKindSchema });

export const figureFileSchema = figureRequestSchema.extend({
  format: z.enum(["csv", "svg"]).default("csv"),
  highlight: z.string().optional().describe("A system that is to stand out in the picture"),
});

export function getFigure(context: Context, input: unknown): Figure {
  authorise(context, "public");
  const request = parseInput(figureRequestSchema, input);
  return buildFigure(loadBoard(context, request), request, request.figure);
}

export function getFigureFile(context: Context, input: unknown): { name: string; type: string; text: string } {
  authorise(context, "public");
  const { format, highlight, ...request } = parseInput(figureFileSchema, input);
  const figure = getFigure(context, request);
  if (figure.obstacle) throw new Refusal("not_found", figure.obstacle);
  const name = `${[request.name, request.split, figure.kind].filter(Boolean).join("-")}.${format}`;
  return format === "csv"
    ? { name, type: "text/csv", text: figureCsv(figure) }
    : { name, type: "image/svg+xml", text: figureSvg(figure, highlight) };
}
