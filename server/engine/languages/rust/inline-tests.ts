import { posix } from "node:path";
import type { Span } from "../../base/quotations";
import { type FileBody, hunksOf, linesOf } from "../../patch/hunks";
import { bracketAt, maskCode } from "../source-text";
import { foldersUpFrom } from "../tree";

export const RUST_TEST = /^[ \t]*#\[(\w+::)?(rs)?test[\](]/m;
const ITEM =
  /((?:#\[[^\]]{0,400}\]\s*){1,20})(?:pub(?:\([^)]{0,99}\))?\s+)?(?:async\s+)?(mod|fn)\s+(\w+)[^{;]{0,2000}[{;]/g;
const FOR_TESTS = /#\[(cfg\((all\(|any\()?test\b|(\w+::)?(rs)?test[\](])/;

/** The outermost modules and functions that only tests compile. A name that repeats is numbered. */
function testItems(source: string): Map<string, Span & { holdsTests: boolean }> {
  const code = maskCode(source, "rust");
  const items: ReturnType<typeof testItems> = new Map();
  let end = 0;
  for (const { 0: heading, 1: attributes = "", 2: kind, 3: name, index: start } of code.matchAll(ITEM)) {
    if (start < end || !FOR_TESTS.test(attributes)) continue;
    const last = start + heading.length - 1;
    end = (heading.endsWith(";") ? last : bracketAt(code, last).close) + 1;
    let key = `${kind} ${name}`;
    while (items.has(key)) key += "'";
    items.set(key, { start, end, holdsTests: RUST_TEST.test(code.slice(start, end).replaceAll("#[", "\n#[")) });
  }
  return items;
}

/** A patched source file with the official tests in place of its own, which might need what those replace. */
export function withOfficialTests(patched: string, official: string): string {
  const wanted = new Map([...testItems(official)].filter(([, { holdsTests }]) => holdsTests));
  const textOf = ({ start, end }: Span): string => official.slice(start, end);
  let text = "";
  let copied = 0;
  for (const [key, { start, end, holdsTests }] of testItems(patched)) {
    const counterpart = wanted.get(key);
    if (!counterpart && !holdsTests) continue;
    wanted.delete(key);
    // The patch's other tests are turned off and not removed, as a doc comment needs an item to follow it.
    text += patched.slice(copied, start) + (counterpart ? textOf(counterpart) : "#[cfg(any())] ");
    copied = counterpart ? end : start;
  }
  return [text + patched.slice(copied), ...Array.from(wanted.values(), textOf)].join("\n");
}

/** The other path that a module's file may have. */
export const otherHomeOf = (path: string): string =>
  path.replace(/(\/mod)?\.rs$/, (_, isInFolder) => (isInFolder ? ".rs" : "/mod.rs"));

/** Whether a diff changes a Rust source file from its first test on. */
export function changesInlineTests(diff: FileBody, source: string): boolean {
  const start = source.search(RUST_TEST);
  if (start === -1) return false;
  const firstTestLine = source.slice(0, start).split("\n").length;
  for (const hunk of hunksOf(diff)) {
    let line = hunk.oldStart;
    for (const { sign } of linesOf(hunk)) {
      if (sign !== " " && line >= firstTestLine) return true;
      if (sign !== "+") line++;
    }
  }
  return false;
}

/** Cargo runs a file's tests with those of the modules below it, and so reports a test under each file above its own. */
export function isOfAnotherFile(id: string, paths: ReadonlySet<string>): boolean {
  const [, file, name = ""] = /^(.+\.rs) > (.+)$/.exec(id) ?? [];
  if (!file) return false;
  const modules = name.split("::").slice(0, -1);
  const deepestFirst = modules.map((_, up) => modules.slice(0, modules.length - up).join("/"));
  const homes = deepestFirst
    .flatMap((module) => foldersUpFrom(posix.dirname(file)).map((root) => posix.join(root, module)))
    .flatMap((stem) => [`${stem}.rs`, `${stem}/mod.rs`]);
  return (homes.find((home) => paths.has(home)) ?? file) !== file;
}
