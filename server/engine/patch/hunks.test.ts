import fc from "fast-check";
import { expect, it } from "vitest";
import { scratchGit } from "../../../e2e/support/scratch-git";
import { hunksOf, linesBefore, linesOf, writeLine } from "./hunks";
import { faultOf, filesOf } from "./parse";

const LINES = ["a", "b", "", "c\r", "\r", "d\u2028e", "-- a/x", "++ b/x", "@@ -1 +1 @@", "diff --git a/x b/x", "\\ x"];
const text = fc
  .tuple(fc.array(fc.constantFrom(...LINES), { maxLength: 20 }), fc.constantFrom("\n", ""))
  .map(([lines, end]) => lines.join("\n") + end);

it.each(["-U0", "-U3"])("reads from git diff %s just what turns each file into the next", (context) => {
  const { git, hold } = scratchGit();
  const pairs = fc.sample(fc.tuple(text, text), { seed: 1, numRuns: 200 }).filter(([one, other]) => one !== other);
  const [before, after] = [0, 1].map((side) => hold(Object.fromEntries(pairs.map((pair, at) => [at, pair[side]]))));
  const patch = git(["diff", context, before, after]);

  expect(faultOf(patch)).toBeNull();
  expect(filesOf(patch)).toHaveLength(pairs.length);
  for (const file of filesOf(patch)) {
    const [old, wanted] = pairs[file.path];
    const lines = old.split(/(?<=\n)/);
    for (const hunk of [...hunksOf(file)].reverse()) {
      const read = [...linesOf(hunk)];
      const without = (other) =>
        read.filter(({ sign }) => sign !== other).map(({ text, isUnended }) => text + (isUnended ? "" : "\n"));
      expect(lines.splice(linesBefore(hunk.oldStart, hunk.oldCount), hunk.oldCount, ...without("-"))).toEqual(
        without("+"),
      );
      expect(read.map(writeLine).join("")).toBe(hunk.body);
    }
    expect(lines.join("")).toBe(wanted);
  }
});
