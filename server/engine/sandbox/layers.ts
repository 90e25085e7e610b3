import { appendFileSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import type { EngineSettings } from "../ports/settings";
import type { Engine } from "./engine";
import { inBooks } from "./usage";

// Podman and Docker's legacy builder print the image of each step. BuildKit keeps its cache apart, and collects it.
const STEP_IMAGE = /^ ?-?--> ([0-9a-f]{11,64})$/;
const FROM_CACHE = /^ ?-?--> Using cache/;

const noteOf = (config: EngineSettings, owner: string): string => inBooks(config, `${owner}.layers`);

export function noteImage(config: EngineSettings, owner: string, id: string): void {
  try {
    appendFileSync(noteOf(config, owner), `${id.replace("sha256:", "")}\n`);
  } catch {
    // On a full disk the build is about to fail, and says why.
  }
}

/**
 * Takes a build's output as it comes, and notes the untagged images that it makes. An earlier stage, or a build that
 * fails, leaves some that no tag leads to. A label would mark them too, but would keep data folders from sharing a cache.
 */
export function noteLayers(config: EngineSettings, owner: string): (text: string) => void {
  let previous = "";
  let unfinished = "";
  return (text) => {
    const lines = (unfinished + text).split("\n");
    unfinished = (lines.pop() ?? "").slice(0, 100);
    for (const line of lines) {
      const id = STEP_IMAGE.exec(line)?.[1];
      if (id && !FROM_CACHE.test(previous)) noteImage(config, owner, id);
      previous = line;
    }
  };
}

/** As many digits of an image's id as every builder prints. */
export const shortId = (id: string): string => id.replace("sha256:", "").slice(0, 11);

export async function notedLayers(config: EngineSettings, owner: string): Promise<Set<string>> {
  const note = await readFile(noteOf(config, owner), "utf8").catch(() => "");
  return new Set(note.split("\n").filter(Boolean).map(shortId));
}

/** Removes those that have no tag and that nothing is built on. The engine removes their unused parents with them. */
export async function removeLayers(engine: Engine, owner: string): Promise<void> {
  const noted = await notedLayers(engine.config, owner);
  const dangling =
    noted.size > 0 ? await engine.list(["image", "ls", "-q", "--no-trunc", "--filter=dangling=true"]) : [];
  const own = dangling.filter((id) => noted.has(shortId(id)));
  // The engine refuses one that another build has taken up, which then removes it in its turn.
  if (own.length > 0) await engine.call(["rmi", ...own]);
  await rm(noteOf(engine.config, owner), { force: true });
}
