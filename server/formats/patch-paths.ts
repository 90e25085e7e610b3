const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const LONGEST_HEADER = 40_000;

/** Git puts an unusual name in quotes, with its bytes in octal. */
function unquote(name: string): string {
  const quoted = /^"((?:[^"\\]|\\.)*)"/.exec(name)?.[1];
  if (quoted === undefined) return name.split("\t", 1)[0] ?? "";
  return quoted.replace(/(?:\\[0-3][0-7]{2})+|\\(.)/g, (octals, letter: string | undefined) => {
    if (letter !== undefined) return ESCAPES[letter] ?? letter;
    const bytes = octals.split("\\").slice(1);
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.from(bytes, (byte) => parseInt(byte, 8)));
  });
}

const withoutPrefix = (name: string): string => name.slice(name.indexOf("/") + 1);

/** The path in `a/path b/path`. It may hold spaces, so the line is cut in half. Null for a rename or a copy. */
function repeatedPath(names: string): string | null {
  const middle = Math.floor(names.length / 2);
  const [before, after] = [names.slice(0, middle), names.slice(middle + 1)].map((half) => withoutPrefix(unquote(half)));
  return before && before === after ? before : null;
}

/** Every path that a patch changes, once each and in its order. A rename changes both of its paths. */
export function pathsInPatch(patch: string): string[] {
  const paths = new Set<string>();
  const lines = patch.split("\n");
  const headerAt = (index: number): string => (lines[index] ?? "").slice(0, LONGEST_HEADER).replace(/\r$/, "");
  let inGitHeader = false;
  let oldLeft = 0;
  let newLeft = 0;
  for (let index = 0; index < lines.length; index++) {
    const line = headerAt(index);
    if ((oldLeft > 0 || newLeft > 0) && /^([ +\\-]|$)/.test(line)) {
      if (!/^[+\\]/.test(line)) oldLeft--;
      if (!/^[-\\]/.test(line)) newLeft--;
      continue;
    }
    const hunk = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    oldLeft = hunk ? Number(hunk[1] ?? 1) : 0;
    newLeft = hunk ? Number(hunk[2] ?? 1) : 0;

    if (hunk || line === "") inGitHeader = false;
    else if (line.startsWith("diff --git ")) {
      inGitHeader = true;
      paths.add(repeatedPath(line.slice("diff --git ".length)) ?? "");
    } else if (line.startsWith("--- ") && headerAt(index + 1).startsWith("+++ ")) {
      const names = [headerAt(index + 1), line].map((header) => unquote(header.slice("+++ ".length)));
      paths.add(withoutPrefix(names.find((name) => name !== "/dev/null") ?? ""));
    } else if (inGitHeader) paths.add(unquote(/^(?:rename from|rename to|copy to) (.*)/s.exec(line)?.[1] ?? ""));
  }
  return [...paths].filter((path) => path !== "");
}
