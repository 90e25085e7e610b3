interface HunkRanges {
  oldStart: number;
  oldCount: number;
  newStart: number;
  newCount: number;
}

export interface Hunk extends HunkRanges {
  /** Its first line, without the line end. */
  header: string;
  /** The lines after that, as the patch has them. */
  body: string;
  fault: string | null;
}

/** The text of one file's hunks. */
export interface FileBody {
  body: string;
}

export interface HunkLine {
  sign: " " | "+" | "-";
  /** Without its sign and its LF. A CR stays. */
  text: string;
  /** It is its file's last line, and has no line end. */
  isUnended: boolean;
}

const HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
/** Git takes a shorter line that starts with a backslash for damage. */
const SHORTEST_REMARK = 11;

export const NOT_A_HUNK_HEADER = "is not a hunk header, such as @@ -12,3 +12,4 @@";

/** Where the line after the one at `at` starts. A lone CR or U+2028 is ordinary text, as it is to git. */
export const nextLine = (text: string, at: number): number => text.indexOf("\n", at) + 1 || text.length;

export function lineAt(text: string, at: number): string {
  const end = text.indexOf("\n", at);
  return text.slice(at, end < 0 ? undefined : end);
}

export function rangesOf(header: string): HunkRanges | null {
  const [, oldStart, oldCount = 1, newStart, newCount = 1] = HEADER.exec(header) ?? [];
  if (oldStart === undefined) return null;
  return { oldStart: +oldStart, oldCount: +oldCount, newStart: Number(newStart), newCount: +newCount };
}

/** How many lines come before a range. An empty range names the line before it. */
export const linesBefore = (start: number, count: number): number => (count === 0 ? start : start - 1);

/** The hunk that starts at `start`, and where it ends. Its counts say which lines are its own, whatever they hold. */
export function hunkAt(text: string, start: number): { hunk: Hunk; end: number } {
  const header = lineAt(text, start);
  const ranges = rangesOf(header);
  const { oldStart, oldCount, newStart, newCount } = ranges ?? { oldStart: 1, oldCount: 0, newStart: 1, newCount: 0 };
  const bodyStart = nextLine(text, start);
  let end = bodyStart;
  let oldLeft = oldCount;
  let newLeft = newCount;
  let changes = false;
  for (; (oldLeft !== 0 || newLeft !== 0) && end < text.length; end = nextLine(text, end)) {
    const sign = text[end];
    if (text.startsWith("\\ ", end) && lineAt(text, end).length >= SHORTEST_REMARK) continue;
    if (sign === "+" || sign === "-") changes = true;
    else if (sign !== " " && sign !== "\n") break;
    if (sign !== "+") oldLeft--;
    if (sign !== "-") newLeft--;
  }
  if (text.startsWith("\\ ", end)) end = nextLine(text, end);

  let fault: string | null = null;
  if (!ranges) fault = NOT_A_HUNK_HEADER;
  else if (oldLeft !== 0 || newLeft !== 0) fault = "starts a hunk that is cut short, or whose lines are miscounted";
  else if (!changes) fault = "starts a hunk that changes nothing";
  return { hunk: { oldStart, oldCount, newStart, newCount, header, body: text.slice(bodyStart, end), fault }, end };
}

/** A file's hunks, read one at a time. */
export function* hunksOf({ body }: FileBody): Generator<Hunk> {
  for (let at = 0; body.startsWith("@@ -", at); ) {
    const { hunk, end } = hunkAt(body, at);
    yield hunk;
    at = end;
  }
}

/** A hunk's lines, read one at a time, as there may be millions. An empty one is context that lost its space. */
export function* linesOf({ body }: Pick<Hunk, "body">): Generator<HunkLine> {
  for (let at = 0; at < body.length; at = nextLine(body, at)) {
    const sign = body[at];
    if (sign === "\\") continue;
    const isUnended = body[nextLine(body, at)] === "\\";
    yield { sign: sign === "+" || sign === "-" ? sign : " ", text: lineAt(body, at).slice(1), isUnended };
  }
}

/** The texts of a file's lines that have one of these signs: "+" gives those that the patch adds. */
export function signedLines(file: FileBody, ...signs: HunkLine["sign"][]): string[] {
  const texts: string[] = [];
  for (const hunk of hunksOf(file)) {
    for (const { sign, text } of linesOf(hunk)) if (signs.includes(sign)) texts.push(text);
  }
  return texts;
}

export const NO_LINE_END = "\\ No newline at end of file";

export const writeLine = ({ sign, text, isUnended }: HunkLine): string =>
  `${sign}${text}\n${isUnended ? `${NO_LINE_END}\n` : ""}`;

/** The first line of a hunk, from how many lines come before it and how many it covers, on each side. */
export function writeHunkHeader(oldBefore: number, oldCount: number, newBefore: number, newCount: number): string {
  const range = (before: number, count: number): string => `${count === 0 ? before : before + 1},${count}`;
  return `@@ -${range(oldBefore, oldCount)} +${range(newBefore, newCount)} @@\n`;
}
