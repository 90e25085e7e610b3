import { diffArrays } from "diff";

const MOST_DIFF_MS = 200;

/** A lone CR is no line end to git, so it stays. */
export const withLf = (text: string): string => text.replace(/(?<!\r)\r+\n/g, "\n");

const linesOf = (text: string): string[] => text.split(/(?<=\n)/);

/** Editing is done with LF. This gives a kept line its own ending back, and a new one the ending that most lines have. */
export function withLineEndsOf(original: string, edited: string): string {
  if (!original.includes("\r\n")) return edited;
  const before = linesOf(original);
  const after = linesOf(edited);
  const usual = before.filter((line) => line.endsWith("\r\n")).length * 2 >= original.split("\n").length - 1;
  const ended = (lines: string[]): string[] => (usual ? lines.map((line) => line.replace("\n", "\r\n")) : lines);
  const changes = diffArrays(before.map(withLf), after, { timeout: MOST_DIFF_MS });
  if (!changes) return ended(after).join("");
  let read = 0;
  const lines = changes.flatMap(({ added, removed, value }) => {
    if (added) return ended(value);
    read += value.length;
    return removed ? [] : before.slice(read - value.length, read);
  });
  return lines.join("");
}

/** False for what was binary, or not UTF-8, before it was decoded. */
export const isPlainText = (text: string): boolean => !text.includes("\0") && !text.includes("\ufffd");
