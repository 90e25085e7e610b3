// In a queue of 500, the next instance is painted within 100 ms of the key that approves or moves.

import { withCopies } from "../../e2e/support/copies";
import { openContext } from "../../server/main/wiring";
import { loadConfig } from "../../server/platform/config";
import { median, report } from "../measure";
import { ENVIRONMENT, newDataFolder, PACKAGE_ROOT, verifyInstance } from "../support/data";
import { timeKey, withSite } from "../support/site";

const INSTANCES = 500;
const PRESSES = 21;
const MOST_MS = 100;
/** Nobody reads an instance faster. */
const READING_MS = 700;
const TABS = { issue: "h1", patch: ".line", runs: ".line" };

const data = newDataFolder();
const first = verifyInstance(data, "harness");
const context = openContext(loadConfig({ packageRoot: PACKAGE_ROOT, data, env: ENVIRONMENT }));
const ids = withCopies(context, first, INSTANCES);
context.db.$client.close();

await withSite(data, async ({ visit }) => {
  let position = 0;
  for (const [tab, evidence] of Object.entries(TABS)) {
    for (const key of ["a", "j"]) {
      await visit(`/review/${ids[position]}?tab=${tab}`, async (page) => {
        await page.locator(evidence).first().waitFor();
        const loadMs = await page.evaluate(() => performance.now());
        const times: number[] = [];
        while (times.length < PRESSES) {
          await page.waitForTimeout(READING_MS);
          // The title counts only once the evidence is under it.
          times.push(await timeKey(page, key, `[data-orientation]:has(${evidence}) h1`, `(copy ${++position})`));
        }
        const slow = times.toSorted((a, b) => a - b)[Math.floor(PRESSES * 0.9)] ?? Number.NaN;
        const share = (median(times) / loadMs).toFixed(2);
        report(
          slow <= MOST_MS,
          `${key.toUpperCase()} on the ${tab} tab: median ${median(times).toFixed(0)} ms, which is ${share} of a page load; 90th percentile ${slow.toFixed(0)} ms (at most ${MOST_MS})`,
        );
      });
    }
  }
});
