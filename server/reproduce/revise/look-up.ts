import { posix } from "node:path";
import { clip } from "../../engine/base";
import type { FixHistory } from "../../engine/ports";

const ROOM = { file: 12_000, line: 300 };
const MOST = { lookUps: 6, entries: 150, hits: 30 };

export const section = (title: string, text: string): string => `--- ${title}\n${text.toWellFormed()}`;

/** Lines from 1, as many of them as there is room for. The title says which they are. */
export function excerpt(path: string, text: string, from: number, to: number, room = ROOM.file): string {
  const lines = text.replace(/\n$/, "").split("\n");
  const shown: string[] = [];
  let left = room;
  for (const line of lines.slice(from - 1, to)) {
    left -= Math.min(line.length, ROOM.line) + 1;
    if (left < 0) break;
    shown.push(clip(line, ROOM.line));
  }
  const range = shown.length === lines.length ? "" : ` (lines ${from}-${from + shown.length - 1} of ${lines.length})`;
  return section(path + range, shown.join("\n"));
}

export function listing(paths: readonly string[], folder: string): string {
  const prefix = folder === "." ? "" : `${folder}/`;
  const inside = paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  const entries = [...new Set(inside.map((path) => path.replace(/\/.*/s, "/")))];
  return entries.length > 0
    ? section(`the folder ${folder}`, entries.slice(0, MOST.entries).join("\n"))
    : section(clip(folder, 200), "There is no such file or folder.");
}

/** What the model asks to see. It is only ever the buggy commit's files, read from git. */
export async function lookUp(history: FixHistory, wanted: { read: string[]; search: string[] }): Promise<string[]> {
  const paths = await history.listFiles("before");
  const results: string[] = [];
  for (const asked of wanted.read.slice(0, MOST.lookUps)) {
    const [, name = "", from = "1", to = "Infinity"] = /^(.*?)(?::(\d+)-(\d+))?$/s.exec(asked.slice(0, 500)) ?? [];
    const path = posix.join(name.replace(/^\/testbed\/?/, ""), ".").replace(/\/$/, "");
    const text = paths.includes(path) ? await history.read("before", path) : undefined;
    results.push(text === undefined ? listing(paths, path) : excerpt(path, text, Number(from) || 1, Number(to)));
  }
  for (const asked of wanted.search.slice(0, MOST.lookUps)) {
    const text = asked.replace(/\p{Cc}.*/su, "").slice(0, 200);
    const hits = text.length < 3 ? [] : await history.search(text, MOST.hits);
    const lines = hits.map((hit) => clip(hit, ROOM.line));
    results.push(section(`search for ${JSON.stringify(text)}`, lines.join("\n") || "Nothing found."));
  }
  return results;
}
