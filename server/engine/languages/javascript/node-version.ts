import { posix } from "node:path";
import semver from "semver";
import type { Toolchain } from "../recipe";
import { foldersUpFrom } from "../tree";
import type { Project } from "./project";

const MAJORS_BY_PREFERENCE = [20, 22, 24, 18];
const LTS_NAMES = new Map([
  ["lts/hydrogen", 18],
  ["lts/iron", 20],
  ["lts/jod", 22],
  ["lts/krypton", 24],
]);

/** The nearest major that has an image and is no older, or the newest. */
function majorOf(version: string): number | undefined {
  const major = LTS_NAMES.get(version.toLowerCase()) ?? Number(/^v?(\d+)/.exec(version)?.[1]);
  const ascending = MAJORS_BY_PREFERENCE.toSorted((a, b) => a - b);
  return major ? (ascending.find((each) => each >= major) ?? ascending.at(-1)) : undefined;
}

export async function pinnedNodeVersions({ tree, root }: Project): Promise<string[]> {
  const pins: (string | undefined)[] = [];
  for (const folder of foldersUpFrom(root.folder)) {
    for (const name of [".nvmrc", ".node-version"]) {
      pins.push((await tree.read(posix.join(folder, name)))?.replace(/#.*/g, "").trim());
    }
  }
  return [...pins, root.manifest.volta?.node].filter((pin) => pin !== undefined);
}

/** Among the versions that `engines` allows: the pinned one, else one that CI tests, else any. */
export function nodeToolchain(
  { engines = "*", pinned = [], inCi = [] }: { engines?: string; pinned?: string[]; inCi?: string[] },
  runner: string,
): Toolchain {
  // Before Node 20, node:test doesn't tell a reporter enough.
  const usable = MAJORS_BY_PREFERENCE.filter((major) => runner !== "node:test" || major >= 20);
  const allowed = usable.filter((major) => semver.validRange(engines) && semver.intersects(`${major}.x`, engines));
  const choices = allowed.length > 0 ? allowed : usable;
  const major =
    pinned.map(majorOf).find((each) => each && choices.includes(each)) ??
    choices.find((each) => inCi.map(majorOf).includes(each)) ??
    choices[0];
  return { language: "node", version: String(major) };
}
