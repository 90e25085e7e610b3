import { goRecipe } from "./go";
import { javaRecipe } from "./java";
import { repositoryRecipe } from "./javascript";
import { pythonRepositoryRecipe } from "./python";
import type { Language, Recipe } from "./recipe";
import { rustRecipe } from "./rust";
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
