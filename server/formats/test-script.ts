import { scriptedModelNamesakes } from "../domain/scripted-model";
import { word, words } from "../domain/shell";
import { clip, squeezeSpaces } from "../domain/text";
import type { VersionContent } from "../domain/version";
import { EXPORT_DUMMY_KEYS } from "./dummy-keys";
import { RUNNERS } from "./runners";
import { IO_FOLDER } from "./runners/runner";
import { testCommand } from "./test-command";

type TestSetup = Pick<VersionContent, "recipe" | "test_files" | "test_patch_paths">;

/** The files that the test script reads from the IO folder, and those that it leaves in `out` there. */
export const SCRIPT_FILES = {
  patch: "candidate.patch",
  testPatch: "tests.patch",
  touched: "touched",
  applyError: "apply-error",
  exitCode: "exit-code",
} as const;

/** Puts the official tests' files back as they were. One path at a time: an empty list would mean everything. */
export function restoreTestFiles(paths: readonly string[]): string[] {
  return paths.map(
    (path) => `rm -rf -- ${word(path)}; git --literal-pathspecs checkout -q HEAD -- ${word(path)} 2>/dev/null`,
  );
}

/** The one script behind verifying and grading: apply a patch, put the official tests in place, run them. */
export function testScript({ recipe, test_files, test_patch_paths }: TestSetup, hasPatch: boolean): string {
  const out = (name: string): string => `${IO_FOLDER}/out/${name}`;
  const orGiveUp = `2>${out("stderr")} || { cat ${out("stderr")}; mv ${out("stderr")} ${out(SCRIPT_FILES.applyError)}; exit 1; }`;
  const patch = `${IO_FOLDER}/${SCRIPT_FILES.patch}`;
  const testPatch = `${IO_FOLDER}/${SCRIPT_FILES.testPatch}`;
  const official = [
    ...[...test_patch_paths, ...(recipe.own_paths ?? [])].map((path) => path.replace(/[*?[\\]/g, "\\$&")),
    ...RUNNERS[recipe.runner].ownPaths,
    ...scriptedModelNamesakes(test_patch_paths),
  ];
  const exclusions = words(official.map((pattern) => `--exclude=${pattern}`));

  const applyCandidate = [
    "echo '$ git apply (the patch)'",
    `git apply --numstat -z ${patch} >${out(SCRIPT_FILES.touched)} ${orGiveUp}`,
    // No fuzz, no three-way merge and no reversal: a patch means what it says or doesn't apply.
    `git apply --whitespace=nowarn ${exclusions} ${patch} ${orGiveUp}`,
    ...restoreTestFiles(test_patch_paths),
  ];
  return [
    EXPORT_DUMMY_KEYS,
    ...(hasPatch ? applyCandidate : []),
    "echo '$ git apply (the tests)'",
    // The patch is empty when the test is already in the project.
    `[ ! -s ${testPatch} ] || git apply --whitespace=nowarn ${testPatch} ${orGiveUp}`,
    `printf '%s\\n' ${word(`$ ${recipe.test_command} ${words(test_files)}`)}`,
    testCommand(recipe, test_files, hasPatch),
    `echo $? >${out(SCRIPT_FILES.exitCode)}`,
    "",
  ].join("\n");
}

/** The paths in the output of `git apply --numstat -z`. */
export function parseNumstat(output: string): string[] {
  return output.split("\0").flatMap((entry) => entry.replace(/^[\d-]+\t[\d-]+\t/, "") || []);
}

/** Those of a patch's paths that the script left out, because they are the official tests' or the runner's. */
export function pathsSetAside({ recipe, test_patch_paths }: TestSetup, touched: readonly string[]): string[] {
  const globs = [...RUNNERS[recipe.runner].ownPaths, ...scriptedModelNamesakes(test_patch_paths)];
  const patterns = globs.map((glob) => glob.replaceAll(".", "\\.").replaceAll("*", ".*"));
  const runnersOwn = new RegExp(`^(${patterns.join("|")})$`, "s");
  const named = [...test_patch_paths, ...(recipe.own_paths ?? [])];
  return [...new Set(touched)].filter((path) => named.includes(path) || runnersOwn.test(path));
}

/** What `git apply` complained of, on one line and without advice about its own flags. */
export function explainApplyError(complaint: string): string {
  if (/No valid patches in input|unrecognized input/.test(complaint)) return "the text holds no diff.";
  return clip(squeezeSpaces(complaint.replaceAll("error: ", "").trim().replaceAll("\n", "; ")), 400);
}
