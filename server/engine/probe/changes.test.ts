import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { dividePatch } from "./changes";

const edit = fc.record({
  context: fc.integer({ min: 1, max: 9 }),
  removed: fc.nat(2),
  added: fc.nat(2),
  isKept: fc.boolean(),
});

it("any choice of changes is a patch that git applies, and that makes just those changes", () => {
  const cwd = mkdtempSync(join(tmpdir(), "bugsmith-changes-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const git = (input: string, ...args: string[]) =>
    spawnSync("git", args, { cwd, input, encoding: "utf8", env: { PATH: process.env.PATH, NODE_ENV: "test" } });
  git("", "init");

  const edits = fc.array(
    edit.filter(({ removed, added }) => removed + added > 0),
    { minLength: 1, maxLength: 6 },
  );
  const endings = fc.constantFrom("", "tail\n", "tail with no line end");
  fc.assert(
    fc.property(
      edits,
      fc.constantFrom("\n", "\r\n"),
      endings,
      fc.boolean(),
      (all, lineEnd, ending, startsWithChange) => {
        const textWith = (isApplied: (each: (typeof all)[number]) => boolean) => {
          const lines = (kind: string, at: number, count: number) =>
            Array.from({ length: count }, (_, line) => `${kind} ${at}.${line}${lineEnd}`);
          const parts = all.flatMap((each, at) => [
            ...lines("@@ -1 same", at, at === 0 && startsWithChange ? 0 : each.context),
            ...(isApplied(each) ? lines("++ new", at, each.added) : lines("-- old", at, each.removed)),
          ]);
          return parts.join("") + ending;
        };
        const write = (text: string) => writeFileSync(join(cwd, "lib a.js"), text);
        write(textWith(() => false));
        git("", "add", ".");
        write(textWith(() => true));
        const { changes, patchOf } = dividePatch(git("", "diff").stdout);
        expect(changes.map(({ path }) => path)).toEqual(all.map(() => "lib a.js"));

        write(textWith(() => false));
        const patch = patchOf(changes.filter((_, at) => all[at]?.isKept));
        if (patch !== "") expect(git(patch, "apply", "--whitespace=nowarn").stderr).toBe("");
        expect(readFileSync(join(cwd, "lib a.js"), "utf8")).toBe(textWith(({ isKept }) => isKept));
      },
    ),
    { seed: 4, numRuns: 60 },
  );
});

it("keeps a new or binary file whole", () => {
  const added =
    "diff --git a/lib/n.js b/lib/n.js\nnew file mode 100644\n--- /dev/null\n+++ b/lib/n.js\n@@ -0,0 +1 @@\n+1\n";
  const binary = "diff --git a/b.png b/b.png\nindex 1..2 100644\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\n";
  const { changes, patchOf } = dividePatch(added + binary);
  expect(changes.map((change) => [change.path, patchOf([change])])).toEqual([
    ["lib/n.js", added],
    ["b.png", binary],
  ]);
});
