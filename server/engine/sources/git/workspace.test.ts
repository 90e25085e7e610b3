import { expect, it } from "vitest";
import { scratchGit } from "../../../../e2e/support/scratch-git";
import { isolatedGit } from "./git";
import { applyToIndex } from "./workspace";

it("fits an imported or pasted patch to the code, as grading does", async () => {
  const { folder, git, hold } = scratchGit();
  const wanted = hold({ "a/café": "é\r\nnew\r\n2\r\n", "a/x": "1\nnew\n2\n", "b/new": "new\n", x: "1\n2\n" });
  const start = hold({ "a/café": "é\r\n2\r\n", "a/x": "1\n2\n", x: "1\n2\n" });
  const patch = git(["diff", "-U0", "--no-prefix", start, wanted]).replaceAll("\r", "");
  await applyToIndex(isolatedGit(folder, process.env, new AbortController().signal), start, patch, {});
  expect(git(["diff", "--cached", wanted])).toBe("");
});
