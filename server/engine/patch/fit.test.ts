import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { scratchGit } from "../../../e2e/support/scratch-git";
import { fitPatch, foreseenRepairs, pathsToFit, READ_PREFIXES } from "./fit";
import { PLACED, RESTORED_CRS } from "./fit-hunks";

/** Gives `fitPatch` only what it asks for, as grading does. */
function fitted(patch, files) {
  const folders = Object.keys(files).map((path) => [path.replace(/\/.*/, "/"), ""]);
  const asked = pathsToFit(patch);
  return fitPatch(patch, new Map([...folders, ...Object.entries(files)].filter(([path]) => asked.has(path))));
}

/** Expects git's diff between two sets of files, after any damage, to give the second. It returns the repairs. */
function repairsOf(before, after, flags, damage = (patch) => patch) {
  const { git, hold } = scratchGit();
  const [wanted, start] = [hold(after), hold(before)];
  const diff = git(["diff", "-M", ...flags, start, wanted]);
  const { patch, repairs } = fitted(damage(diff), before);
  git(["apply", "--whitespace=nowarn", "--cached"], patch);
  expect(git(["diff", "--cached", wanted])).toBe("");
  return repairs;
}

/** The files after a patch, or null if git refuses it. */
function applied(patch, files) {
  const { folder, git, hold } = scratchGit();
  hold(files);
  try {
    git(["apply", "--whitespace=nowarn"], fitted(patch, files).patch);
  } catch {
    return null;
  }
  return Object.fromEntries(Object.keys(files).map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

/** Many pairs of texts, whose few different lines make most hunks fit in several places. */
function pairsOfFiles(lineEnd) {
  const line = fc.constantFrom("a", "a", "b", "", "-- a/x", "++ b/x");
  const row = fc.oneof(
    { weight: 5, arbitrary: line.map((text) => [[text], [text]]) },
    fc.tuple(fc.array(line, { maxLength: 2 }), fc.array(line, { maxLength: 2 })),
  );
  const ends = fc.constantFrom(lineEnd, lineEnd, "");
  const samples = fc.sample(fc.tuple(fc.array(row, { maxLength: 40, size: "max" }), ends, ends), {
    seed: 1,
    numRuns: 150,
  });
  // The first line shows which line ends the file has.
  const textOf = ([rows, ...lastEnds], side) =>
    ["top", "", ...rows.flatMap((each) => each[side])].join(lineEnd) + lastEnds[side];
  return [0, 1].map((side) => Object.fromEntries(samples.map((sample, at) => [`src/${at}`, textOf(sample, side)])));
}

const withoutCrs = (patch) => patch.replaceAll("\r\n", "\n");

it.each([
  ["-U3", "\n", undefined, []],
  ["-U1", "\r\n", undefined, []],
  ["-U0", "\n", undefined, [PLACED]],
  ["-U0", "\r\n", undefined, [PLACED]],
  ["-U3", "\r\n", withoutCrs, [RESTORED_CRS]],
  ["-U0", "\r\n", withoutCrs, [PLACED, RESTORED_CRS]],
])(
  "git diff %s of files with %j, damaged by %o, gives just the files that it was made from",
  (flag, lineEnd, damage, repairs) => {
    expect(repairsOf(...pairsOfFiles(lineEnd), [flag], damage).sort()).toEqual(repairs);
  },
);

const TEXT = "one\ntwo\nthree\nfour\n";
const CHANGED = "one\n2\nthree\nfour\n";
// Each file has a namesake one folder up, on which its hunk would fit too.
const BEFORE = {
  ...Object.fromEntries(
    ["x.py", "src/x.py", "a/x.py", "b/x.py", "café y.py", "a/café y.py"].map((path) => [path, TEXT]),
  ),
  "src/gone.py": "gone\n",
  "src/old.py": "1\n2\n3\n4\n5\n6\n7\n8\n9\n",
};
const { "src/gone.py": _gone, "src/old.py": MOVED, ...KEPT } = BEFORE;
const AFTER = {
  ...KEPT,
  ...Object.fromEntries(["src/x.py", "a/x.py", "b/x.py", "a/café y.py"].map((path) => [path, CHANGED])),
  "src/moved.py": `${MOVED}10\n`,
  "b/new.py": "new in b\n",
  "fresh/new.py": "new in a new folder\n",
  "top.py": "new at the top\n",
  "src/empty.py": "",
};

it.each([
  [[], []],
  [["--src-prefix=i/", "--dst-prefix=w/"], []],
  [["--src-prefix=before/", "--dst-prefix=after/"], []],
  [["--no-prefix"], [READ_PREFIXES]],
  [
    ["--no-prefix", "-U0"],
    [PLACED, READ_PREFIXES],
  ],
  [["--src-prefix=old/tree/", "--dst-prefix=new/tree/"], [READ_PREFIXES]],
  [["--src-prefix=tmp/copy/", "--dst-prefix=testbed/"], [READ_PREFIXES]],
  [["--src-prefix=tree/", "--dst-prefix=tree/"], []],
])("a diff made with %j changes the files that it was made from", (flags, repairs) => {
  expect(repairsOf(BEFORE, AFTER, flags).sort()).toEqual(repairs);
});

it.each(["a", "old-"])("reads the prefix %s, which has no slash", (prefix) => {
  const flags = [`--src-prefix=${prefix}`, `--dst-prefix=${prefix === "a" ? "b" : "new-"}`];
  const after = { "src/x.py": CHANGED, "src/new.py": "new\n", "y.py": CHANGED };
  expect(repairsOf({ "src/x.py": TEXT, "y.py": TEXT }, after, flags)).toEqual([READ_PREFIXES]);
});

const HUNK = "@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n";
const diff = (from, to, hunks = HUNK) => `--- ${from}\n+++ ${to}\n${hunks}`;

it.each([
  ["src/x.py", "src/x.py", "src/x.py"],
  ["src/x.py.orig", "src/x.py", "src/x.py"],
  ["./src/x.py", "./src/x.py", "src/x.py"],
  ["/testbed/src/x.py", "/testbed/src/x.py", "src/x.py"],
  ["a/src/x.py", "a/src/x.py", "src/x.py"],
  ["x.py", "x.py", "x.py"],
])("a plain diff from %s to %s changes %s, also before a file with the usual prefixes", (from, to, path) => {
  const files = { "x.py": TEXT, "src/x.py": TEXT, "lib/y.py": TEXT };
  const patch = diff(from, to) + diff("a/lib/y.py", "b/lib/y.py");
  expect(applied(patch, files)).toEqual({ ...files, [path]: CHANGED, "lib/y.py": CHANGED });
});

it.each([
  ["an insertion past the end", diff("a/x.py", "b/x.py", "@@ -9,0 +10 @@\n+new\n")],
  ["a removal of what isn't there", diff("a/x.py", "b/x.py", "@@ -2 +1,0 @@\n-seven\n")],
  ["a misnumbered removal of what is there twice", diff("a/x.py", "b/x.py", "@@ -3 +2,0 @@\n-two\n")],
  [
    "an insertion beside a misnumbered hunk",
    diff("a/x.py", "b/x.py", "@@ -2 +2 @@\n-three\n+3\n@@ -4,0 +5 @@\n+new\n"),
  ],
  ["context that differs in more than a CR", diff("a/crlf.py", "b/crlf.py", HUNK.replace("three", "three "))],
  ["a missing file that has a namesake", diff("a/src/no/x.py", "b/src/no/x.py")],
  [
    "a missing file with no prefix that has a namesake",
    `diff --git src/x.py src/x.py\n${diff("src/x.py", "src/x.py")}`,
  ],
])("git still refuses %s", (_, patch) => {
  const files = { "x.py": `${TEXT}two\n`, "crlf.py": TEXT.replaceAll("\n", "\r\n"), "src/y.py": "" };
  expect(applied(patch, files)).toBeNull();
});

it("puts a misnumbered hunk where alone it fits, and one with no last context where it says", () => {
  expect(applied(diff("a/x", "b/x", "@@ -9 +9 @@\n-two\n+2\n"), { x: TEXT })).toEqual({ x: CHANGED });
  expect(applied(diff("a/x", "b/x", "@@ -2 +2,2 @@\n }\n+new\n"), { x: "{\n}\n{\n}\n" })).toEqual({
    x: "{\n}\nnew\n{\n}\n",
  });
});

it("follows a series of commits through one file", () => {
  const series = ["@@ -1,0 +2,2 @@\n+p\n+q\n", "@@ -2,0 +3 @@\n+r\n"].map((hunk) => diff("a/x", "b/x", hunk));
  expect(applied(series.join(""), { x: TEXT })).toEqual({ x: "one\np\nr\nq\ntwo\nthree\nfour\n" });
});

it("gives each added line the line end of its neighbour, in a file that has both", () => {
  const patch = diff("a/x", "b/x", "@@ -1,3 +1,5 @@\n one\n+1\n two\n+2\n three\n");
  expect(applied(patch, { x: "one\r\ntwo\nthree\r\n" })).toEqual({ x: "one\r\n1\r\ntwo\n2\nthree\r\n" });
});

it("keeps the line ends of a file that git itself converts", () => {
  const files = { ".gitattributes": "x text eol=crlf\n", x: TEXT.replaceAll("\n", "\r\n") };
  expect(applied(diff("a/x", "b/x"), files).x).toBe(CHANGED.replaceAll("\n", "\r\n"));
});

it("foresees from the text alone that prefixes and context are missing", () => {
  expect(foreseenRepairs(`diff --git x x\n${diff("x", "x", "@@ -1,0 +2 @@\n+new\n")}`)).toEqual([
    READ_PREFIXES,
    PLACED,
  ]);
  expect(foreseenRepairs(diff("a/x", "b/x") + diff("a/y", "b/y", "@@ -1 +1 @@\n-all\n+new\n"))).toEqual([]);
});
