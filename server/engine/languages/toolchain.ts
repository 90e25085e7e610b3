import { LANGUAGES } from "./list";
import type { Language, Toolchain } from "./recipe";

export const imageSetting = (language: Language): string => `BUGSMITH_${language.toUpperCase()}_IMAGE`;

/** The version in what a language's `versionCommand` printed. A JDK's first release has no dot. */
export const versionIn = (output: string): string | undefined => /\d+\.\d\S*|(?<=^javac )\d+$/m.exec(output)?.[0];

/** Says so where the version that ran is not the recipe's. Java 8 calls itself 1.8. */
export function describeOtherVersion({ language, version }: Toolchain, ran: string | undefined): string | null {
  if (!ran || [version, `1.${version}`].some((asked) => `${ran}.`.startsWith(`${asked}.`))) return null;
  const [tool] = LANGUAGES[language].versionCommand;
  return `The recipe asks for ${tool} ${version}, but the sandbox has ${ran}.`;
}
