import { createTwoFilesPatch, OMIT_HEADERS } from "diff";
import { writeHunkHeader } from "./hunks";
import { NO_FILE, quote } from "./paths";

const MOST_DIFF_MS = 200;

/**
 * A patch between two texts, to be shown. Null stands for no file.
 * Where the shortest takes too long to find, it replaces every line.
 */
export function textDiff(name: string, before: string | null, after: string | null): string {
  if (before === after) return "";
  const from = quote(`a/${name}`);
  const to = quote(`b/${name}`);
  const header = `diff --git ${from} ${to}\n--- ${before === null ? NO_FILE : from}\n+++ ${after === null ? NO_FILE : to}\n`;
  const options = { headerOptions: OMIT_HEADERS, context: 3, timeout: MOST_DIFF_MS };
  const hunks = createTwoFilesPatch("", "", before ?? "", after ?? "", undefined, undefined, options);
  if (hunks !== undefined) return header + hunks;
  const marked = (text: string, marker: string): string[] =>
    text
      .replace(/\n$/, "")
      .split("\n")
      .map((line) => marker + line);
  const removed = before ? marked(before, "-") : [];
  const added = after ? marked(after, "+") : [];
  return `${header}${writeHunkHeader(0, removed.length, 0, added.length)}${[...removed, ...added].join("\n")}\n`;
}
