import { posix } from "node:path";
import { clip, listSome, plural, word } from "../base";
import { changedSources } from "../checks/tests/changed-code";
import { languageOf, renderDockerfile } from "../languages";
import type { Bench, EnginePorts, Task } from "../ports";
import { IO_FOLDER } from "../runners/runner";
import { type FixSearch, isLockfile } from "../task";

type Outputs = Readonly<Record<string, string | undefined>>;

/** All of an image, or only the code in the places that a rule's recipe writes to. */
export type Scope = "image" | "build";

/** The lines by which a fixed file is known: its longest new ones, then the longest around them. */
interface Print {
  path: string;
  lines: string[];
}

const SHORTEST_LINE = 20;
const MOST = { lines: 3, files: 50 };
// Any project has lines like these.
const COMMONPLACE = /^(#|\/\/|\/?\*|(import|from|use|package) )|\p{Cc}/u;
// These are built from one another, and a source map holds its source.
const JAVASCRIPT = [".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".map"];

const longest = (lines: readonly string[]): string[] =>
  lines
    .filter((line) => line.length >= SHORTEST_LINE && !COMMONPLACE.test(line))
    .sort((a, b) => b.length - a.length)
    .slice(0, MOST.lines);

export function printsOf(goldPatch: string): Print[] {
  return changedSources(goldPatch)
    .filter(({ added, context }) => longest(added).length > 0 && longest([...added, ...context]).length > 1)
    .slice(0, MOST.files)
    .map(({ path, added, context }) => ({ path, lines: [...longest(added), ...longest(context)] }));
}

function endingsOf(prints: readonly Print[]): string[] {
  const own = prints.map(({ path }) => posix.extname(path));
  return [...new Set([...own.flatMap((each) => (JAVASCRIPT.includes(each) ? JAVASCRIPT : each)), ".patch", ".diff"])];
}

/** A script that lists each file, and each git object outside the buggy commit, that has all the lines of a print. */
function fixSearch(
  baseCommit: string,
  prints: readonly Print[],
  scope: Scope,
): { script: string; files: Record<string, string> } {
  const names = endingsOf(prints).map((ending) => `-name ${word(`*${ending}`)}`);
  const places = scope === "image" ? "/ -xdev" : `"$PWD" /env "$HOME" /tmp -xdev \\( ${names.join(" -o ")} \\)`;
  const script = `
io="$PWD/${IO_FOLDER}"
export GIT_NO_REPLACE_OBJECTS=1 LC_ALL=C
holds() (while IFS= read -r line; do grep -qF -e "$line" "$1" || exit 1; done <"$2")
examine() {
  for print in "$io"/print-*; do
    holds "$1" "$print" || continue
    echo "$2" >>"$io/out/fixed"
    # Where the buggy file has all these lines too, they don't tell the two apart.
    git cat-file blob ${word(baseCommit)}":$(cat "$io/path-\${print##*-}")" >"$io/buggy" 2>/dev/null
    holds "$io/buggy" "$print" || echo "$2" >>"$io/out/certain"
  done
}
git ls-tree -r ${word(baseCommit)} >"$io/tree" || exit
git cat-file --batch-all-objects --batch-check='%(objecttype) %(objectname)' >"$io/objects" || exit
grep -c ^commit "$io/objects" >"$io/out/commits"
if [ -s "$io/anchors" ]; then
  cut -f1 "$io/tree" | cut -d' ' -f3 >"$io/tracked"
  sed -n 's/^blob //p' "$io/objects" | grep -vxFf "$io/tracked" | while read -r object; do
    git cat-file blob "$object" >"$io/object" && examine "$io/object" "git object $object"
  done
  find ${places} -type f -size -4096k -print0 >"$io/files" 2>/dev/null
  tr -cd '\\0' <"$io/files" | wc -c >"$io/out/searched"
  xargs -0 grep -lIFs -f "$io/anchors" <"$io/files" | while IFS= read -r file; do
    grep -qx "$(git hash-object --no-filters "$file")" "$io/tracked" || examine "$file" "$file"
  done
fi
`;
  const files = prints.flatMap(({ path, lines }, index) => [
    [`print-${index}`, `${lines.join("\n")}\n`],
    [`path-${index}`, path],
  ]);
  const anchors = prints.map(({ lines }) => `${lines[0]}\n`).join("");
  return { script: `${script}touch "$io/out/finished"\n`, files: { ...Object.fromEntries(files), anchors } };
}

const listedIn = (output = ""): string[] => [...new Set(output.split(/[\0\n]/).filter(Boolean))];

type Answer = Pick<FixSearch, "verdict" | "reason">;

export function answerOf(prints: readonly Print[], outputs: Outputs): Answer {
  const cantTell = (reason: string): Answer => ({ verdict: "cant_tell", reason });
  const some = (output: string): string => clip(listSome(listedIn(output)), 300);
  if (prints.length === 0) return cantTell("The patch adds no lines of code that are distinct enough to search for.");
  if (outputs.certain) return { verdict: "found", reason: `The fix's lines are in ${some(outputs.certain)}.` };
  if (outputs.finished === undefined || !Number(outputs.searched)) return cantTell("The search did not finish.");
  if (outputs.fixed) return cantTell(`The fix's lines are in ${some(outputs.fixed)}, but the buggy code has them too.`);
  if (Number(outputs.commits) > 1) return cantTell("The workspace's history has more commits than the buggy one.");
  const searched = plural(Number(outputs.searched), "file");
  return { verdict: "absent", reason: `No copy of the fix is in the ${searched} searched, or among the git objects.` };
}

/** What was looked for, where, and what was found. `printed` is what the script itself said. */
export function searchLog(prints: readonly Print[], scope: Scope, outputs: Outputs, printed: string): string {
  const places =
    scope === "image"
      ? "every text file of the image"
      : `files ending in ${endingsOf(prints).join(" ")} under /testbed, /env, /tmp and the home folder`;
  const method = [
    `Searched ${places}, and the workspace's git objects.`,
    "Not searched: the buggy commit's own files, compiled or compressed files, and files of 4 MB or more.",
    ...prints.flatMap(({ path, lines }) => [
      "",
      `A copy of the fixed ${path} has all of:`,
      ...lines.map((line) => `    ${line}`),
    ]),
    "",
  ];
  const found = listedIn(outputs.fixed).map((path) => `Found in ${path}`);
  return `${[...(prints.length > 0 ? method : []), ...listedIn(printed), ...found, answerOf(prints, outputs).reason].join("\n")}\n`;
}

const INSTALLED = /(^|\/)(node_modules|\.venv)\/|^(?!(.*\/)?src\/)(.*\/)?(target|dist|build)\//;

/** For an image whose steps no rule wrote, after the search for the fix: lists how its workspace differs from the buggy commit. */
const comparisonScript = (baseCommit: string): string => `
# An index of its own, so that nothing can have been marked as unchanged.
export GIT_INDEX_FILE="$io/index"
git read-tree ${word(baseCommit)} || exit
git update-index -q --refresh
git -c core.fileMode=false diff-files --name-only -z >"$io/out/changed" || exit
git ls-files --others --exclude-standard -z >"$io/out/added" || exit
touch "$io/out/done"
`;

/** What the two scripts found wrong with the image, or null. */
function faultOfImage(outputs: Outputs): string | null {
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

const TIMEOUT_SECONDS = 600;

/** Searches an image for the fix. What it finds is only recorded, unless the recipe was revised: that image is refused. */
export async function checkImage(
  { target: { content }, sandbox, environment }: Bench,
  { blobs }: EnginePorts,
  task: Task,
): Promise<{ search: FixSearch; refusal: string | null }> {
  task.step("Checking that the image holds the buggy code and not the fix", 0.45);
  const start = performance.now();
  const { recipe, dockerfile, base_commit } = content;
  const scope = recipe.revised || dockerfile !== renderDockerfile(recipe) ? "image" : "build";
  const prints = printsOf(blobs.readText(content.gold_patch_blob));
  const { script, files } = fixSearch(base_commit, prints, scope);
  const comparison = recipe.revised ? comparisonScript(base_commit) : "";
  const request = { script: script + comparison, files, timeoutSeconds: TIMEOUT_SECONDS };
  const needsRun = prints.length > 0 || recipe.revised;
  let { outputs, log } = needsRun ? await sandbox.run(environment, request, task) : { outputs: {}, log: "" };
  // A comparison that was killed looks like one that the image made impossible.
  if (recipe.revised && faultOfImage(outputs)) ({ outputs, log } = await sandbox.run(environment, request, task));
  return {
    search: {
      ...answerOf(prints, outputs),
      log_blob: blobs.put(searchLog(prints, scope, outputs, log)),
      duration_ms: Math.round(performance.now() - start),
    },
    refusal: recipe.revised ? faultOfImage(outputs) : null,
  };
}
