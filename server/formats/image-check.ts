import { isLockfile } from "../domain/changes";
import { word } from "../domain/shell";
import { changedSources } from "../domain/test-checks/changed-code";
import { languageOf } from "../domain/test-paths";
import { clip, listSome } from "../domain/text";
import { IO_FOLDER } from "./runners/runner";

const SHORTEST_LINE = 20;
const MOST = { lines: 3, files: 50 };
const INSTALLED = /(^|\/)(node_modules|\.venv)\/|^(?!(.*\/)?src\/)(.*\/)?(target|dist|build)\//;
// Any project has lines like these.
const COMMONPLACE = /^(#|\/\/|\/?\*|(import|from|use|package) )|\p{Cc}/u;

const longest = (lines: readonly string[]): string[] =>
  lines
    .filter((line) => line.length >= SHORTEST_LINE && !COMMONPLACE.test(line))
    .sort((a, b) => b.length - a.length)
    .slice(0, MOST.lines);

/**
 * A script for an image whose steps a model wrote. It lists how the workspace differs from the buggy commit, and any
 * file in the image that has a fixed file's longest new lines together with the lines around them.
 */
export function imageCheck(baseCommit: string, goldPatch: string): { script: string; files: Record<string, string> } {
  const prints = changedSources(goldPatch)
    .filter(({ added, context }) => longest(added).length > 0 && longest([...added, ...context]).length > 1)
    .slice(0, MOST.files)
    .map(({ added, context }) => [...longest(added), ...longest(context)]);
  const files = Object.fromEntries(prints.map((lines, index) => [`print-${index}`, `${lines.join("\n")}\n`]));
  const script = `
io="$PWD/${IO_FOLDER}"
# An index of its own, so that nothing can have been marked as unchanged.
export GIT_INDEX_FILE="$io/index" GIT_NO_REPLACE_OBJECTS=1 LC_ALL=C
git read-tree ${word(baseCommit)} || exit
git update-index -q --refresh
git -c core.fileMode=false diff-files --name-only -z >"$io/out/changed" || exit
git ls-files --others --exclude-standard -z >"$io/out/added" || exit
git cat-file --batch-all-objects --batch-check='%(objecttype)' | grep -c commit >"$io/out/commits"
git ls-files --stage >"$io/tracked"
[ -s "$io/anchors" ] && find / -xdev -type f -size -4096k -print0 2>/dev/null | xargs -0 grep -lIFs -f "$io/anchors" |
  while IFS= read -r file; do
    grep -q "$(git hash-object --no-filters "$file")" "$io/tracked" && continue
    for print in "$io"/print-*; do
      (while IFS= read -r line; do grep -qF -e "$line" "$file" || exit 1; done <"$print") && echo "$file" && break
    done
  done >"$io/out/fixed"
touch "$io/out/done"
`;
  return { script, files: { ...files, anchors: prints.map(([first]) => `${first}\n`).join("") } };
}

/** What the script found wrong with the image, or null. */
export function faultOfImage(outputs: Readonly<Record<string, string | undefined>>): string | null {
  const listed = (name: string): string[] => (outputs[name] ?? "").split(/[\0\n]/).filter(Boolean);
  const some = (paths: readonly string[]): string => clip(listSome(paths), 300);
  if (outputs.done === undefined) return "The workspace can't be compared with the buggy commit any more.";
  const changed = listed("changed").filter((path) => !isLockfile(path));
  if (changed.length > 0) return `Its build alters the project's files: ${some(changed)}.`;
  const added = listed("added").filter((path) => languageOf(path) && !INSTALLED.test(path));
  if (added.length > 0) return `Its build adds code to the project: ${some(added)}.`;
  if (Number(outputs.commits) > 1) return "Its build adds commits to the workspace's history.";
  const fixed = listed("fixed");
  return fixed.length > 0 ? `Its image holds the fix, in ${some(fixed)}.` : null;
}
