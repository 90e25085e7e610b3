import { TextBuilder } from "../base/text";
import { hunkAt, lineAt, nextLine, rangesOf } from "./hunks";
import { NO_FILE, nameOnLine, namesOnGitLine, pathOfNames, unquote } from "./paths";

/** What a patch does to one file. Its texts are slices of the patch, so it takes little memory of its own. */
export interface FileDiff {
  /** Its name after the patch, or the name of what is deleted. It is "" where the header gives none. */
  path: string;
  /** Differs from `path` only for a rename or a copy. */
  oldPath: string;
  /** Before and after, with their prefixes, as the header has them. */
  names: [string, string];
  status: "added" | "deleted" | "renamed" | "copied" | "changed";
  /** Before and after, where they differ. */
  modes: [string, string] | null;
  /** Without `--binary`, git names a binary file and leaves out its content. */
  binary: "held" | "named" | null;
  /** Where its header starts in the patch. */
  start: number;
  header: string;
  /** Its hunks, for `hunksOf`, or what stands for its binary content. */
  body: string;
}

type Complain = (at: number, cause: string) => void;

const LONGEST_HEADER_LINE = 40_000;
const GIT_LINE = "diff --git ";
const GIT_FIELD =
  /(---|\+\+\+|(?:old|new|deleted file|new file) mode|(?:copy|rename) (?:from|to)|rename (?:old|new)|(?:dis)?similarity index|index) /y;
const BINARY_NAMED = /^(?:Binary files|Files) .* differ$/s;
const BINARY_CONTENT = /^(?:(?:literal|delta) \d+|[A-Za-z][!-~]{5,65}|)$/;
// `diff -N` dates a file that is absent to the start of 1970, in local time.
const ABSENT_SINCE = /\t(?:1970-01-01|1969-12-31) \d\d:\d\d:00(?:\.0+)? [+-]\d\d:?\d\d$/;

const headerLineAt = (patch: string, at: number): string =>
  lineAt(patch, at).slice(0, LONGEST_HEADER_LINE).replace(/\r$/, "");

/** The lines of the header that starts here, by their first words, and where it ends. */
function headerAt(patch: string, start: number): { fields: Map<string, string>; end: number } | null {
  const isGit = patch.startsWith(GIT_LINE, start);
  if (!isGit && !patch.startsWith("--- ", start)) return null;
  const second = nextLine(patch, start);
  if (!isGit) {
    const end = nextLine(patch, second);
    if (!patch.startsWith("+++ ", second) || !patch.startsWith("@@ -", end)) return null;
    return { fields: new Map().set("---", headerLineAt(patch, start)).set("+++", headerLineAt(patch, second)), end };
  }
  const fields = new Map([[GIT_LINE, headerLineAt(patch, start)]]);
  for (let end = second; ; end = nextLine(patch, end)) {
    GIT_FIELD.lastIndex = end;
    const field = GIT_FIELD.exec(patch)?.[1];
    if (field === undefined) return end === second ? null : { fields, end };
    fields.set(field, headerLineAt(patch, end));
  }
}

function describe(fields: ReadonlyMap<string, string>): Omit<FileDiff, "binary" | "start" | "header" | "body"> {
  const value = (field: string): string | undefined => fields.get(field)?.slice(field.length + 1);
  const [oldLine = "", newLine = "", gitLine] = [fields.get("---"), fields.get("+++"), fields.get(GIT_LINE)];
  const before = nameOnLine(oldLine);
  const after = nameOnLine(newLine);
  const isAbsent = (name: string, line: string): boolean => name === NO_FILE || ABSENT_SINCE.test(line);
  const sides: [string, string] = [before === NO_FILE ? after : before, after === NO_FILE ? before : after];
  // Git goes by the `---` and `+++` lines where they disagree with the first.
  const onGitLine = gitLine === undefined ? null : namesOnGitLine(gitLine.slice(GIT_LINE.length));
  const agrees = onGitLine && [before, after].every((name, side) => ["", NO_FILE, onGitLine[side]].includes(name));
  const names = agrees ? onGitLine : sides;
  const oldMode = value("old mode");
  const newMode = value("new mode");
  const modes: FileDiff["modes"] = oldMode && newMode ? [oldMode, newMode] : null;

  const from = value("rename from") ?? value("rename old") ?? value("copy from");
  const to = value("rename to") ?? value("rename new") ?? value("copy to");
  if (from !== undefined && to !== undefined) {
    const status = fields.has("copy to") ? "copied" : "renamed";
    return { path: unquote(to), oldPath: unquote(from), names, status, modes };
  }
  const path = pathOfNames(...names, Boolean(agrees));
  const isAdded = fields.has("new file mode") || isAbsent(before, oldLine);
  const isDeleted = fields.has("deleted file mode") || isAbsent(after, newLine);
  return { path, oldPath: path, names, status: isAdded ? "added" : isDeleted ? "deleted" : "changed", modes };
}

function bodyAt(patch: string, start: number, complain: Complain): { binary: FileDiff["binary"]; end: number } {
  let end = start;
  while (patch.startsWith("@@ -", end)) {
    const read = hunkAt(patch, end);
    if (read.hunk.fault) complain(end, read.hunk.fault);
    end = read.end;
  }
  if (end > start) return { binary: null, end };
  const line = lineAt(patch, start);
  if (BINARY_NAMED.test(line)) return { binary: "named", end: nextLine(patch, start) };
  if (line !== "GIT binary patch") return { binary: null, end };
  do end = nextLine(patch, end);
  while (end < patch.length && BINARY_CONTENT.test(lineAt(patch, end)));
  return { binary: "held", end };
}

/**
 * Reads a patch one file at a time, by the rules of `git apply`, which passes over any text between files.
 * It makes out as much as it can of a damaged one.
 */
export function* filesIn(patch: string, complain: Complain = () => {}): Generator<FileDiff> {
  for (let start = 0; start < patch.length; ) {
    const header = headerAt(patch, start);
    if (!header) {
      const isHunk = patch.startsWith("@@ -", start) && rangesOf(lineAt(patch, start));
      if (isHunk) complain(start, "starts a hunk that belongs to no file");
      start = nextLine(patch, start);
      continue;
    }
    const { path, oldPath, names, status, modes } = describe(header.fields);
    const { binary, end } = bodyAt(patch, header.end, complain);
    if (end === header.end && status === "changed" && !modes)
      complain(start, "names a file, but no change to it follows");
    if (path === "") complain(start, "names no file");
    const text = patch.slice(start, header.end);
    const body = patch.slice(header.end, end);
    yield { path, oldPath, names, status, modes, binary, start, header: text, body };
    start = end;
  }
}

export const filesOf = (patch: string): FileDiff[] => Array.from(filesIn(patch));

export const textOf = ({ header, body }: FileDiff): string => header + body;

/** Where the text after a file's own starts in the patch. */
export const endOf = ({ start, header, body }: FileDiff): number => start + header.length + body.length;

/** The paths that a file's diff changes. A rename changes both of its paths. */
export const pathsOf = ({ status, oldPath, path }: FileDiff): string[] =>
  (status === "renamed" ? [oldPath, path] : [path]).filter((each) => each !== "");

/** Every path that a patch changes, once each and in its order. */
export function pathsInPatch(patch: string): string[] {
  const paths = new Set<string>();
  for (const file of filesIn(patch)) for (const path of pathsOf(file)) paths.add(path);
  return [...paths];
}

/** Why git can't read the text as a patch, whatever code it is given. */
export function faultOf(patch: string): string | null {
  let fault: string | null = null;
  let isEmpty = true;
  const complain: Complain = (at, cause) => {
    if (fault) return;
    let line = 1;
    for (let start = 0; start < at; start = nextLine(patch, start)) line++;
    fault = `Line ${line} of the patch ${cause}.`;
  };
  for (const _file of filesIn(patch, complain)) isEmpty = false;
  return fault ?? (isEmpty ? "The text holds no diff." : null);
}

/** The patch with some files' texts replaced. Where `rewrite` gives nothing, the file stays as it is. */
export function rewriteFiles(patch: string, rewrite: (file: FileDiff) => string | undefined): string {
  const result = new TextBuilder();
  let copied = 0;
  for (const file of filesIn(patch)) {
    const text = rewrite(file);
    if (text === undefined) continue;
    result.add(patch.slice(copied, file.start) + text);
    copied = endOf(file);
  }
  if (copied === 0) return patch;
  result.add(patch.slice(copied));
  return result.text();
}
