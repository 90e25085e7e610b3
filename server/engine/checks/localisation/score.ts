import { z } from "zod";
import { LIMITS } from "../../base/limits";
import type { FileBody } from "../../patch/hunks";
import { changedLines } from "../../patch/patched-text";

const touchedFileSchema = z.object({
  path: z.string(),
  is_new: z.boolean(),
  functions: z.array(z.string()).describe("Those of the buggy code that it changes"),
  added_functions: z.array(z.string()),
  outside_functions: z.boolean().describe("It also changes lines that are in no function"),
  unparsed: z
    .enum(["other_language", "too_large", "minified", "does_not_fit", "gave_up"])
    .nullable()
    .describe("Why its functions are not known"),
});
export type TouchedFile = z.infer<typeof touchedFileSchema>;
export type Touched = Omit<TouchedFile, "path" | "is_new">;

export const NOTHING_TOUCHED: Touched = {
  functions: [],
  added_functions: [],
  outside_functions: false,
  unparsed: null,
};

const GRAMMARS = {
  python: /\.pyi?$/,
  javascript: /\.(?:[cm]?js|jsx)$/,
  typescript: /\.[cm]?ts$/,
  tsx: /\.tsx$/,
  java: /\.java$/,
  rust: /\.rs$/,
  go: /\.go$/,
};
export type Grammar = keyof typeof GRAMMARS;

export function grammarOf(path: string): Grammar | undefined {
  return (Object.keys(GRAMMARS) as Grammar[]).find((grammar) => GRAMMARS[grammar].test(path));
}

export interface FunctionSpan {
  /** With the classes, modules and functions around it, as in `Runner.run.retry`. */
  name: string;
  firstRow: number;
  lastRow: number;
  /** The function that it is in. */
  parent?: FunctionSpan;
}

/** A text's named functions, each before those inside it. */
type Outliner = (text: string) => FunctionSpan[];

/** A line this long holds many functions, and a diff doesn't say which of them changed. */
const MINIFIED_LINE = 10_000;

function innermostByRow(spans: readonly FunctionSpan[], rows: number): (FunctionSpan | undefined)[] {
  const owners = new Array<FunctionSpan | undefined>(rows);
  for (const span of spans) owners.fill(span, span.firstRow, span.lastRow + 1);
  return owners;
}

/** A removed line belongs to its function before the patch, and an added line to its function after it. */
export function touchedIn(text: string, diffs: readonly FileBody[], outline: Outliner): Touched {
  const before = text.split(/\r?\n/);
  const change = changedLines(before, diffs);
  if (!change) return { ...NOTHING_TOUCHED, unparsed: "does_not_fit" };
  const { after } = change;
  const removed = change.removed.filter((row) => before[row]?.trim());
  const added = change.added.filter((row) => after[row]?.trim());
  const changed = [...removed.map((row) => before[row]), ...added.map((row) => after[row])];
  if (changed.some((line = "") => line.length > MINIFIED_LINE)) return { ...NOTHING_TOUCHED, unparsed: "minified" };

  const old = outline(before.join("\n"));
  const oldNames = new Set(old.map(({ name }) => name));
  const oldOwners = innermostByRow(old, before.length);
  const newOwners = added.length > 0 ? innermostByRow(outline(after.join("\n")), after.length) : [];
  // A new function inside an old one is a change to the old one.
  const known = (span?: FunctionSpan): FunctionSpan | undefined =>
    span?.parent && !oldNames.has(span.name) ? known(span.parent) : span;
  const owners = [...removed.map((row) => oldOwners[row]), ...added.map((row) => known(newOwners[row]))];
  const names = [...new Set(owners.flatMap((span) => span?.name ?? []))];
  return {
    functions: names.filter((name) => oldNames.has(name)),
    added_functions: names.filter((name) => !oldNames.has(name)),
    outside_functions: owners.includes(undefined),
    unparsed: null,
  };
}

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
