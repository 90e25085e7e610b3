import { languageOf } from "../../languages/test-paths";
import { type HunkLine, hunksOf, linesBefore, linesOf, signedLines } from "../../patch/hunks";
import { type FileDiff, filesOf } from "../../patch/parse";

/** What a patch does to one file of code. Lines are trimmed. */
export interface ChangedSource {
  path: string;
  /** Those that are not just moved or indented anew. */
  added: string[];
  context: string[];
  /** Each run of changes: how many lines of the buggy file come before it, and the indent of its first line of code. */
  places: { line: number; indent: number; removes: boolean }[];
}

export const indentOf = (line: string): number => line.search(/\S/);

function placesIn(file: FileDiff): ChangedSource["places"] {
  const places: ChangedSource["places"] = [];
  for (const hunk of hunksOf(file)) {
    let line = linesBefore(hunk.oldStart, hunk.oldCount);
    let isPlaced = false;
    for (const { sign, text } of linesOf(hunk)) {
      const indent = indentOf(text);
      if (sign === " ") isPlaced = false;
      else if (!isPlaced && indent >= 0) {
        places.push({ line, indent, removes: sign === "-" });
        isPlaced = true;
      }
      if (sign !== "+") line++;
    }
  }
  return places;
}

export function changedSources(patch: string): ChangedSource[] {
  return filesOf(patch).flatMap((file) => {
    if (!languageOf(file.path)) return [];
    const texts = (...signs: HunkLine["sign"][]): string[] => signedLines(file, ...signs).map((text) => text.trim());
    const old = new Set(texts("-", " "));
    const added = texts("+").filter((text) => !old.has(text));
    return { path: file.path, added, context: texts(" "), places: placesIn(file) };
  });
}
