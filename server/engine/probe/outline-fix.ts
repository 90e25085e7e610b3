import { grammarOf } from "../checks/localisation/touched";
import { placeHunks, textAfter } from "../patch/fit-hunks";
import { filesOf } from "../patch/parse";
import { splitLines } from "../patch/place";
import type { EnginePorts } from "../ports/engine-ports";
import type { Task } from "../ports/task";
import type { Side } from "./changes";
import type { Outlines } from "./complete";
import type { CodeOutline } from "./outline";

/** Outlines each file of code that a fix changes, before it and after. */
export async function outlineFix(
  workspaceBlob: string,
  fix: string,
  { blobs, localiser }: EnginePorts,
  task: Task,
): Promise<Outlines> {
  const files = filesOf(fix).filter(({ path }) => grammarOf(path));
  const paths = new Set(files.flatMap(({ status, oldPath }) => (status === "added" ? [] : oldPath)));
  const texts = await localiser.read(await blobs.open(workspaceBlob), paths);
  const outlines = new Map<string, Record<Side, CodeOutline>>();
  for (const file of files) {
    const text = file.status === "added" ? "" : texts.get(file.oldPath);
    if (typeof text !== "string") continue;
    const lines = splitLines(text);
    const placed = placeHunks(file, lines, { left: Infinity });
    const before = placed && (await localiser.outline(file.path, text, task));
    const after = before && (await localiser.outline(file.path, textAfter(placed, lines), task));
    if (after) outlines.set(file.path, { before, after });
  }
  return outlines;
}
