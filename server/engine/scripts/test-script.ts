import { posix } from "node:path";
import { word, words } from "../base/shell";
import { clip, squeezeSpaces } from "../base/text";
import type { Recipe } from "../languages/recipe";
import { isWithin } from "../languages/tree";
import { runnerNamed } from "../runners/list";
import { EXPORT_IO, IO_FOLDER, type Runner, WORKSPACE } from "../runners/runner";
import { SEED_VARIABLE } from "../runners/seeds";
import { canBeShadowed, matcherOf, runnersGlobs, type TestSetup } from "./set-aside/paths";
import { SHADOW_FILES, shadowsFilter } from "./set-aside/python-shadows";
import { EXPORT_DUMMY_KEYS } from "./test-variables";
import { applyOverBuild } from "./workspace-files";

const BUILD_FAILED = "Error: The project's build fails after the patch, so no test ran.";

/** Starts the runner once in each of the recipe's folders, with the files that no deeper folder holds. */
function inFolders(recipe: Recipe, testFiles: readonly string[], command: Runner["command"]): string {
  if (!recipe.test_folders) return command(recipe.test_command, testFiles);
  const deepestFirst = recipe.test_folders.toSorted((a, b) => b.folder.length - a.folder.length);
  const ownerOf = (file: string): string | undefined =>
    deepestFirst.find(({ folder }) => file.startsWith(`${folder}/`))?.folder;
  const runs = recipe.test_folders.flatMap(({ folder, test_command }) => {
    const files = testFiles.filter((file) => (ownerOf(file) ?? ".") === folder);
    if (files.length === 0) return [];
    if (runnerNamed(recipe.runner).startsAtTop) return `${command(test_command, files)} || status=$?`;
    const fromFolder = files.map((file) => posix.relative(`/${folder}`, `/${file}`));
    return `(cd ${word(`./${folder}`)} && ${command(test_command, fromFolder)}) || status=$?`;
  });
  return `(${[EXPORT_IO, "status=0", ...runs, "exit $status"].join("; ")})`;
}

function afterRebuild({ rebuild_command }: Recipe, command: string): string {
  if (!rebuild_command) return command;
  return `if (${rebuild_command}); then ${command}; else (status=$?; echo ${word(BUILD_FAILED)}; exit $status); fi`;
}

/** A recipe's variables are set in its image, but one that rules wrote also runs locally, in a workspace anywhere. */
function withVariables({ variables = {}, revised }: Recipe, command: string): string {
  const spelt = (value: string): string =>
    isWithin(value, WORKSPACE) ? `"$PWD"${word(value.slice(WORKSPACE.length))}` : word(value);
  const assignments = Object.entries(variables).map(([name, value]) => `${word(name)}=${spelt(value)}`);
  return revised || assignments.length === 0 ? command : `(export ${assignments.join(" ")}; ${command})`;
}

/** Runs the tests from the workspace. With no patch, what was built with the environment is current, if rules built it. */
export function testCommand(recipe: Recipe, testFiles: readonly string[], hasPatch: boolean): string {
  const command = inFolders(recipe, testFiles, runnerNamed(recipe.runner).command);
  return withVariables(recipe, hasPatch || recipe.revised ? afterRebuild(recipe, command) : command);
}

/** The files that the test script reads from the IO folder, and those that it leaves in `out` there. */
export const SCRIPT_FILES = {
  patch: "candidate.patch",
  testPatch: "tests.patch",
  touched: "touched",
  unforeseen: "unforeseen",
  setAside: "set-aside",
  rewritten: "rewritten",
  applyError: "apply-error",
  exitCode: "exit-code",
  room: "room",
  workspace: "workspace",
} as const;

/** What of a patch is applied. */
export interface PatchPlan {
  touched: readonly string[];
  /** Whether git itself listed those paths. Otherwise the script stops if git finds others. */
  confirmed?: boolean;
  always: string[];
  ifPresent: string[];
  mayShadow: string[];
  /** Those that the gold patch changes too. */
  ofFix: string[];
  /** Each as it is to be after the patch, with no text if absent, and what of the patch that leaves out. */
  manifests: { path: string; text: string | undefined; restored: string[] }[];
}

const io = (name: string): string => `${IO_FOLDER}/${name}`;
const out = (name: string): string => io(`out/${name}`);
// A git that was killed has said nothing of the patch.
const OR_GIVE_UP = `2>${out("stderr")} || { [ $? -le 128 ] || exit; cat ${out("stderr")}; mv ${out("stderr")} ${out(SCRIPT_FILES.applyError)}; exit 1; }`;

/** The pattern of git's that matches just this path. */
export const asPattern = (path: string): string => path.replace(/[*?[\\]/g, "\\$&");

/** Puts the official tests' files back as they were. One path at a time: an empty list would mean everything. */
function restoreTestFiles(paths: readonly string[]): string[] {
  return paths.map(
    (path) => `rm -rf -- ${word(path)}; git --literal-pathspecs checkout -q HEAD -- ${word(path)} 2>/dev/null`,
  );
}

/** The files that the script needs for this plan. */
export function planFiles(setup: TestSetup, plan: PatchPlan): Record<string, string> {
  const lines = (paths: readonly string[]): string => paths.concat("").join("\n");
  const always = plan.always.filter((path) => !/\p{Cc}/u.test(path));
  const isRunners = matcherOf(runnersGlobs(setup), "s");
  return {
    foreseen: lines(plan.touched),
    always: lines(always),
    // Thousands of a patch's paths may lie under one pattern, which git is given instead.
    named: lines(always.filter((path) => !isRunners(path))),
    "of-fix": lines(plan.ofFix),
    "if-present": lines(plan.ifPresent),
    ...(canBeShadowed(setup) && { ...SHADOW_FILES, "may-shadow": lines(plan.mayShadow) }),
    ...Object.fromEntries(plan.manifests.map(({ text }, index) => [`manifest-${index}`, text ?? ""])),
  };
}

function applyCandidate(setup: TestSetup, plan: PatchPlan): string[] {
  const patch = io(SCRIPT_FILES.patch);
  const touched = out(SCRIPT_FILES.touched);
  const aside = out(SCRIPT_FILES.setAside);
  const globs = words([...runnersGlobs(setup), "*[[:cntrl:]]*"].map((glob) => `--exclude=${glob}`));
  const findsShadows = canBeShadowed(setup) && plan.mayShadow.length > 0;
  return [
    "echo '$ git apply (the patch)'",
    // Read backwards, a patch also names the files that it renames.
    `{ git apply --numstat -z ${patch} && git apply --numstat -z --reverse ${patch}; } >${touched} ${OR_GIVE_UP}`,
    ...(plan.confirmed
      ? []
      : [
          `if tr '\\0' '\\n' <${touched} | cut -f 3- | LC_ALL=C grep -q -a -v -x -F -f ${io("foreseen")}; then : >${out(SCRIPT_FILES.unforeseen)}; exit; fi`,
        ]),
    `while IFS= read -r path; do [ ! -e "./$path" ] || printf '%s\\n' "$path"; done <${io("if-present")} >${aside}`,
    ...(findsShadows ? [`${shadowsFilter(setup)} <${io("may-shadow")} >>${aside}`] : []),
    `${applyOverBuild(`${globs} ${patch}`, { aside, named: io("named"), ofFix: io("of-fix") })} ${OR_GIVE_UP}`,
    ...plan.manifests.map(({ path, text }, index) => {
      const from = io(`manifest-${index}`);
      const to = word(`./${path}`);
      return text === undefined ? `rm -rf ${to}` : `rm -rf ${to}; cp ${from} ${to}`;
    }),
    // git goes by a file's new name, so one that was renamed away is put back.
    `cat ${io("always")} ${aside} | tr '\\n' '\\0' | git checkout-index -q -f -z --stdin 2>/dev/null`,
    ...restoreTestFiles(setup.test_patch_paths),
  ];
}

/** The one script behind verifying and grading: apply a patch, put the official tests in place, run them. */
export function testScript(
  setup: TestSetup,
  plan: PatchPlan | null,
  planting: readonly string[] = [],
  seed = 0,
): string {
  const { recipe, test_files } = setup;
  const testPatch = io(SCRIPT_FILES.testPatch);
  const checksums = `cksum ${words(test_files.map((file) => `./${file}`))} 2>/dev/null`;
  return [
    EXPORT_DUMMY_KEYS,
    EXPORT_IO,
    `printf %s "$BUGSMITH_WORKSPACE" >${out(SCRIPT_FILES.workspace)}`,
    `export ${SEED_VARIABLE}=${seed}`,
    ...(plan ? applyCandidate(setup, plan) : []),
    "echo '$ git apply (the tests)'",
    // The patch is empty when the test is already in the project.
    `[ ! -s ${testPatch} ] || git apply --whitespace=nowarn ${testPatch} ${OR_GIVE_UP}`,
    `rm ${testPatch}`,
    ...planting,
    `checksums=$(${checksums})`,
    `printf '%s\\n' ${word(`$ ${recipe.test_command} ${words(test_files)}`)}`,
    testCommand(recipe, test_files, plan !== null),
    `echo $? >${out(SCRIPT_FILES.exitCode)}`,
    `df -Pk . "\${TMPDIR:-/tmp}" >${out(SCRIPT_FILES.room)} 2>/dev/null`,
    `printf '%s\\n' "$checksums" | grep -v -x -F -e "$(${checksums})" | cut -d / -f 2- >${out(SCRIPT_FILES.rewritten)}`,
    "",
  ].join("\n");
}

/** The paths in the output of `git apply --numstat -z`. */
export function parseNumstat(output: string): string[] {
  return output.split("\0").flatMap((entry) => entry.replace(/^[\d-]+\t[\d-]+\t/, "") || []);
}

/** Whole files, then sections. `found` is what the script added to the plan. */
export function listSetAside({ touched, always, manifests }: PatchPlan, found: string): string[] {
  const whole = new Set([...always, ...found.split("\n")]);
  const sections = manifests.filter(({ path }) => !whole.has(path));
  return [
    ...touched.filter((path) => whole.has(path)),
    ...sections.flatMap(({ path, restored }) => restored.map((name) => `${path} (${name})`)),
  ];
}

/** What `git apply` complained of, on one line and without advice about its own flags. */
export function explainApplyError(complaint: string): string {
  if (/No valid patches in input|unrecognized input/.test(complaint)) return "the text holds no diff.";
  return clip(squeezeSpaces(complaint.replaceAll("error: ", "").trim().replaceAll("\n", "; ")), 400);
}
