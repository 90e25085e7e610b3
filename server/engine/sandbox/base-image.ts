import { defaultBaseImage, type Language, officialImage, startingImage } from "../languages";
import type { EngineSettings, EnvironmentSpec } from "../ports";

/** What the settings put in the place of an official image: the one for its version, else the one for any version. */
export function standInFor(config: EngineSettings, language: Language, official?: string): string | undefined {
  const named = config.baseImages[language];
  const ofVersion = named.find(({ version }) => version && officialImage({ language, version }) === official);
  return (ofVersion ?? named.find(({ version }) => !version))?.image;
}

/** The image that `BASE_IMAGE` is set to, and the one that the last stage then starts from. */
export function baseImagesOf(
  config: EngineSettings,
  { recipe, dockerfile }: Pick<EnvironmentSpec, "recipe" | "dockerfile">,
): { argument: string; builtOn: string } {
  const official = officialImage(recipe.toolchain);
  const named = (recipe.revised === "by_hand" && defaultBaseImage(dockerfile)) || official;
  // A setting stands in for the official image, but not for one that a curator named.
  const argument = named === official ? (standInFor(config, recipe.toolchain.language, official) ?? official) : named;
  return { argument, builtOn: startingImage(dockerfile, argument) ?? argument };
}
