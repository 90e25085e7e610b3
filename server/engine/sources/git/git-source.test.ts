import { expect, it } from "vitest";
import { taskWith } from "../../../../e2e/support/environments";
import { scratchGit } from "../../../../e2e/support/scratch-git";
import { createSources } from "../sources";

it.each(["v1..v2", "v1...v2"])("says how to give the range %s as a fix", async (fix) => {
  const request = { kind: "git", repo: scratchGit().folder, fix } as const;
  await expect(createSources(process.env).withFix(request, taskWith(), async () => {})).rejects.toMatchObject({
    why: "bad_input",
    message: expect.stringContaining("give v2 as the fix and v1 as its base"),
  });
});
