import { escapeRegExp } from "../../../engine/languages";
import type { LogMatches } from "../../views/work";
import { COLOUR_CODE, decode, type LogBytes, linesBegunIn, plainLines, restOfLine, scan } from "./windows";

export const LONGEST_SEARCH = 1000;

export interface Finder {
  pattern: RegExp;
  /** Lines that don't count, whatever else they hold. */
  except?: RegExp;
}

/** Finds the text as it is typed, with any white space for its white space. */
export function textFinder(text: string, matchCase = false): Finder {
  const words = text.slice(0, LONGEST_SEARCH).trim().split(/\s+/);
  const source = words.map(escapeRegExp).join("\\s+");
  return { pattern: new RegExp(source || "(?!)", matchCase ? "g" : "gi") };
}

const ERROR_OPENINGS =
  /^[ \t]{0,40}(?:[✖✗×●] |not ok |E {2,}\S|E: |(?:--- )?FAIL\b|ERROR\b|\[ERROR\]|Traceback \(|panic:|Could not run:|npm (?:ERR!|error))/;
const ERROR_WORDS =
  /(?:Error|Exception)(?: \[\w{1,60}\])?:|\b(?:error|fatal|ERROR|FATAL)(?:\[\w{1,20}\]| TS\d{1,6})?:|\bFAILED\b|panicked at/;

/** For the eye only: verdicts come from the runners' structured reports. */
export const ERROR_FINDER: Finder = {
  pattern: new RegExp(`${ERROR_OPENINGS.source}|${ERROR_WORDS.source}`, "gm"),
  // A test that passes may have an error in its name, and a command may print one.
  except: /^[ \t]{0,40}(?:[✔✓] |ok |# Subtest|\$ |STEP )|\bPASS(?:ED)?\b/,
};

/** Where a line matches. `rest` is more of the line, into which a match may run. */
export function findIn(line: string, { pattern, except }: Finder, rest = ""): { start: number; end: number }[] {
  if (except?.test(line)) return [];
  return [...(line + rest.replace(COLOUR_CODE, "")).matchAll(pattern)]
    .filter(({ index }) => index < line.length)
    .map(({ index, 0: found }) => ({ start: index, end: Math.min(index + found.length, line.length) }));
}

export function matchingRows(lines: readonly string[], finder: Finder, rest: string): number[] {
  return [...lines.keys()].filter((row) => {
    const line = lines[row] ?? "";
    if (rest !== "" && row === lines.length - 1) return findIn(line, finder, rest).length > 0;
    return line.search(finder.pattern) >= 0 && !finder.except?.test(line);
  });
}

/** Counts by window, so that the answer stays small however many lines match. */
export async function searchLog(
  log: LogBytes,
  finder: Finder,
  { firstOnly = false, signal }: { firstOnly?: boolean; signal?: AbortSignal } = {},
): Promise<LogMatches> {
  const matches: LogMatches = { total: 0, windows: [], first: null };
  let linesBefore = 0;
  for await (const cut of scan(log, signal)) {
    const text = decode(cut.bytes);
    const rest = restOfLine(cut);
    // Most windows hold no match, and need not be cut into lines.
    const mayMatch = (text + rest).replace(COLOUR_CODE, "").search(finder.pattern) >= 0;
    const rows = mayMatch ? matchingRows(plainLines(text), finder, rest) : [];
    const [row] = rows;
    if (row !== undefined) {
      matches.first ??= { line: linesBefore + row + (cut.continues ? 0 : 1), window: cut.index, row };
      matches.windows.push({ index: cut.index, total: rows.length });
      matches.total += rows.length;
      if (firstOnly) break;
    }
    if (!matches.first) linesBefore += linesBegunIn(cut);
  }
  return matches;
}
