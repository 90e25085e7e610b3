import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { repairPatch, repairPrediction } from "./repair";

const PATCH = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+new\n";
const crlf = (text) => text.replaceAll("\n", "\r\n");
const fenced = (text) => `Here it is:\n\`\`\`diff\n${text}\`\`\`\nDone.`;
const [FENCE, CRLF, NEWLINE] = [
  "Took the patch out of its Markdown fence.",
  "Converted CRLF line ends to LF.",
  "Added the missing last newline.",
];

it.each([null, undefined, "", " \r\n"])("takes %j for no patch", (text) => {
  expect(repairPatch(text)).toEqual({ patch: "", repairs: [] });
});

it.each([
  ["no last newline", PATCH.trimEnd(), [NEWLINE]],
  ["CRLF", crlf(PATCH), [CRLF]],
  ["CRLF cut before its last LF", crlf(PATCH).slice(0, -1), [CRLF]],
  ["a fence", fenced(PATCH), [FENCE]],
  ["a longer fence", `\`\`\`\`diff\n${PATCH}\`\`\`\``, [FENCE]],
  ["a fence after other code", `\`\`\`py\nrun()\n\`\`\`\n${fenced(PATCH)}`, [FENCE]],
  ["CRLF inside an LF fence", fenced(crlf(PATCH)), [FENCE, CRLF]],
])("repairs %s, and says so", (_, text, repairs) => {
  expect(repairPatch(text)).toEqual({ patch: PATCH, repairs });
});

it("leaves a patch alone whose commit message has a fence", () => {
  const patch = `Subject: Fix\n\n\`\`\`\nrun()\n\`\`\`\n---\n${PATCH}`;
  expect(repairPatch(patch)).toEqual({ patch, repairs: [] });
});

it("keeps the bytes of git's patches, and recovers them after damage, once and for all", () => {
  const cwd = mkdtempSync(join(tmpdir(), "bugsmith-patch-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const git = (...args) =>
    execFileSync("git", ["-c", "core.autocrlf=false", ...args], { cwd, encoding: "utf8", stdio: "pipe" });
  git("init");
  const file = fc.string({
    unit: fc.constantFrom("a", "\n", "\r\n", "\r", "\u2028", "```", "++ b", "-- a", " "),
    maxLength: 12,
  });

  fc.assert(
    fc.property(file, file, (before, after) => {
      fc.pre(before !== after);
      writeFileSync(join(cwd, "a"), before);
      git("add", "a");
      writeFileSync(join(cwd, "a"), after);
      const patch = git("diff", "--no-color", "--no-ext-diff");

      expect(repairPatch(patch)).toEqual({ patch, repairs: [] });
      for (const damaged of [crlf(patch), fenced(patch), crlf(fenced(patch)), patch.slice(0, -1)]) {
        expect(repairPatch(damaged).patch).toBe(patch);
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});

it("restores blank context that was trimmed from the end, but no lost change", () => {
  const whole = "--- a/a.py\n+++ b/a.py\n@@ -1,4 +1,4 @@\n def f():\n-    return 1\n+    return 2\n \n \n";
  expect(repairPatch(whole.trim())).toEqual({
    patch: whole,
    repairs: ["Added the missing last newline.", "Restored blank context lines that were trimmed from the end."],
  });
  const cutShort = whole.slice(0, whole.indexOf("+    return"));
  expect(repairPatch(cutShort)).toEqual({ patch: cutShort, repairs: [] });
});

it("leaves a binary file with no content out of a prediction, and keeps one that git can apply", () => {
  const binary = (header, ending) => `diff --git a/a.pyc b/a.pyc\n${header}\n${ending}\n`;
  const named = binary("new file mode 100644\nindex 0000000..9f34514", "Binary files /dev/null and b/a.pyc differ");
  expect(repairPrediction(named + PATCH + named)).toEqual({
    patch: PATCH,
    repairs: ["Left out binary files that the patch names but doesn't hold: a.pyc."],
  });
  const index = `index ${"1".repeat(40)}..${"0".repeat(40)}`;
  for (const kept of [
    binary(`deleted file mode 100644\n${index}`, "Binary files a/a.pyc and /dev/null differ"),
    binary("index 1111111..2222222", "GIT binary patch\nliteral 0\nHcmV?d00001\n"),
  ]) {
    expect(repairPrediction(kept + PATCH)).toEqual({ patch: kept + PATCH, repairs: [] });
  }
});
