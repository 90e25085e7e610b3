import { goRecipe } from "../languages/go/recipe";
import { javaRecipe } from "../languages/java/recipe";
import { javascriptRecipe } from "../languages/javascript/recipe";
import type { ProjectRunner } from "../languages/javascript/scripts";
import { pythonRecipe } from "../languages/python/recipe";
import type { Language, Recipe, TestedFix } from "../languages/recipe";
import { rustRecipe } from "../languages/rust/recipe";
import { RUNNERS, runnersOf } from "./list";

export const PACKAGE_RUNNERS: ProjectRunner[] = RUNNERS.flatMap(({ name, label, detection }) =>
  "inPackage" in detection ? { name, label, ...detection.inPackage } : [],
);

const RULES = { node: javascriptRecipe, python: pythonRecipe, java: javaRecipe, rust: rustRecipe, go: goRecipe };

/** Plans a repository's environment, with the runner that its tests are written for. */
export async function repositoryRecipe(language: Language, fix: TestedFix): Promise<Recipe> {
  for (const { name, detection } of runnersOf(language)) {
    const recipe = "recipe" in detection ? await detection.recipe(fix) : null;
    if (recipe) return { ...recipe, runner: name };
  }
  return RULES[language](fix, PACKAGE_RUNNERS);
}
