import type { LanguageDefinition } from "./definition";
import { goLanguage } from "./go/language";
import { javaLanguage } from "./java/language";
import { javascriptLanguage } from "./javascript/language";
import { pythonLanguage } from "./python/language";
import type { Language, Recipe, Toolchain } from "./recipe";
import { rustLanguage } from "./rust/language";

export const LANGUAGES: Record<Language, LanguageDefinition> = {
  node: javascriptLanguage,
  python: pythonLanguage,
  java: javaLanguage,
  rust: rustLanguage,
  go: goLanguage,
};

export const DEFAULT_TOOLCHAINS = Object.fromEntries(
  Object.entries(LANGUAGES).map(([language, { defaultVersion }]) => [language, { language, version: defaultVersion }]),
) as Record<Language, Toolchain>;

export const officialImage = ({ language, version }: Toolchain): string => LANGUAGES[language].officialImage(version);

export const buildVariables = ({ language }: Toolchain): Record<string, string> => LANGUAGES[language].buildVariables;

const TIME_FOR_A_REBUILD = 5;

/** A run that builds the project first gets several times the usual limit. */
export function timeLimitOf({ toolchain, rebuild_command }: Recipe, usualSeconds: number): number {
  const builds = rebuild_command !== undefined || LANGUAGES[toolchain.language].compiles;
  return usualSeconds * (builds ? TIME_FOR_A_REBUILD : 1);
}
