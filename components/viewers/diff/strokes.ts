import { diffWordsWithSpace } from "diff";
import { syntaxOf } from "@/components/viewers/highlight";
import type { Stroke } from "@/components/viewers/paint";
import type { DiffLine } from "./parse";

const LONGEST_COMPARED = 1000;
const MOST_EDITS = 60;
/** Lines with less in common than this were rewritten, and marking their words would only be noise. */
const LEAST_SHARED = 0.4;

const WITH_BLOCK_COMMENTS = /^([cm]?[jt]sx?|java|go|rs)$/;

const coloured = new WeakMap<DiffLine, Stroke[]>();

/** A file's extension, or for one such as Dockerfile, its name. */
export const languageOf = (path: string): string => path.split(/[./]/).at(-1)?.toLowerCase() ?? "";

/** What must have come before lines that begin inside a comment or a docstring, as far as they show it. */
function openingOf(lines: readonly string[], language: string): string {
  if (WITH_BLOCK_COMMENTS.test(language)) {
    const edge = lines.find((line) => line.includes("/*") || line.includes("*/"));
    if (edge === undefined) return lines.every((line) => /^\s*\*( |$)/.test(line)) ? "/*" : "";
    return !edge.includes("/*") && /(^|\s)\*\/\s*$/.test(edge) ? "/*" : "";
  }
  if (language !== "py") return "";
  const at = lines.findIndex((line) => line.includes('"""'));
  const [before = "", after, ...more] = (lines[at] ?? "").split('"""');
  if (after === undefined || more.length > 0 || !/^[\s),]*$/.test(after)) return "";
  // Quotes that open follow a signature, an operator or a bracket.
  const lead = before.trim() || lines.slice(0, at).findLast((line) => line.trim() !== "");
  const closes = lead === undefined ? lines[at + 1]?.trim() === "" : !/([:=(,[+]|\breturn|\b[rfb]{1,2})\s*$/.test(lead);
  return closes ? '"""' : "";
}

/** Each side of a hunk is read as one text, so a string or comment keeps its colour from line to line. */
export function syntaxIn(line: DiffLine, language: string): Stroke[] | undefined {
  const side = line.new === undefined ? "old" : "new";
  if (line[side] === undefined) return undefined;
  if (!coloured.has(line)) {
    const lines = line.hunk.filter((other) => other[side] !== undefined);
    const texts = lines.map(({ text }) => text);
    const syntax = syntaxOf([lines[0]?.[side] === 1 ? "" : openingOf(texts, language), ...texts], language);
    for (const [index, other] of lines.entries()) {
      if (side === "new" || other.kind === "removed") coloured.set(other, syntax[index + 1] ?? []);
    }
  }
  return coloured.get(line);
}

/** The words in which a line differs from its partner. */
export function changedWords({ kind, text, partner }: DiffLine): Stroke[] {
  if (!partner || Math.max(text.length, partner.text.length) > LONGEST_COMPARED) return [];
  const [before, after] = kind === "added" ? [partner.text, text] : [text, partner.text];
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS }) ?? [];
  const shared = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.value.trim().length), 0);
  if (shared < LEAST_SHARED * Math.min(before.trim().length, after.trim().length)) return [];

  let end = 0;
  return parts.flatMap(({ value, added, removed }) => {
    if (kind === "added" ? removed : added) return [];
    end += value.length;
    return added || removed ? [{ start: end - value.length, end, className: `word-${kind}` }] : [];
  });
}
