import type { ProjectRunner } from "../languages/javascript/scripts";
import { LANGUAGES } from "../languages/list";
import type { Language, Recipe, TestedFix } from "../languages/recipe";
import { RUNNERS, runnersOf } from "./list";

export const PACKAGE_RUNNERS: ProjectRunner[] = RUNNERS.flatMap(({ name, label, detection }) =>
  "inPackage" in detection ? { name, label, ...detection.inPackage } : [],
);

/** Plans a repository's environment, with the runner that its tests are written for. */
export async function repositoryRecipe(language: Language, fix: TestedFix): Promise<Recipe> {
  for (const { name, detection } of runnersOf(language)) {
    const recipe = "recipe" in detection ? await detection.recipe(fix) : null;
    if (recipe) return { ...recipe, runner: name };
  }
  return LANGUAGES[language].recipe(fix, PACKAGE_RUNNERS);
}
