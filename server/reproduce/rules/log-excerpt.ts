import { stripVTControlCharacters } from "node:util";
import { clip } from "../../engine/base";

const STEP = /^(STEP \d+\/\d+: |\[\d+\/\d+\] STEP |#\d+ \[.{0,40}\d+\/\d+\] |Step \d+\/\d+ : )/;
const TROUBLE =
  /(error|exception)\b|\b(fatal|fail|failed|failure|panic|panicked|traceback|cannot|not found|no such|conflict|not ok)\b|^E {2}|[×✗✖]/i;
const LONGEST_LINE = 400;
const AROUND = { before: 3, after: 6 };
const LAST_LINES = 25;

/** The part of a log that says what went wrong: the failing step, each error with its surroundings, and the end. */
export function relevantPart(log: string, length: number): string {
  const all = stripVTControlCharacters(log).trimEnd().split("\n");
  const lastStep = all.findLastIndex((line) => STEP.test(line));
  const lines = all.slice(Math.max(lastStep, 0)).map((line) => clip(line, LONGEST_LINE));

  const kept = new Set<number>();
  let room = length;
  const keep = (index: number): void => {
    const cost = (lines[index]?.length ?? Number.POSITIVE_INFINITY) + 1;
    if (kept.has(index) || cost > room) return;
    kept.add(index);
    room -= cost;
  };
  keep(0);
  for (let back = 1; back <= LAST_LINES && room > length * 0.6; back++) keep(lines.length - back);
  // The first error is usually the cause of the rest.
  for (const [index, line] of lines.entries()) {
    if (!TROUBLE.test(line)) continue;
    keep(index);
    for (let near = index - AROUND.before; near <= index + AROUND.after; near++) keep(near);
  }
  for (let index = lines.length - 1; index > 0 && room > LONGEST_LINE; index--) keep(index);

  const shown = [...kept].sort((a, b) => a - b);
  return shown
    .map((index, at) => (at > 0 && shown[at - 1] !== index - 1 ? `[…]\n${lines[index]}` : lines[index]))
    .join("\n")
    .toWellFormed();
}
