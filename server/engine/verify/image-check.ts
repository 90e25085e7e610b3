import { word } from "../base/shell";
import { clip, listSome } from "../base/text";
import { languageOf } from "../languages/test-paths";
import { isLockfile } from "../task/changes";
import { listedIn, type Outputs } from "./fix-search";

const INSTALLED = /(^|\/)(node_modules|\.venv)\/|^(?!(.*\/)?src\/)(.*\/)?(target|dist|build)\//;

/** For an image whose steps no rule wrote, after the search for the fix: lists how its workspace differs from the buggy commit. */
export const comparisonScript = (baseCommit: string): string => `
# An index of its own, so that nothing can have been marked as unchanged.
export GIT_INDEX_FILE="$io/index"
git read-tree ${word(baseCommit)} || exit
git update-index -q --refresh
git -c core.fileMode=false diff-files --name-only -z >"$io/out/changed" || exit
git ls-files --others --exclude-standard -z >"$io/out/added" || exit
touch "$io/out/done"
`;

/** What the two scripts found wrong with the image, or null. */
export function faultOfImage(outputs: Outputs): string | null {
  const some = (paths: readonly string[]): string => clip(listSome(paths), 300);
  if (outputs.done === undefined) return "The workspace can't be compared with the buggy commit any more.";
  const changed = listedIn(outputs.changed).filter((path) => !isLockfile(path));
  if (changed.length > 0) return `Its build alters the project's files: ${some(changed)}.`;
  const added = listedIn(outputs.added).filter((path) => languageOf(path) && !INSTALLED.test(path));
  if (added.length > 0) return `Its build adds code to the project: ${some(added)}.`;
  if (Number(outputs.commits) > 1) return "Its build adds commits to the workspace's history.";
  const fixed = listedIn(outputs.fixed);
  return fixed.length > 0 ? `Its image holds the fix, in ${some(fixed)}.` : null;
}
