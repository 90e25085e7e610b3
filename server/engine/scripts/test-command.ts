import { posix } from "node:path";
import { word } from "../base/shell";
import type { Recipe } from "../languages/recipe";
import { runnerNamed } from "../runners/list";
import { EXPORT_IO, type Runner } from "../runners/runner";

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

/** Runs the tests from the workspace. With no patch, what was built with the environment is current, if rules built it. */
export function testCommand(recipe: Recipe, testFiles: readonly string[], hasPatch: boolean): string {
  const command = inFolders(recipe, testFiles, runnerNamed(recipe.runner).command);
  return hasPatch || recipe.revised ? afterRebuild(recipe, command) : command;
}
