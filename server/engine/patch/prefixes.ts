import type { FileDiff } from "./parse";
import { NO_FILE, quote, topOf, withoutPrefix } from "./paths";

export const READ_PREFIXES = "Read paths that lack git's usual a/ and b/ as paths in the project.";

const MOST_CANDIDATES = 12;

export const isGits = ({ header }: FileDiff): boolean => header.startsWith("diff --git ");
const isMoved = ({ path, oldPath }: FileDiff): boolean => path !== oldPath;

/** Whether the header leaves no doubt about the path: a/ and b/, the letters of `diff.mnemonicPrefix`, or a rename. */
export function isPlainlyNamed(file: FileDiff): boolean {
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
export function candidatePaths(file: FileDiff, hasFolder: (folder: string) => boolean): string[] {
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
export function headerNaming(file: FileDiff, path: string): string | undefined {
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
