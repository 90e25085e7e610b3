import { chromium } from "@playwright/test";
import { afterAll, expect, test } from "vitest";
import { findBrowser } from "../../scripts/browser.js";
import { PAGES } from "../integration/access-rules";
import { sealedBench } from "../integration/sealed-setup";
import { Crawl } from "../support/crawl";
import { pageFolders, pagesOf } from "../support/crawl/addresses";

const bench = await sealedBench();
const browser = await chromium.launch({ executablePath: (await findBrowser()) || undefined });
afterAll(() => Promise.all([browser.close(), bench.close()]));

/** Opens each page and each of its tabs, and reads what it shows and all that it fetches. */
async function browse(who: keyof typeof bench.people, paths: string[]) {
  const { session } = bench.people[who];
  const crawl = new Crawl(bench.url, session, bench.markers);
  const context = await browser.newContext({ extraHTTPHeaders: session });
  const page = await context.newPage();
  const refused: string[] = [];
  let waiting = 0;
  await context.route("**/api/**", async (route) => {
    waiting++;
    const response = await route.fetch();
    if ([401, 403].includes(response.status())) refused.push(`${page.url()} asked for ${response.url()}`);
    await crawl.read(response.url(), await response.body());
    await route.fulfill({ response });
    waiting--;
  });
  async function read() {
    await page.waitForFunction(
      () => document.querySelector("main *") && !document.querySelector("[aria-label=Loading]"),
    );
    await expect.poll(() => waiting, { timeout: 60_000 }).toBe(0);
    await crawl.read(`${page.url()} (shown)`, Buffer.from(await page.content()));
  }

  for (const path of paths) {
    await page.goto(bench.url + path);
    await read();
    for (const tab of await page.getByRole("main").getByRole("radio").elementHandles()) {
      if (await tab.isVisible()) await tab.dispatchEvent("click");
      await read();
    }
  }
  await context.unrouteAll({ behavior: "ignoreErrors" });
  await context.close();
  return { found: crawl.found, refused };
}

/** A page is opened with each id that the public API's operation of the same name knows. */
async function addresses(levels: string[]) {
  const values = bench.values();
  const known = async (folder: string) => {
    const section = folder.split("/")[1].replace("instances", "released-instances");
    const answers = await Promise.all(values.id.map((id) => bench.as("nobody")(`/${section}/${id}`)));
    return values.id.filter((_id, index) => answers[index].status === 200);
  };
  const folders = pageFolders().filter((folder) => levels.includes(PAGES[folder]) && folder !== "/forbidden");
  const all = await Promise.all(
    folders.map(async (folder) => pagesOf(folder, folder.includes("[id]") ? { id: await known(folder) } : values)),
  );
  expect(folders.filter((_folder, index) => all[index].length === 0)).toEqual([]);
  return all.flat();
}

test.each([
  ["nobody", ["public"]],
  ["submitter", ["public", "submitter"]],
] as const)("no page shows or fetches an answer for %s, or asks for what it can't have", async (who, levels) => {
  expect(await browse(who, await addresses([...levels]))).toEqual({ found: {}, refused: [] });
});

test("the same pages show a curator the answers", async () => {
  const paths = (await addresses(["public"])).filter((path) => path.startsWith("/instances/"));
  const { found } = await browse("curator", paths);
  expect(Object.keys(found)).toEqual(expect.arrayContaining(["goldPatch", "testCode", "failingTest", "printed"]));
});
