import {
  isBare,
  PLACED,
  type PlacedHunk,
  placeHunks,
  RESTORED_CRS,
  refusedHunk,
  textAfter,
  writeHunks,
} from "./fit-hunks";
import { hunksOf } from "./hunks";
import { type FileDiff, filesIn, rewriteFiles } from "./parse";
import { NO_FILE, quote, topOf, withoutPrefix } from "./paths";
import { type Effort, splitLines } from "./place";
import type { RepairedPatch } from "./repair";

export const READ_PREFIXES = "Read paths that lack git's usual a/ and b/ as paths in the project.";

const MOST_CANDIDATES = 12;

const isGits = ({ header }: FileDiff): boolean => header.startsWith("diff --git ");
const isMoved = ({ path, oldPath }: FileDiff): boolean => path !== oldPath;

/** Whether the header leaves no doubt about the path: a/ and b/, the letters of `diff.mnemonicPrefix`, or a rename. */
function isPlainlyNamed(file: FileDiff): boolean {
  const [before, after] = file.names;
  if (isMoved(file)) return true;
  if (before !== after) return /^\w\//.test(before) && /^\w\//.test(after) && before[0] !== after[0];
  return !isGits(file) && file.status !== "changed" && /^[ab]\//.test(after);
}

function commonEnding(one: string, other: string): string {
  let length = 0;
  while (length < one.length && one.at(-1 - length) === other.at(-1 - length)) length++;
  return one.slice(one.length - length);
}

/** What a file's names may stand for, the likeliest first. A folder that the project has is not taken for a prefix. */
function candidatePaths(file: FileDiff, hasFolder: (folder: string) => boolean): string[] {
  if (isPlainlyNamed(file)) return [file.oldPath];
  const [before, after] = file.names;
  const paths = [file.path];
  if (before === after && /^[ab]\//.test(after)) paths.push(isGits(file) ? withoutPrefix(after) : after);
  for (let rest = file.path; topOf(rest) && !hasFolder(topOf(rest)) && paths.length < MOST_CANDIDATES; ) {
    rest = withoutPrefix(rest);
    paths.push(rest);
  }
  // A prefix needn't end with a slash, and both may end alike, as old- and new- do.
  const shared = commonEnding(before, after);
  if (before !== after && !shared.startsWith("/")) paths.push(shared, shared.replace(/^[^/]*?[-_.:]/, ""));
  return [...new Set(paths)].filter((path) => path !== "");
}

/** The file's header with git's usual prefixes, or nothing where git reads it rightly as it is. */
function headerNaming(file: FileDiff, path: string): string | undefined {
  const oldPath = isMoved(file) ? file.oldPath : path;
  const [before, after] = file.names;
  const isRead = (name: string, meant: string): boolean => name.includes("/") && withoutPrefix(name) === meant;
  if (isRead(before, oldPath) && isRead(after, path)) return undefined;
  if (isPlainlyNamed(file) && !isMoved(file)) return undefined;
  const from = quote(`a/${oldPath}`);
  const to = quote(`b/${path}`);
  return file.header.replace(/(?<![^\n])(diff --git|---|\+\+\+) [^\n]*/g, (_line, start: string) => {
    if (start === "---") return `--- ${file.status === "added" ? NO_FILE : from}`;
    return start === "+++" ? `+++ ${file.status === "deleted" ? NO_FILE : to}` : `diff --git ${from} ${to}`;
  });
}

/** Texts by path, with null for one that is too large to read. A folder's path ends with a slash. */
export type ProjectFiles = ReadonlyMap<string, string | null>;

const MOST_COMPARISONS = 20_000_000;
/** Past this many, a patch names files that no project has. */
const MOST_PATHS = 50_000;

/** The files and folders that `fitPatch` asks about. */
export function pathsToFit(patch: string): Set<string> {
  const paths = new Set<string>();
  for (const file of filesIn(patch)) {
    if (paths.size >= MOST_PATHS) break;
    if (isPlainlyNamed(file) && (file.status === "added" || file.body === "")) continue;
    for (const path of candidatePaths(file, () => false)) {
      if (file.status !== "added") paths.add(path);
      if (!isPlainlyNamed(file)) paths.add(topOf(path) || path);
    }
  }
  return paths;
}

/** Follows a patch through a project's files. A series of commits may change one file many times. */
class Fitting {
  readonly repairs = new Set<string>();
  private readonly effort: Effort = { left: MOST_COMPARISONS };
  /** A changed file's text is worked out only if the patch comes back to it. */
  private readonly changed = new Map<string, () => string | null>();
  private readonly wanted: ReadonlySet<string>;
  private prefixes: string[] | undefined;

  constructor(
    private readonly patch: string,
    private readonly files: ProjectFiles,
  ) {
    this.wanted = pathsToFit(patch);
  }

  private linesOf(path: string, file: FileDiff): string[] | undefined {
    if (this.effort.left <= 0) return undefined;
    // Git reads the source of a rename or a copy as it was before the whole patch.
    const changed = file.path === file.oldPath ? this.changed.get(path) : undefined;
    const text = changed ? changed() : this.files.get(path);
    if (typeof text !== "string") return undefined;
    const lines = splitLines(text);
    this.effort.left -= lines.length;
    return lines;
  }

  private pathOfExisting(file: FileDiff): string | undefined {
    const candidates = candidatePaths(file, (folder) => this.files.has(folder));
    const present = candidates.filter((path) => this.files.has(path) || this.changed.has(path));
    if (present.length < 2) return present[0];
    return present.find((path) => placeHunks(file, this.linesOf(path, file) ?? [], this.effort)) ?? present[0];
  }

  /** The prefixes under which the patch names files that the project has, the longest first. */
  private knownPrefixes(): string[] {
    const prefixes = new Set<string>();
    for (const file of filesIn(this.patch)) {
      const path =
        file.status === "added" ? undefined : file.path === file.oldPath ? this.pathOfExisting(file) : file.path;
      if (path && file.names[1].endsWith(path)) prefixes.add(file.names[1].slice(0, -path.length));
      if (prefixes.size > 10) break;
    }
    return [...prefixes].sort((a, b) => b.length - a.length);
  }

  private pathOfNew(file: FileDiff): string {
    const [before, after] = file.names;
    if (before === after && this.files.has(topOf(after))) return after;
    this.prefixes ??= this.knownPrefixes();
    const prefix = this.prefixes.find((each) => after.startsWith(each) && (each !== "" || before === after));
    return prefix === undefined ? file.path : after.slice(prefix.length);
  }

  private bodyFor(file: FileDiff, oldPath: string, path: string): string | undefined {
    const lines = file.status === "added" ? [] : this.linesOf(oldPath, file);
    const isNeeded = file.status !== "added" || this.wanted.has(path);
    const placed: PlacedHunk[] | null = lines && isNeeded ? placeHunks(file, lines, this.effort) : null;
    if (lines && this.wanted.has(path)) this.changed.set(path, () => placed && textAfter(placed, lines));
    if (!lines || !placed) return file.status === "added" ? undefined : refusedHunk(file);

    const needsContext = placed.some((each) => each.needsContext);
    const lostCrs = placed.some((each) => each.lostCrs);
    if (needsContext) this.repairs.add(PLACED);
    if (lostCrs) this.repairs.add(RESTORED_CRS);
    return needsContext || lostCrs ? writeHunks(placed, lines) : undefined;
  }

  /** The file's text as git should get it, or nothing where that is as it came. */
  fit(file: FileDiff): string | undefined {
    let { path, oldPath } = file;
    if (!isPlainlyNamed(file)) {
      path = file.status === "added" ? this.pathOfNew(file) : (this.pathOfExisting(file) ?? path);
      oldPath = path;
    }
    const header = path === "" ? undefined : headerNaming(file, path);
    if (header) this.repairs.add(READ_PREFIXES);
    const body = file.binary ? undefined : this.bodyFor(file, oldPath, path);
    return header || body ? (header ?? file.header) + (body ?? file.body) : undefined;
  }
}

/**
 * Makes the repairs that need the code: paths with no prefix or an unusual one, hunks with no context, and lost CRs.
 * Plain `git apply` then puts each change where the patch means it, or refuses it.
 */
export function fitPatch(patch: string, files: ProjectFiles): RepairedPatch {
  const fitting = new Fitting(patch, files);
  return { patch: rewriteFiles(patch, (file) => fitting.fit(file)), repairs: [...fitting.repairs] };
}

/** Those of `fitPatch`'s repairs that a patch's text alone shows it to need. */
export function foreseenRepairs(patch: string): string[] {
  const repairs = new Set<string>();
  for (const file of filesIn(patch)) {
    if (isGits(file) && file.names[1] === file.path) repairs.add(READ_PREFIXES);
    if (file.status === "added" || file.status === "deleted") continue;
    for (const hunk of hunksOf(file)) if (hunk.oldStart + hunk.newStart > 2 && isBare(hunk)) repairs.add(PLACED);
  }
  return [...repairs];
}
