import { grammarOf } from "../checks/localisation/score";
import { placeHunks, textAfter } from "../patch/fit-hunks";
import { type FileDiff, filesOf } from "../patch/parse";
import { splitLines } from "../patch/place";
import type { EnginePorts, Side } from "../ports";

export interface FixedFile {
  diff: FileDiff;
  texts: Record<Side, string>;
}

/** Each file of code that a fix changes, before it and after. One that is too large to read is left out. */
export async function readFixedFiles(
  workspaceBlob: string,
  fix: string,
  { blobs, localiser }: EnginePorts,
): Promise<FixedFile[]> {
  const diffs = filesOf(fix).filter(({ path }) => grammarOf(path));
  const paths = new Set(diffs.flatMap(({ status, oldPath }) => (status === "added" ? [] : oldPath)));
  const texts = await localiser.read(await blobs.open(workspaceBlob), paths);
  return diffs.flatMap((diff) => {
    const before = diff.status === "added" ? "" : texts.get(diff.oldPath);
    if (typeof before !== "string") return [];
    const lines = splitLines(before);
    const placed = placeHunks(diff, lines, { left: Infinity });
    return placed ? { diff, texts: { before, after: textAfter(placed, lines) } } : [];
  });
}
