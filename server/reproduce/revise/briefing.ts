import { posix } from "node:path";
import { clip } from "../../engine/base";
import { changedSources } from "../../engine/checks";
import { foldersUpFrom } from "../../engine/languages";
import type { FixHistory } from "../../engine/ports";

const ROOM = { file: 12_000, line: 300, manifests: 12_000, sources: 20_000, neighbour: 4000 };
const MOST = { lookUps: 6, entries: 150, hits: 30, manifests: 4, sources: 4, places: 4, neighbours: 2, testNames: 30 };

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

const MANIFEST =
  /^(package\.json|pyproject\.toml|setup\.(py|cfg)|requirements[\w-]*\.txt|pom\.xml|Cargo\.toml|go\.mod)$/;
const LINES = { top: 40, before: 60, after: 30 };

const textOf = async (history: FixHistory, path: string): Promise<string> => (await history.read("before", path)) ?? "";

/** For a repair of the environment: the top folder, and the manifests above the test. */
export async function manifestsBriefing(history: FixHistory, testFile: string): Promise<string[]> {
  const paths = await history.listFiles("before");
  const manifests = foldersUpFrom(posix.dirname(testFile))
    .flatMap((folder) => paths.filter((path) => posix.dirname(path) === folder && MANIFEST.test(posix.basename(path))))
    .slice(0, MOST.manifests);
  const room = ROOM.manifests / manifests.length;
  const shown = manifests.map(async (path) => excerpt(path, await textOf(history, path), 1, Infinity, room));
  return [listing(paths, "."), ...(await Promise.all(shown))];
}

/** A short file whole. Of a long one, its imports and what stands around each change. */
function aroundChanges(path: string, text: string, changedAt: readonly number[], room: number): string[] {
  if (text.length <= room) return [excerpt(path, text, 1, Infinity, room + 1)];
  const ranges = [{ from: 1, to: LINES.top }];
  for (const line of changedAt) {
    const last = ranges.at(-1);
    if (last && line - LINES.before <= last.to) last.to = line + LINES.after;
    else ranges.push({ from: line - LINES.before, to: line + LINES.after });
  }
  const shown = ranges.slice(0, MOST.places + 1);
  const lines = shown.reduce((sum, { from, to }) => sum + to - from, 0);
  return shown.map(({ from, to }) => excerpt(path, text, from, to, (room * (to - from)) / lines));
}

/** For writing a test: the code under repair, and the nearest tests as examples. */
export async function codeBriefing(
  history: FixHistory,
  goldPatch: string,
  tests: readonly string[],
): Promise<string[]> {
  const sources = changedSources(goldPatch).slice(0, MOST.sources);
  const parts = [listing(await history.listFiles("before"), ".")];
  for (const { path, places } of sources) {
    const text = await textOf(history, path);
    const changedAt = places.map(({ line }) => line);
    if (text) parts.push(...aroundChanges(path, text, changedAt, ROOM.sources / sources.length));
  }
  parts.push(section("the nearest tests", tests.slice(0, MOST.testNames).join("\n") || "There are none."));
  for (const path of tests.slice(0, MOST.neighbours)) {
    parts.push(excerpt(path, await textOf(history, path), 1, Infinity, ROOM.neighbour));
  }
  return parts;
}
