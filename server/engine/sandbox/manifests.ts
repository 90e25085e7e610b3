import { createHash } from "node:crypto";
import { mkdir, readFile, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { extract, type ReadEntry } from "tar";
import { hashOf, orElse } from "../base";
import { LANGUAGES, type Language } from "../languages";

const EXECUTABLE = 0o100;

/** Unpacks these files of a workspace's archive. False if one is missing, or is a link. */
export async function unpackManifests(archive: string, paths: readonly string[], folder: string): Promise<boolean> {
  const missing = new Set(paths);
  await mkdir(folder);
  if (missing.size === 0) return true;
  await extract({
    file: archive,
    cwd: folder,
    preserveOwner: false,
    filter: (name, entry) => (entry as ReadEntry).type === "File" && missing.delete(posix.normalize(name)),
  });
  return missing.size === 0;
}

/** The same for any two commits from which the same is installed. */
export async function digestOf(language: Language, folder: string, paths: readonly string[]): Promise<string> {
  const digests: unknown[] = [];
  for (const path of paths) {
    const bytes = await readFile(join(folder, path));
    const taken = orElse(() => LANGUAGES[language].installedFrom?.(posix.basename(path), bytes.toString()), undefined);
    const content = createHash("sha256").update(JSON.stringify(taken) ?? bytes);
    digests.push([path, (await stat(join(folder, path))).mode & EXECUTABLE, content.digest("hex")]);
  }
  return hashOf(digests);
}
