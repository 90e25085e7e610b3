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
