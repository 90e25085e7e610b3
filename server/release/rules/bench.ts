import { z } from "zod";

const line = (most: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1)
    .max(most)
    .regex(/^\P{Cc}*$/u, "must be one line");

export const benchSchema = z.object({
  name: line(60).regex(/^[\p{L}\p{N}][\p{L}\p{N} ._+-]*$/u, "must be letters, digits, spaces, dots and dashes"),
  description: line(500),
  licence: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[a-z0-9][a-z0-9.-]{0,49}$/, "must be an identifier, such as cc-by-4.0")
    .nullable()
    .describe("Of the collection. Each instance also keeps its project's"),
  citation: z.string().trim().min(1).max(4000).nullable().describe("BibTeX. Null for one that is made from the name"),
});
export type Bench = z.infer<typeof benchSchema>;

export const DEFAULT_BENCH: Bench = {
  name: "Live-Harness-Bench",
  description: "Real bugs in the harnesses of AI agents, each with tests that fail before its fix and pass after it.",
  licence: null,
  citation: null,
};

/** For the names of files. */
export const slugOf = (bench: string): string =>
  bench
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .match(/[a-z0-9]+/g)
    ?.join("-") ?? "bench";
