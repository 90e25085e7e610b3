import { LIMITS } from "../../../engine/base";
import type { Rejection } from "../../rules/imported";
import { entryPath, isPassedOver } from "../../rules/imports/entry-path";
import { rejection } from "../../rules/imports/read-item";

export interface SourceFile {
  name: string;
  where: string;
  size: number;
  read(): Promise<Uint8Array>;
}

/** The files directly in one folder, whether it is on disk, in an archive or in an upload. */
export interface Folder {
  /** Empty at the top of an archive or an upload. */
  name: string;
  where: string;
  files: SourceFile[];
}

export type Listing = Iterable<Folder | Rejection> | AsyncIterable<Folder | Rejection>;

export const LINK_NOT_FOLLOWED = "it is a link, and links aren't followed";
export const NOT_A_FILE = "it is not an ordinary file";

/** By code unit, so that the order is the same in every locale. */
export const byName = (a: { name: string }, b: { name: string }): number =>
  Number(a.name > b.name) - Number(a.name < b.name);

/** A file of an archive or an upload. Its path is untrusted, and is never used as a path on disk. */
export type Entry = { path: string } & (Pick<SourceFile, "size" | "read"> | { problem: string });

export const UPLOAD = "the upload";
export const TOO_MANY_ENTRIES = `it holds more than ${LIMITS.importEntries.toLocaleString("en")} entries`;

/** Entries as folders, in the order of a walk on disk. `container` is the archive's place, or "" for an upload. */
export function* foldersOf(container: string, entries: readonly Entry[]): Generator<Folder | Rejection> {
  const placeOf = (...parts: string[]): string => [container, ...parts].filter((part) => part !== "").join("/");
  const folders = new Map<string, Folder>();
  for (const entry of entries) {
    const path = entryPath(entry.path);
    if ("problem" in path) {
      yield rejection(placeOf(entry.path), path.problem);
      continue;
    }
    const [name, above] = [path.parts.at(-1), path.parts.slice(0, -1)];
    const where = placeOf(...path.parts);
    if (path.parts.some(isPassedOver)) continue;
    if (name === undefined) yield rejection(where || "a file", "it has no name");
    else if ("problem" in entry) yield rejection(where, entry.problem);
    else {
      // NUL sorts first, which keeps a folder's own folders right after it.
      const key = above.join("\0");
      const folder = folders.get(key) ?? { name: above.at(-1) ?? "", where: placeOf(...above) || UPLOAD, files: [] };
      folder.files.push({ name, where, size: entry.size, read: entry.read });
      folders.set(key, folder);
    }
  }
  for (const [, folder] of [...folders].sort(([a], [b]) => (a < b ? -1 : 1))) {
    yield { ...folder, files: folder.files.sort(byName) };
  }
}
