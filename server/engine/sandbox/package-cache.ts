import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { hashOf } from "../base/hash";
import { LANGUAGES } from "../languages";
import type { EngineSettings, EnvironmentSpec } from "../ports";
import { environmentsFolder, whileUsing } from "./usage";

/** Where one repository's installers keep their downloads. The collector removes it as it does a local environment. */
export interface PackageCache {
  name: string;
  folder: string;
  /** What points the installers at it, wherever it is mounted. */
  variablesFor(folder: string): Record<string, string>;
}

/**
 * Lends a cache for steps that run none of the project's code. Each repository has its own, as an installer trusts what
 * it finds there. A model's steps get none, since it may hold a later release of the project.
 */
export async function withPackageCache<Result>(
  config: EngineSettings,
  { recipe, repo, disposable }: EnvironmentSpec,
  use: (cache?: PackageCache) => Promise<Result>,
): Promise<Result> {
  const variablesFor = LANGUAGES[recipe.toolchain.language].cacheVariables;
  if (!variablesFor || recipe.revised || disposable) return use();
  const name = `cache-${hashOf([repo, recipe.toolchain.language]).slice(0, 20)}`;
  const folder = join(environmentsFolder(config), name);
  return whileUsing(config, name, async () => {
    await mkdir(folder, { recursive: true });
    return use({ name, folder, variablesFor });
  });
}
