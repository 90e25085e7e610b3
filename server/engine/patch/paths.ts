const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const QUOTED = /^"((?:[^"\\]|\\.)*)"/;
const TRAILING_TIME = / \d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d{1,9})?(?: [+-]\d\d:?\d\d)?$/;

export const NO_FILE = "/dev/null";

/** The name at the start of a header's text. Git puts an unusual one in quotes, with its bytes in octal. */
export function unquote(text: string): string {
  const quoted = QUOTED.exec(text)?.[1];
  if (quoted === undefined) return text.split("\t", 1)[0] ?? "";
  return quoted.replace(/(?:\\[0-3][0-7]{2})+|\\(.)/g, (octals, letter: string | undefined) => {
    if (letter !== undefined) return ESCAPES[letter] ?? letter;
    const bytes = octals.split("\\").slice(1);
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.from(bytes, (byte) => parseInt(byte, 8)));
  });
}

export function quote(name: string): string {
  const escaped = name.replace(/["\\]|[^ -\uffff]/g, (odd) => `\\${odd.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return escaped === name ? name : `"${escaped}"`;
}

/** The name on a `---` or `+++` line, which a time may follow. */
export const nameOnLine = (line: string): string => unquote(line.slice("+++ ".length).replace(TRAILING_TIME, ""));

/** The folder at the top of a name, with its slash, or "". */
export const topOf = (name: string): string => name.slice(0, name.indexOf("/") + 1);

export const withoutPrefix = (name: string): string => name.slice(name.indexOf("/") + 1);

/** The two names after `diff --git`. They may hold spaces, so the cut is where both sides name the same file. */
export function namesOnGitLine(text: string): [string, string] | null {
  const quoted = QUOTED.exec(text)?.[0];
  if (quoted) return [unquote(quoted), unquote(text.slice(quoted.length + 1))];
  const cutAt = (space: number): [string, string] => [text.slice(0, space), unquote(text.slice(space + 1))];
  const middle = (text.length - 1) / 2;
  if (text[middle] === " " && text.endsWith(text.slice(0, middle))) return cutAt(middle);

  const pathStart = text.indexOf("/") + 1;
  let slash = 0;
  for (let space = text.indexOf(" ", pathStart); space >= 0 && slash >= 0; space = text.indexOf(" ", space + 1)) {
    if (slash <= space) slash = text.indexOf("/", space);
    const isAsLong = space - pathStart === text.length - slash - 1;
    if (isAsLong && text.endsWith(text.slice(pathStart, space))) return cutAt(space);
  }
  return text.includes(" ") && text.indexOf(" ") === text.lastIndexOf(" ") ? cutAt(text.indexOf(" ")) : null;
}

/** The path that two names most likely stand for, as far as their text tells. */
export function pathOfNames(before: string, after: string, isGit: boolean): string {
  if (isGit && before === after) return after;
  const hasNoPrefix = topOf(before) === topOf(after) && !/^(?:[ab.]?\/)/.test(after);
  const [from, to] = hasNoPrefix ? [before, after] : [withoutPrefix(before), withoutPrefix(after)];
  // Of `file` and `file.new`, git takes the shorter.
  return from !== "" && to.startsWith(from) ? from : to;
}
