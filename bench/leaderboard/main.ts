// 200 systems on 2,000 instances are ranked in under a second by a server that has not ranked before, and the page
// keeps answering while it loads and draws.

import type { Page } from "@playwright/test";
import type { LeaderboardView } from "../../server/grade/views/boards";
import { openContext } from "../../server/main/wiring";
import { loadConfig } from "../../server/platform/config";
import { median, report } from "../measure";
import { ENVIRONMENT, newDataFolder, PACKAGE_ROOT, verifyInstance } from "../support/data";
import { withSite } from "../support/site";
import { seedBoard } from "./seed";

const [SYSTEMS, INSTANCES] = [200, 2000];
const MOST_MS = 1000;
/** What Web Vitals counts as a good answer to an input. */
const LONGEST_PAUSE_MS = 200;
const WORKER_START_MS = 4000;

const data = newDataFolder();
const first = verifyInstance(data, "harness");
const context = openContext(loadConfig({ packageRoot: PACKAGE_ROOT, data, env: ENVIRONMENT }));
seedBoard(context, first, SYSTEMS, INSTANCES);
context.db.$client.close();

async function timeFetch(url: string): Promise<{ ms: number; text: string }> {
  const start = performance.now();
  const text = await (await fetch(url)).text();
  return { ms: performance.now() - start, text };
}

/** The first request for a path, by a new server each time that has only shown another page. */
async function timeCold(path: string, check: (text: string) => boolean): Promise<void> {
  const turns: { cold: number; other: number }[] = [];
  while (turns.length < 3) {
    await withSite(data, async ({ url }) => {
      await new Promise((resolve) => setTimeout(resolve, WORKER_START_MS));
      const other = (await timeFetch(`${url}/sign-in`)).ms;
      const { ms, text } = await timeFetch(url + path);
      if (!check(text)) throw new Error(`${path} gave a wrong answer.`);
      turns.push({ cold: ms, other });
    });
  }
  const [cold, other] = [median(turns.map((turn) => turn.cold)), median(turns.map((turn) => turn.other))];
  const figure = `${cold.toFixed(0)} ms cold, ${(cold / other).toFixed(2)} of the first request for the sign-in page`;
  report(cold < MOST_MS, `${path}: ${figure} (under ${MOST_MS})`);
}

await timeCold("/api/v1/boards/v1", (text) => {
  const { entries, total }: LeaderboardView = JSON.parse(text);
  return total === INSTANCES && entries.length === SYSTEMS && (entries.at(-1)?.rank_low ?? 0) > SYSTEMS / 2;
});
await timeCold("/leaderboard", (text) => text.includes(`of ${INSTANCES}<`));

/** The longest that the page could not have answered an input, since this was last asked. */
const longestTask = (page: Page): Promise<number> =>
  page.evaluate(async () => {
    await new Promise((resolve) => setTimeout(resolve, 500));
    return Math.max(0, ...(globalThis as unknown as { tasks: number[] }).tasks.splice(0));
  });

await withSite(data, ({ url, visit }) =>
  visit("/sign-in", async (page) => {
    await page.addInitScript(`globalThis.tasks = [];
      new PerformanceObserver((list) => tasks.push(...list.getEntries().map((task) => task.duration)))
        .observe({ type: "longtask" });`);
    const picture = (tab: string, title: string) => async (): Promise<void> => {
      await page.getByRole("radio", { name: tab, exact: true }).click();
      await page.locator(`svg[aria-label^="${title}"]`).waitFor();
    };
    const steps: Record<string, () => Promise<unknown>> = {
      loading: () => page.goto(`${url}/leaderboard`, { waitUntil: "networkidle" }),
      "the cost picture": picture("Cost", "Cost against"),
      "the heat map": picture("Heat map", "Resolve rate by component"),
      "the matrix": picture("Matrix", "Systems by instances"),
      "all rows": () => page.locator("button", { hasText: "more systems" }).click(),
      "a filter": async () => {
        await page.locator("select[aria-label=Component]").selectOption("memory");
        await page.locator("header p", { hasText: `${INSTANCES / 5} instances` }).waitFor();
      },
    };
    for (const [name, step] of Object.entries(steps)) {
      await step();
      const ms = await longestTask(page);
      report(
        ms <= LONGEST_PAUSE_MS,
        `The longest task in ${name}: ${ms ? `${ms.toFixed(0)} ms` : "under 50 ms"} (at most ${LONGEST_PAUSE_MS})`,
      );
    }
  }),
);
