import { type Recipe, renderDockerfile, withCutoff } from "../../engine/languages";
import type { VersionContent } from "../../engine/task";

export const NEARBY_DAYS = 30;

/** A date stands in a step as text, or as seconds since 1970. */
function asOf(recipe: Recipe, date: string): Recipe {
  const steps = recipe.steps.map((step) => ({
    ...step,
    run: withCutoff(step.run, recipe.as_of, date),
  }));
  return { ...recipe, as_of: date, steps };
}

/** One recipe's way of running tests, in another's environment. */
export function inEnvironmentOf(own: Recipe, { toolchain, as_of, steps, variables, revised }: Recipe): Recipe {
  const { variables: _variables, revised: _revised, ...rest } = own;
  return { ...rest, toolchain, as_of, steps, ...(variables && { variables }), ...(revised && { revised }) };
}

/**
 * A verified neighbour's environment, where it has something to offer: a model's repair, or layers that are already
 * built. Its date is kept only if it is the earlier one, since a later day's packages could hold the fix.
 */
export function borrowRecipe(own: Recipe, neighbour: Recipe): Recipe | null {
  // Its steps don't say what verified, and a curator's Dockerfile is written for one commit.
  if (neighbour.revised === "by_hand") return null;
  if (neighbour.runner !== own.runner || neighbour.test_command !== own.test_command) return null;
  const borrowed = inEnvironmentOf(own, neighbour.as_of > own.as_of ? asOf(neighbour, own.as_of) : neighbour);
  const dockerfile = renderDockerfile(borrowed);
  if (dockerfile === renderDockerfile(own)) return null;
  return neighbour.revised || dockerfile === renderDockerfile(asOf(own, borrowed.as_of)) ? borrowed : null;
}

export function withRecipe(content: VersionContent, recipe: Recipe): VersionContent {
  return { ...content, recipe, dockerfile: renderDockerfile(recipe) };
}
