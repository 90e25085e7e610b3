import { z } from "zod";
import { LIMITS } from "../../base/limits";
import { grammarOf, type TouchedFile, touchedFileSchema } from "./touched";

const levelSchema = z.object({
  located: z.boolean().describe("The patch touches all that the gold patch does"),
  found: z.int(),
  gold: z.int(),
  touched: z.int().describe("How many the patch touches in all"),
});
export type Level = z.infer<typeof levelSchema>;

export const localisationSchema = z.object({
  file: levelSchema,
  function: levelSchema.nullable().describe("Null when a file that decides it could not be parsed"),
  patch: z.array(touchedFileSchema).describe(`The first ${LIMITS.localisedFiles} files`),
  gold: z.array(touchedFileSchema),
});
export type Localisation = z.infer<typeof localisationSchema>;

/** The gold patch's files that a solver can be expected to find. A changelog or a new file's name is not one. */
export function filesToFind(gold: readonly TouchedFile[]): readonly TouchedFile[] {
  const existing = gold.filter((file) => !file.is_new);
  const source = existing.filter((file) => grammarOf(file.path));
  return [source, existing].find((files) => files.length > 0) ?? gold;
}

function levelOf(wanted: readonly string[], touched: readonly string[]): Level {
  const given = new Set(touched);
  const found = wanted.filter((each) => given.has(each)).length;
  return { located: found > 0 && found === wanted.length, found, gold: wanted.length, touched: given.size };
}

const pathsOf = (files: readonly TouchedFile[]): string[] => files.map(({ path }) => path);

const functionsOf = (files: readonly TouchedFile[]): string[] =>
  files.flatMap(({ path, functions }) => functions.map((name) => `${path}\0${name}`));

export function scoreLocalisation(gold: readonly TouchedFile[], patch: readonly TouchedFile[]): Localisation {
  const wanted = filesToFind(gold);
  const wantedPaths = new Set(pathsOf(wanted));
  const shared = patch.filter(({ path }) => wantedPaths.has(path));
  const file = levelOf(pathsOf(wanted), pathsOf(patch));
  const functions = levelOf(functionsOf(wanted), functionsOf(patch));
  const isUnknown =
    wanted.some(({ unparsed }) => unparsed !== null && unparsed !== "other_language") ||
    shared.some(({ unparsed }) => unparsed === "gave_up");
  return {
    file,
    function: isUnknown ? null : { ...functions, located: functions.gold > 0 ? functions.located : file.located },
    patch: [...shared, ...patch.filter(({ path }) => !wantedPaths.has(path))].slice(0, LIMITS.localisedFiles),
    gold: [...gold],
  };
}
