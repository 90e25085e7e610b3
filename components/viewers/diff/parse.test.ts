import { createTwoFilesPatch } from "diff";
import fc from "fast-check";
import { expect, it } from "vitest";
import { quotedLines } from "@/components/viewers/quotations";
import { type DiffFile, lineAt, parseFiles, placeOf, rowsOf, treeOf } from "./parse";
import { changedWords, languageOf, syntaxIn } from "./strokes";

const RUNS = { seed: 5, numRuns: 300 };

const fileOf = (patch: string) => parseFiles(patch)[0] as DiffFile;
const between = (before: string, after: string) => fileOf(createTwoFilesPatch("a/f.ts", "b/f.ts", before, after));

const texts = fc
  .tuple(
    fc.array(fc.constantFrom("a", "b", "c", "", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\ x"), { maxLength: 30 }),
    fc.boolean(),
  )
  .map(([lines, endsLine]) => lines.join("\n") + (endsLine ? "\n" : ""));

it("numbers each line as its file does, and shows it once on its side in both layouts", () => {
  fc.assert(
    fc.property(texts, texts, (before, after) => {
      fc.pre(before !== after);
      const file = between(before, after);
      const sides = { old: before.split("\n"), new: after.split("\n") };
      expect(rowsOf(file, "unified").flat()).toHaveLength(file.lines.length);
      for (const [column, side] of (["old", "new"] as const).entries()) {
        const numbered = file.lines.filter((line) => line[side] !== undefined);
        const shown = rowsOf(file, "split").flatMap((row) => (row[column]?.[side] ? [row[column][side]] : []));
        expect(shown).toEqual(numbered.map((line) => line[side]));
        for (const line of numbered) {
          expect(line.text).toBe(sides[side][line[side] - 1]);
          expect(lineAt(file, placeOf(file, line)) === line).toBe(true);
        }
      }
    }),
    RUNS,
  );
});

it("takes any mixture of a patch's lines without throwing", () => {
  const pieces = [
    "diff --git a/x b/x",
    "--- a/x",
    '+++ "b/\\3',
    "+++ b/x",
    "@@ -1 +1 @@",
    "@@ x",
    "+a",
    "-a",
    "\\",
    "",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), (lines) => {
      for (const file of parseFiles(lines.join("\n")))
        expect(rowsOf(file, "split").length).toBeLessThanOrEqual(file.lines.length);
    }),
    RUNS,
  );
});

it("reads the paths that git quotes, renames and modes", () => {
  const files = parseFiles(
    'diff --git "a/caf\\303\\251 \\033.py" "b/caf\\303\\251 \\033.py"\nold mode 100644\nnew mode 100755\n' +
      "diff --git a/b/my file.py b/b/my file.py\n--- a/b/my file.py\t\n+++ b/b/my file.py\t\n@@ -1 +1 @@ def f():\n-a\n+b\n" +
      'diff --git a/old.py "b/\\346\\226\\260.py"\nsimilarity index 100%\nrename from old.py\nrename to "\\346\\226\\260.py"\n',
  );
  expect(files.map(({ path, oldPath, modeChange }) => [path, oldPath ?? modeChange])).toEqual([
    ["café \x1b.py", "100644 → 100755"],
    ["b/my file.py", undefined],
    ["新.py", "old.py"],
  ]);
  expect(files[1]?.lines[0]?.text).toBe("@@ -1 +1 @@ def f():");
});

it("gives no reading of a hunk that has more lines than it says", () => {
  expect(parseFiles("--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n+hidden\n")).toEqual([]);
});

it("keeps a carriage return only where it tells lines apart", () => {
  const shown = (before: string, after: string) =>
    between(before, after)
      .lines.slice(1)
      .map(({ text }) => text);
  expect(shown("a\r\n", "b\r\n")).toEqual(["a", "b"]);
  expect(shown("a\r\n", "a\n")).toEqual(["a\r", "a"]);
});

it("marks the changed words, unless the line was rewritten", () => {
  const marked = (before: string, after: string) =>
    between(`${before}\n`, `${after}\n`)
      .lines.slice(1)
      .map((line) => changedWords(line).map(({ start, end }) => line.text.slice(start, end)));
  expect(marked("return parse(text, 1);", "return parse(body, 1);")).toEqual([["text"], ["body"]]);
  expect(marked("return parse(text);", "throw new Refusal")).toEqual([[], []]);
});

it.each([
  ["f.ts", ["const a = `one", "return two", "`;", "return"], ["keyword", "string", "string", "keyword"]],
  ["f.ts", [" * if it can", " */", "return"], ["comment", "comment", "keyword"]],
  ["f.ts", ['glob("**/x");', "return"], ["title", "keyword"]],
  [
    "f.py",
    ["def f():", '    """', "    if so", '    """', "    return"],
    ["keyword", "string", "string", "string", "keyword"],
  ],
  ["f.py", ["    if it can.", '    """', "    return"], ["string", "string", "keyword"]],
])("colours a hunk of %s across its lines: %j", (path, lines, kinds) => {
  const header = `--- a/${path}\n+++ b/${path}\n@@ -9,${lines.length} +9,${lines.length + 1} @@\n`;
  const file = fileOf(`${header}${lines.map((line) => ` ${line}\n`).join("")}+\n`);
  const firstKinds = file.lines.slice(1, -1).map((line) => syntaxIn(line, languageOf(path))?.[0]?.className);
  expect(firstKinds).toEqual(kinds.map((kind) => `hljs-${kind}`));
});

it("finds a quotation of the new code across a removed line", () => {
  const file = between("keep(this)\nold()\n", "keep(this)\nnewer()\n");
  expect(quotedLines(file, ["keep(this)\nnewer()"]).map(({ text }) => text)).toEqual(["keep(this)", "newer()"]);
});

it("joins a folder that holds only a folder", () => {
  const names = (nodes) => nodes.map(({ name, file, children }) => (file ? name : { [name]: names(children) }));
  const tree = treeOf(["src/agent/a.py", "README", "src/agent/tools/b.py"].map((path) => ({ path })));
  expect(names(tree)).toEqual([{ "src/agent": ["a.py", { tools: ["b.py"] }] }, "README"]);
});
