import { grammarOf } from "../checks/localisation/score";
import { mayBeShipped } from "../languages/test-paths";
import { hunksBetween, PLAIN_FILE, textDiff } from "../patch/edited";
import { filesOf, textOf } from "../patch/parse";
import type { EnginePorts, Side, Task, TestTarget } from "../ports";
import { isOfProduct } from "../task/changes";
import { type Change, dividePatch } from "./changes";
import { type FixedFile, readFixedFiles } from "./fixed-files";
import { SELDOM_LOADED } from "./minimise";
import { type Replacement, replaced, type Survey } from "./survey";

export interface SurveyedFile extends FixedFile {
  surveys: Record<Side, Survey>;
}

/** What becomes of one file in a variant. Only a new file can get another path. */
export interface Rework {
  file: SurveyedFile;
  replacements: readonly Replacement[];
  path?: string;
}

/** A gold patch, read so that variants can be made of it. */
export interface SurveyedFix {
  /** Those that can change what the program does. */
  changes: Change[];
  files: SurveyedFile[];
  unparsed: string[];
  without(changes: readonly Change[]): string;
  reworked(reworks: readonly Rework[]): string;
}

export const rowsOf = ({ row, lines }: Change[Side]): number[] => lines.map((_line, offset) => row + offset);

const mayRun = (path: string): boolean =>
  (isOfProduct({ path }) || mayBeShipped(path)) && (/\.md$/.test(path) || !SELDOM_LOADED.test(path));

function diffOf({ file: { diff, texts }, replacements, path = diff.path }: Rework): string {
  const after = replaced(texts.after, replacements);
  if (path !== diff.path) return textDiff(path, null, after, PLAIN_FILE);
  return after === texts.before ? "" : diff.header.replace(/^index .*\n/m, "") + hunksBetween(texts.before, after);
}

export async function surveyFix(
  { content, workspace_blob }: TestTarget,
  ports: EnginePorts,
  task: Task,
): Promise<SurveyedFix> {
  const gold = ports.blobs.readText(content.gold_patch_blob);
  const { changes: all, patchOf } = dividePatch(gold);
  const running = all.filter(({ path }) => mayRun(path));
  const files = new Map<string, SurveyedFile>();
  for (const file of await readFixedFiles(workspace_blob, gold, ports)) {
    const { path } = file.diff;
    const own = running.filter((change) => change.path === path);
    const survey = (side: Side): Promise<Survey | null> =>
      ports.localiser.survey(
        path,
        file.texts[side],
        own.flatMap((change) => rowsOf(change[side])),
        task,
      );
    const before = own.length > 0 && (await survey("before"));
    const after = before && (await survey("after"));
    if (after) files.set(path, { ...file, surveys: { before, after } });
  }

  function codeOf(change: Change, side: Side): string {
    const code = files.get(change.path)?.surveys[side].code;
    return code
      ? rowsOf(change[side])
          .map((row) => code[row] ?? "")
          .join("")
      : change[side].lines.join("").replace(/\s/g, "");
  }
  const diffs = filesOf(gold);
  return {
    changes: running.filter((change) => codeOf(change, "before") !== codeOf(change, "after")),
    files: [...files.values()],
    unparsed: [...new Set(running.map(({ path }) => path))].filter((path) => grammarOf(path) && !files.has(path)),
    without: (changes) => patchOf(all.filter((change) => !changes.includes(change))),
    reworked: (reworks) =>
      diffs
        .map((diff) => {
          const rework = reworks.find(({ file }) => file.diff.path === diff.path);
          return rework ? diffOf(rework) : textOf(diff);
        })
        .join(""),
  };
}
