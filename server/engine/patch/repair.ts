import { listSome } from "../base/text";
import { hunkAt, linesOf } from "./hunks";
import { type FileDiff, rewriteFiles } from "./parse";

export interface RepairedPatch {
  patch: string;
  /** What was changed on the way in, in words for the submitter. */
  repairs: string[];
}

// Not the m flag: it also starts a line after a lone CR or U+2028, which git reads as ordinary text.
const atLineStart = (pattern: RegExp): RegExp => new RegExp(`(?<![^\\n])(?:${pattern.source})`);
const HEADER = atLineStart(/diff --git |--- /);
const CRLF_HEADER = atLineStart(/\+\+\+ [^\n]*\r\n/);
// Every line of a hunk starts with a marker, so a fence at the margin is never part of the patch.
const FENCE = atLineStart(/```[^\n]*\n?/);

/** The patches in a text's Markdown fences, or "" where it has none. */
function fencedPatch(text: string): string {
  const opening = text.search(FENCE);
  if (opening < 0 || opening > text.search(HEADER)) return "";
  return text
    .split(FENCE)
    .filter((block, index) => index % 2 === 1 && HEADER.test(block))
    .join("");
}

const GITS_CONTEXT_LINES = 3;

/** How many lines the last hunk is short of on both sides alike, as when white space was trimmed from its end. */
function missingContext(patch: string): number {
  const { hunk, end } = hunkAt(patch, patch.lastIndexOf("\n@@ -") + 1);
  if (!hunk.fault || end < patch.length) return 0;
  let { oldCount, newCount } = hunk;
  for (const { sign, isUnended } of linesOf(hunk)) {
    if (isUnended) return 0;
    if (sign !== "+") oldCount--;
    if (sign !== "-") newCount--;
  }
  return oldCount === newCount && oldCount <= GITS_CONTEXT_LINES ? oldCount : 0;
}

function isShort(patch: string): boolean {
  const start = patch.lastIndexOf("\n@@ -") + 1;
  const last = start > 0 && hunkAt(patch, start);
  return last && Boolean(last.hunk.fault) && last.end >= patch.length;
}

/** Undoes damage that patches suffer in transit. No repair changes what a hunk means. */
export function repairPatch(text: string | null | undefined): RepairedPatch {
  if (!text || text.trim() === "") return { patch: "", repairs: [] };
  let patch = text;
  const repairs: string[] = [];

  const fenced = fencedPatch(patch);
  if (fenced) {
    patch = fenced;
    repairs.push("Took the patch out of its Markdown fence.");
  }

  // Git ends its own header lines with LF even when the file has CRLF, so CRLF there came from the transport.
  if (CRLF_HEADER.test(patch) && !/[^\r]\n/.test(patch)) {
    patch = patch.replace(/\r\n|\r$/g, "\n");
    repairs.push("Converted CRLF line ends to LF.");
  }

  const isUnended = !patch.endsWith("\n");
  if (isUnended) {
    patch += "\n";
    repairs.push("Added the missing last newline.");
  }

  // If the lost lines were not blank, the patch still won't apply.
  const lost = missingContext(patch);
  if (lost > 0) {
    patch += " \n".repeat(lost);
    repairs.push("Restored blank context lines that were trimmed from the end.");
  }
  if (isUnended && isShort(patch))
    repairs.push("It is cut off in mid-line: its last hunk lacks lines, so it won't apply.");
  return { patch, repairs };
}

/** Git can apply the deletion of a binary file that it knows by its whole hash. */
const lacksContent = ({ binary, header }: FileDiff): boolean =>
  binary === "named" && !/\nindex \w{40}\.\.0{40}/.test(header);

/** An agent's diff also names any binary file that it left behind, for which git would refuse the whole patch. */
export function repairPrediction(text: string | null | undefined): RepairedPatch {
  const { patch, repairs } = repairPatch(text);
  const names = new Set<string>();
  const rest = rewriteFiles(patch, (file) => {
    if (!lacksContent(file)) return undefined;
    names.add(file.path);
    return "";
  });
  if (names.size === 0) return { patch, repairs };
  return {
    patch: rest.trim() === "" ? "" : rest,
    repairs: [...repairs, `Left out binary files that the patch names but doesn't hold: ${listSome([...names])}.`],
  };
}
