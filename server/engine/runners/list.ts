import type { ProjectRunner } from "../languages/javascript/scripts";
import { LANGUAGES } from "../languages/list";
import type { Language, Plan, TestedFix } from "../languages/recipe";
import { cargo } from "./cargo";
import { go } from "./go";
import { jest } from "./jest";
import { maven } from "./maven";
import { mocha } from "./mocha";
import { nodeTest } from "./node-test";
import { pytest } from "./pytest";
import type { Runner } from "./runner";
import { vitest } from "./vitest";

export const RUNNERS: readonly Runner[] = [pytest, nodeTest, vitest, jest, mocha, maven, cargo, go];

export const runnersOf = (language: Language): Runner[] => RUNNERS.filter((runner) => runner.language === language);

export function runnerNamed(name: string): Runner {
  const runner = RUNNERS.find((each) => each.name === name);
  if (!runner) throw new Error(`No test runner is named ${name}.`);
  return runner;
}

export const PACKAGE_RUNNERS: ProjectRunner[] = RUNNERS.flatMap(({ name, label, detection }) =>
  "inPackage" in detection ? { name, label, ...detection.inPackage } : [],
);

/** Plans a repository's environment, with the runner that its tests are written for. */
export async function repositoryRecipe(language: Language, fix: TestedFix): Promise<Plan> {
  for (const { name, detection } of runnersOf(language)) {
    const recipe = "recipe" in detection ? await detection.recipe(fix) : null;
    if (recipe) return { ...recipe, runner: name };
  }
  return LANGUAGES[language].recipe(fix, PACKAGE_RUNNERS);
}
