import { goRecipe } from "./go/recipe";
import { javaRecipe } from "./java/recipe";
import { repositoryRecipe } from "./javascript/recipe";
import { pythonRepositoryRecipe } from "./python/recipe";
import type { Language, Recipe } from "./recipe";
import { rustRecipe } from "./rust/recipe";
import type { Tree } from "./tree";

type Rule = (
  trees: { before: Tree; after: Tree },
  /** The content of each test file to run, by path. */
  tests: Readonly<Record<string, string>>,
  asOf: string,
) => Promise<Recipe>;

/** How a repository's environment is planned, by the language of its tests. */
export const REPOSITORY_RULES: Record<Language, Rule> = {
  node: repositoryRecipe,
  python: pythonRepositoryRecipe,
  java: javaRecipe,
  rust: rustRecipe,
  go: goRecipe,
};
