import { z } from "zod";
import { isWord, memoised, type Token, textsOf, tokensOf } from "../../../engine/base";
import { changedSources, checkTest, type Repair, type TestFlag } from "../../../engine/checks";
import type { PatchedFile } from "../../../engine/task";

const overlapSchema = z.object({
  passage: z.string().describe("As the statement has it"),
  path: z.string(),
  line: z.string().describe("The line that the gold patch adds"),
});

export const leakSchema = z.object({
  overlaps: z.array(overlapSchema).describe("The first 100"),
  lines: z.int().describe("How many of the gold patch's new lines the statement overlaps"),
  added_lines: z.int().describe("How many are long enough to count"),
  links: z.array(z.string()).describe("Where the statement names the fixing commit or pull request"),
});
export type Leak = z.infer<typeof leakSchema>;

const SEED_TOKENS = 3;
const LEAST = { characters: 16, wordsOfCode: 2, wordsOfProse: 8 };
const MOST = { overlaps: 100, placesOfASeed: 20, lineLength: 2000 };
const IMPORT = /^(import|from|use|package) /;
// A stack trace shows code that ran, so it can't show the fix.
const FRAME = /^[ \t]*File "[^"\n]*", line \d+.*(\n[ \t]+(?!File ")\S.*)?|^[ \t]+at \S.*/gm;

const spaced = (texts: readonly string[]): string => ` ${texts.join(" ")} `;

/** A few plain words agree by chance far more often than as much code does. */
function isTelling(texts: readonly string[]): boolean {
  const joined = texts.join("");
  const words = texts.filter(isWord).length;
  // To name a thing, such as `call.tool_name`, is not to say what to do with it.
  const isCode = /[(=[{|&<>]/.test(joined) || (words > 3 && texts.some((text) => /\w_\w|[a-z][A-Z]/.test(text)));
  return (
    texts.length >= SEED_TOKENS &&
    joined.length >= LEAST.characters &&
    words >= (isCode ? LEAST.wordsOfCode : LEAST.wordsOfProse)
  );
}

/** Without the signs at either end that a sentence is as likely to supply as the code. */
function trimmed(run: readonly Token[]): Token[] {
  const isSubstance = ({ text }: Token): boolean => !",.;:`*#-".includes(text);
  return run.slice(run.findIndex(isSubstance), run.findLastIndex(isSubstance) + 1);
}

/** Gives a function that finds the longest stretches of the statement that a line has too. */
function sharedRunsIn(statement: string): (line: readonly string[]) => Token[][] {
  const tokens = tokensOf(statement.replace(FRAME, (frame) => "\0".padEnd(frame.length)));
  const texts = tokens.map(({ text }) => text);
  const seedAt = (all: readonly string[], at: number): string => all.slice(at, at + SEED_TOKENS).join(" ");
  const places = new Map<string, number[]>();
  for (let at = 0; at + SEED_TOKENS <= texts.length; at++) {
    const known = places.get(seedAt(texts, at)) ?? [];
    if (known.length < MOST.placesOfASeed) places.set(seedAt(texts, at), [...known, at]);
  }
  return (line) => {
    const runs: Token[][] = [];
    for (let at = 0; at + SEED_TOKENS <= line.length; at++) {
      let best = { place: 0, length: 0 };
      for (const place of places.get(seedAt(line, at)) ?? []) {
        let length = SEED_TOKENS;
        while (at + length < line.length && line[at + length] === texts[place + length]) length++;
        if (length > best.length) best = { place, length };
      }
      if (best.length === 0) continue;
      runs.push(trimmed(tokens.slice(best.place, best.place + best.length)));
      at += best.length - SEED_TOKENS;
    }
    return runs;
  };
}

/** What a statement shares with the lines that a patch adds, but not with the buggy code. */
export function findOverlaps(statement: string, files: readonly PatchedFile[]): Omit<Leak, "links"> {
  const sharedRuns = sharedRunsIn(statement);
  const buggy = spaced(files.flatMap(({ before }) => textsOf(before)));
  const isBuggy = memoised((run: string) => buggy.includes(run));
  const old = new Set(files.flatMap(({ before }) => before.split("\n").map((line) => line.trim())));
  const pathsByLine = new Map(files.flatMap(({ path, added }) => added.map((line) => [line.trim(), path] as const)));
  const lines = [...pathsByLine]
    .filter(([line]) => !old.has(line) && !IMPORT.test(line))
    .map(([line, path]) => ({ path, line: line.slice(0, MOST.lineLength) }))
    .filter(({ line }) => isTelling(textsOf(line)));

  const overlaps = lines.flatMap(({ path, line }) =>
    sharedRuns(textsOf(line)).flatMap((run) => {
      const texts = run.map(({ text }) => text);
      if (!isTelling(texts) || isBuggy(spaced(texts))) return [];
      return { passage: statement.slice(run[0]?.start, run.at(-1)?.end), path, line };
    }),
  );
  return {
    overlaps: overlaps.slice(0, MOST.overlaps),
    lines: new Set(overlaps.map(({ line }) => line)).size,
    added_lines: lines.length,
  };
}

/** Each address, number or hash in the statement that leads to the fix. */
export function linksToFix(statement: string, fix: { pull: number | null; commit: string | null }): string[] {
  const toPull = new RegExp(`/(pulls?|merge_requests)/${fix.pull}(?!\\w)`);
  const isToFix = (word: string): boolean =>
    (fix.pull !== null && toPull.test(word)) ||
    (word.match(/\b[0-9a-f]{7,40}\b/gi) ?? []).some((hash) => fix.commit?.startsWith(hash.toLowerCase()));
  // "#3 0x7f…" and "#3 /app/…" are frames of a stack trace.
  const byNumber = new RegExp(`(?<![\\w&/])(?:(?:PR|pull request) #?|#)${fix.pull}(?!\\w| +(?:0x|/))`, "gi");
  const words = (statement.match(/[^\s<>()[\]"'`,;]+/g) ?? []).map((word) => word.replace(/[.:!?]$/, ""));
  return [...new Set([...words.filter(isToFix), ...(fix.pull === null ? [] : (statement.match(byNumber) ?? []))])];
}

/**
 * The names that the tests use, that only the fix introduces and that the issue doesn't mention, each once. A version's
 * own flags won't do: they stop at ten, and a version that was never checked has none, just as a sound one.
 */
export function newNamesIn(testPatch: string, testFiles: readonly string[], repair: Repair): TestFlag[] {
  const flags = changedSources(testPatch)
    .filter(({ path }) => testFiles.includes(path))
    .flatMap(({ path, added }) => checkTest(path, added.join("\n"), repair))
    .filter(({ kind }) => kind === "new_name");
  return [...new Map(flags.map((flag) => [flag.message, flag])).values()];
}
