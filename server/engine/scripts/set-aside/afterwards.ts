import { word } from "../../base/shell";
import { TEST_PATH_PATTERNS } from "../../languages/test-paths";
import { filesOf, pathsInPatch, textOf } from "../../patch/parse";
import { IO_FOLDER } from "../../runners/runner";
import type { VersionContent } from "../../task/version";
import { COMPARE_MANIFESTS, sectionsForAwk } from "./compare-manifests";
import { manifestsOf, sectionsOf } from "./manifests";
import { canBeShadowed, MODULE_ENDING, pathRules, patternOf } from "./paths";
import { SHADOW_FILES, shadowsFilter } from "./python-shadows";

const BUILT_INDEX = ".git/bugsmith-built-index";
const BUILT_FILES = ".git/bugsmith-built-files";

/** Commands for the end of a build, which note the files that it changed and those that it made. */
export const RECORD_BUILD = [
  `export GIT_INDEX_FILE="$PWD/${BUILT_INDEX}"`,
  "git read-tree HEAD",
  "git add --update",
  String.raw`git -c core.quotePath=false ls-files --others --directory | sed 's/[][*?]/\\&/g; s,^,/,' >${BUILT_FILES}`,
];

// It reads the rules and then the paths, and prints those that `sortPaths` would set aside, or else the manifests.
const SORT_PATHS = String.raw`
function matches(text, kind,   at) {
  for (at = 1; at <= count[kind]; at++) if (text ~ rule[kind, at]) return 1
}
function isSetAside(path,   module, parts, depth, at, folder) {
  if (("official", path) in named || matches(path, "runners") || path ~ /[\001-\037]/) return 1
  if (("fix", path) in named) return 0
  module = path
  sub(rule["ending", 1], "", module)
  if (matches(tolower(path), "tools") || ("inTheWay", path) in named || ("modules", module) in named) return 1
  depth = split(path, parts, "/")
  for (at = 1; at < depth; at++) {
    folder = folder parts[at] "/"
    if (("folders", folder) in named || (existed && matches(tolower(parts[at]), "testFolder"))) return 1
  }
  return existed && matches(parts[depth], "testName")
}
NR == FNR { value = substr($0, length($1) + 2); named[$1, value]; rule[$1, ++count[$1]] = value; next }
{ name = $0; sub(/.*\//, "", name) }
wanted == "manifests" ? matches(name, "manifest") : isSetAside($0)
`;

// An index of its own makes it no matter what an agent has staged, committed or told git to ignore.
const script = (baseCommit: string, shadows: string): string => String.raw`
io=$(cd ${IO_FOLDER} && pwd)
export GIT_INDEX_FILE="$io/aside-index" LC_ALL=C
cp ${BUILT_INDEX} "$GIT_INDEX_FILE" 2>/dev/null || git read-tree ${word(baseCommit)} || exit
built=--exclude-standard
[ ! -f ${BUILT_FILES} ] || built=--exclude-from=${BUILT_FILES}

added() { git ls-files -z --others "$built" | tr '\n\000' '\001\n'; }
changed() { git update-index -q --refresh >/dev/null; git diff-files -z --name-only | tr '\n\000' '\001\n'; }
pick() { awk -v "$1" -f "$io/aside-paths.awk" "$io/aside-rules" -; }
noted() { tee -a "$io/aside-list" | tr '\001\n' '\n\000'; }
remove() { noted | xargs -0 rm -rf --; }
restore() { noted | git checkout-index -q -f -z --stdin; }
steering() {
  pick wanted=manifests | while IFS= read -r path; do
    git cat-file blob ":0:$path" >"$io/aside-original" 2>/dev/null
    GIT_INDEX_FILE="$io/aside-fixed-index" git cat-file blob ":0:$path" >"$io/aside-fixed" 2>/dev/null
    if [ ! -e "./$path" ] && [ ! -s "$io/aside-fixed" ]; then continue; fi
    [ -f "./$path" ] && [ ! -h "./$path" ] && MANIFEST=$(basename "./$path") awk -f "$io/aside-manifests.awk" \
      "$io/aside-sections" "$io/aside-original" "$io/aside-fixed" "./$path" || printf '%s\n' "$path"
  done
}

cp "$GIT_INDEX_FILE" "$io/aside-fixed-index"
GIT_INDEX_FILE="$io/aside-fixed-index" git apply --cached --whitespace=nowarn "$io/aside-fix.patch" 2>/dev/null
added | pick existed=0 | remove
changed | pick existed=1 | restore
added | steering | remove
changed | steering | restore
${shadows}
sed 's/>>>>> />>>>>_/g; s/^/Set aside: /' "$io/aside-list"
rm -f "$io"/aside-*
`;

const linesOf = (rules: Record<string, Iterable<string>>): string =>
  Object.entries(rules)
    .flatMap(([kind, values]) => Array.from(values, (value) => (/\p{Cc}/u.test(value) ? "" : `${kind} ${value}\n`)))
    .join("");

/** For an exported script, which finds the patch applied: a command that undoes what grading would have left out. */
export function setAsideAfterwards(
  content: VersionContent,
  goldPatch: string,
): { command: string; files: Record<string, string> } {
  const { toolchain } = content.recipe;
  const fix = pathsInPatch(goldPatch);
  const { runners, tools, folders, ...named } = pathRules(content, fix);
  const isManifest = (path: string): boolean => sectionsOf(toolchain.language, path).length > 0;
  const shadows = canBeShadowed(content) ? `added | ${shadowsFilter(content, "applied")} | remove` : "";
  const rules = {
    ...named,
    fix,
    runners: [patternOf(runners)],
    tools: [patternOf(tools).toLowerCase()],
    folders: folders.map((folder) => `${folder}/`),
    ending: [MODULE_ENDING.source],
    testName: TEST_PATH_PATTERNS.names.map(({ source }) => source),
    testFolder: [TEST_PATH_PATTERNS.lowerCaseFolder.source],
    manifest: new Set(manifestsOf(toolchain.language).map(([name]) => name.source)),
  };
  return {
    command: `sh ${IO_FOLDER}/aside-run.sh </dev/null || exit 1`,
    files: {
      ...(shadows && SHADOW_FILES),
      "aside-run.sh": script(content.base_commit, shadows),
      "aside-paths.awk": SORT_PATHS,
      "aside-rules": linesOf(rules),
      "aside-manifests.awk": COMPARE_MANIFESTS,
      "aside-sections": sectionsForAwk(toolchain.language),
      "aside-fix.patch": filesOf(goldPatch)
        .filter(({ path }) => isManifest(path))
        .map(textOf)
        .join(""),
    },
  };
}
