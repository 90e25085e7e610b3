import type { LineIndex, LogWindow } from "../../views/work";

/** The only escape code that a log viewer interprets. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: it starts with the escape character
export const COLOUR_CODE = /\x1b\[[\d;]{0,64}m/g;

/** What is left of a line that carriage returns drew again and again, as a progress bar does. */
export function lastDrawn(line: string): { start: number; end: number } {
  let end = line.length;
  while (line[end - 1] === "\r") end--;
  return { start: end === 0 ? 0 : line.lastIndexOf("\r", end - 1) + 1, end };
}

export function linesIn(text: string): string[] {
  const lines = text.split("\n");
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** The lines as a reader sees them. */
export function plainLines(text: string): string[] {
  return linesIn(text).map((coloured) => {
    const line = coloured.replace(COLOUR_CODE, "");
    const { start, end } = lastDrawn(line);
    return line.slice(start, end);
  });
}

/** A log is read in windows of about this size. Any one of them can be cut without reading the others. */
export const WINDOW_BYTES = 32 * 1024;
/** How far a window's edge moves to meet the end of a line. A longer line goes on in the next window. */
const REACH = 4096;
/** A scan reads this many at once, and other work runs between its reads. */
const WINDOWS_A_READ = 8;
const NEWLINE = 0x0a;
const ESCAPE = 0x1b;

export interface LogBytes {
  size: number;
  read(start: number, end: number): Promise<Uint8Array>;
}

/** A window's bytes, and what lies on either side. */
export interface Cut {
  index: number;
  continues: boolean;
  before: Uint8Array;
  bytes: Uint8Array;
  rest: Uint8Array;
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
export const decode = (bytes: Uint8Array): string => decoder.decode(bytes);

/** The last window takes a short remainder, so that none is empty and no edge moves as a log grows. */
export const countWindows = (size: number): number => Math.max(1, Math.ceil((size - REACH) / WINDOW_BYTES));

/** After a line, or failing that, not inside an escape code or a character. */
function edgeIn(reach: Uint8Array): { at: number; isInLine: boolean } {
  const newline = reach.indexOf(NEWLINE);
  if (newline >= 0) return { at: newline + 1, isInLine: false };
  const code = reach.indexOf(ESCAPE);
  if (code >= 0) return { at: code, isInLine: true };
  const character = reach.findLastIndex((byte) => (byte & 0xc0) !== 0x80);
  return { at: Math.max(character, 0), isInLine: true };
}

async function cutWindows(log: LogBytes, first: number, most: number): Promise<Cut[]> {
  const count = countWindows(log.size);
  const last = Math.min(first + most, count);
  const offset = Math.max(0, first * WINDOW_BYTES - REACH);
  const read = await log.read(offset, Math.min(log.size, last * WINDOW_BYTES + 2 * REACH));
  const edge = (index: number): { at: number; isInLine: boolean } => {
    if (index === 0 || index === count) return { at: index === 0 ? 0 : read.length, isInLine: false };
    const from = index * WINDOW_BYTES - offset;
    const { at, isInLine } = edgeIn(read.subarray(from, from + REACH));
    return { at: from + at, isInLine };
  };
  return Array.from({ length: last - first }, (_unused, position) => {
    const index = first + position;
    const start = edge(index);
    const end = edge(index + 1);
    return {
      index,
      continues: start.isInLine,
      before: read.subarray(Math.max(0, start.at - REACH), start.at),
      bytes: read.subarray(start.at, end.at),
      rest: read.subarray(end.at, end.isInLine ? end.at + REACH : end.at),
    };
  });
}

export async function* scan(log: LogBytes, signal?: AbortSignal): AsyncGenerator<Cut> {
  for (let first = 0; first < countWindows(log.size); first += WINDOWS_A_READ) {
    signal?.throwIfAborted();
    yield* await cutWindows(log, first, WINDOWS_A_READ);
  }
}

export const restOfLine = ({ rest }: Cut): string => decode(rest).split("\n", 1)[0] ?? "";

/** `index` is below `countWindows`. */
export async function readWindow(log: LogBytes, index: number): Promise<LogWindow> {
  const [cut] = (await cutWindows(log, index, 1)) as [Cut];
  const colours = decode(cut.before).match(COLOUR_CODE)?.join("") ?? "";
  return { index, text: decode(cut.bytes), continues: cut.continues, colours, rest: restOfLine(cut) };
}

export function linesBegunIn({ bytes, continues }: Cut): number {
  let lines = continues || bytes.length === 0 ? 0 : 1;
  for (let at = bytes.length - 2; at >= 0; at--) if (bytes[at] === NEWLINE) lines++;
  return lines;
}

export async function indexLines(log: LogBytes, signal?: AbortSignal): Promise<LineIndex> {
  const index: LineIndex = { lines: 0, lines_before: [] };
  for await (const cut of scan(log, signal)) {
    index.lines_before.push(index.lines);
    index.lines += linesBegunIn(cut);
  }
  return index;
}

/** The window in which a line begins. */
export const windowOfLine = ({ lines_before }: LineIndex, line: number): number =>
  lines_before.findLastIndex((before) => before < line);

export function bytesOfText(text: string): LogBytes {
  const bytes = new TextEncoder().encode(text);
  return { size: bytes.length, read: async (start, end) => bytes.subarray(start, end) };
}
