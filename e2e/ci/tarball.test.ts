import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT, temporaryFolder } from "../support/cli";
import { skipIfMissing } from "../support/engine";
import { install, missingBrowser, run, runWholeLoop } from "../support/install";

// It may compile SQLite, it runs the longest journey, and in CI it shares the machine.
const WITH_OTHER_SUITES_MS = 45 * 60_000;

test(
  "installed from `npm pack`, it serves the whole loop and writes nothing into itself",
  async (context) => {
    skipIfMissing(context, missingBrowser());
    const folder = temporaryFolder();
    await run(PACKAGE_ROOT, "npm", ["pack", `--pack-destination=${folder}`]);
    const bin = await install(join(folder, ...readdirSync(folder)));
    const installedFiles = () => readdirSync(join(bin, "..", "..", "bugsmith"), { recursive: true }).sort();
    const before = installedFiles();

    expect(await runWholeLoop(bin)).toContain("1 passed");
    expect(installedFiles()).toEqual(before);
  },
  WITH_OTHER_SUITES_MS,
);
