import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { LIMITS, Refusal } from "../../../engine/base";
import { type Rejection, rejection, rejectionFor } from "../../rules";

const LONGEST_PATH = 4096;

const isPassedOver = (name: string): boolean => name.startsWith(".") || name === "node_modules" || name === "__MACOSX";

/** The folders and name of an entry of an archive or an upload, or why it isn't taken. */
function entryPath(name: string): { parts: string[] } | { problem: string } {
  if (name.length > LONGEST_PATH) return { problem: "its path is too long" };
  if (/^(?:[/\\]|[a-z]:)/i.test(name)) return { problem: "its path is absolute" };
  const parts = name.split(/[/\\]/).filter((part) => part !== "" && part !== ".");
  if (parts.includes("..")) return { problem: "its path leads out of its folder" };
  if (name.includes("\0")) return { problem: "its name holds a NUL" };
  if (parts.length > LIMITS.importDepth + 1) return { problem: `it is more than ${LIMITS.importDepth} folders deep` };
  return { parts };
}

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
    const name = path.parts.at(-1);
    const above = path.parts.slice(0, -1);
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
