import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { Refusal } from "../../../engine/base";
import type { Rejection } from "../../rules/imported";
import { isPassedOver } from "../../rules/imports/entry-path";
import { rejection, rejectionFor } from "../../rules/imports/read-item";
import { byName, type Folder, LINK_NOT_FOLLOWED, type SourceFile } from "./folder";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  ENOTDIR: "there is no such file or folder",
  EACCES: "there is no permission to read it",
};

/** Node's own message holds the whole path, which is not what the user called the file. */
export function refuseUnreadable({ code = "unknown cause" }: NodeJS.ErrnoException): never {
  throw new Refusal("bad_input", CAUSES[code] ?? `it can't be read (${code})`);
}

export function diskFile(path: string, where: string, size: number): SourceFile {
  return { name: basename(path), where, size, read: () => readFile(path).catch(refuseUnreadable) };
}

/** A folder and all below it, each before its own folders. */
export async function* walk(path: string, where: string): AsyncGenerator<Folder | Rejection> {
  const files: SourceFile[] = [];
  const folders: string[] = [];
  try {
    const entries = await readdir(path, { withFileTypes: true }).catch(refuseUnreadable);
    for (const entry of entries.filter(({ name }) => !isPassedOver(name)).sort(byName)) {
      const entryPath = join(path, entry.name);
      const entryWhere = `${where}/${entry.name}`;
      if (entry.isDirectory()) folders.push(entry.name);
      else if (entry.isSymbolicLink()) yield rejection(entryWhere, LINK_NOT_FOLLOWED);
      else if (entry.isFile()) {
        // If it can't be measured, reading it will say why.
        const size = await stat(entryPath).then(
          (stats) => stats.size,
          () => 0,
        );
        files.push(diskFile(entryPath, entryWhere, size));
      }
    }
  } catch (error) {
    yield rejectionFor(where, error);
  }
  yield { name: basename(path), where, files };
  for (const name of folders) yield* walk(join(path, name), `${where}/${name}`);
}
