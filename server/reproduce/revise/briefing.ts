import { posix } from "node:path";
import { changedSources } from "../../engine/checks";
import { foldersUpFrom } from "../../engine/languages";
import type { FixHistory } from "../../engine/ports";
import { excerpt, listing, section } from "./look-up";

const MANIFEST =
  /^(package\.json|pyproject\.toml|setup\.(py|cfg)|requirements[\w-]*\.txt|pom\.xml|Cargo\.toml|go\.mod)$/;
const ROOM = { manifests: 12_000, sources: 20_000, neighbour: 4000 };
const MOST = { manifests: 4, sources: 4, places: 4, neighbours: 2, testNames: 30 };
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
