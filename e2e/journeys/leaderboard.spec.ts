import { readFileSync } from "node:fs";
import { expect, type Locator, type Page } from "@playwright/test";
import { bugsmith, temporaryFolder } from "../support/cli";
import { nodeBugRepository, temporaryFile } from "../support/repositories";
import { resultsTable } from "../support/results";
import { expectAccessibleInLightAndDark, notice, region, test } from "./fixtures";

const [TOOLS, MEMORY] = ["local__tools-7", "local__memory-7"];
const WIDTHS = { desktop: 1440, phone: 390 };

const expectToFit = (page: Page) =>
  expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth - innerWidth), page.url()).toBe(0);

async function downloaded(page: Page, control: Locator) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFileSync(await download.path(), "latin1");
}

test("a patch is confirmed, and the board is filtered, compared, followed to a log and downloaded", async ({
  page,
  serve,
}) => {
  const options = { data: temporaryFolder(), env: { BUGSMITH_SANDBOX: "local" } };
  const run = async (...args: string[]) => (await bugsmith([...args, "--json"], options)).json;
  const { url } = await serve(options);
  const [tools, memory] = await Promise.all(
    ["tools", "memory"].map(async (name) => {
      const bug = nodeBugRepository(name);
      const { instance_id } = await run(
        "reproduce",
        "--repo",
        bug.path,
        "--fix",
        bug.fix,
        "--issue",
        bug.issueFile,
        "--component",
        name,
        "--whole-patch",
      );
      await page.request.post(`${url}/api/v1/instances/${instance_id}/reviews`, { data: { decision: "approve" } });
      return bug;
    }),
  );
  await run("release", "v1");
  const evaluate = (name: string, patches: object, ...args: string[]) => {
    const rows = Object.entries(patches).map(([instance_id, model_patch]) => ({ instance_id, model_patch }));
    return run("evaluate", temporaryFile("p.json", JSON.stringify(rows)), "--release", "v1", "--name", name, ...args);
  };
  await Promise.all([
    evaluate("keen", { [TOOLS]: tools.rightPatch }, "--config", temporaryFile("a.yaml", "steps: 50\n"), "--cost", "3"),
    evaluate(
      "hasty",
      { [TOOLS]: tools.wrongPatch, [MEMORY]: memory.wrongPatch },
      "--config",
      temporaryFile("b.yaml", "steps: 5\n"),
      "--private",
    ),
  ]);
  const row = (name: string) => region(page, "Resolve rates").getByRole("row").filter({ hasText: name });

  await test.step("a private entry is ranked only on request, until it is published", async () => {
    await page.goto(`${url}/leaderboard`);
    await expect(row("hasty")).toHaveCount(0);
    await notice(page, "Private, and not ranked: hasty").getByRole("button").click();
    await row("hasty").getByRole("link").click();
    await page.getByRole("button", { name: "Publish or withdraw" }).click();
    await page.getByLabel("Training cutoff").fill("2099-03");
    await page.getByRole("button", { name: "Save" }).click();
    await page.getByRole("button", { name: "Publish", exact: true }).click();
    await expect(page.getByRole("button", { name: "Make private" })).toBeVisible();
    await page.keyboard.press("Escape");
    await expect(region(page, "Outcomes").getByText("Before its cutoff")).toHaveCount(2);
  });

  await test.step("hiding an entry leaves its owner on a page that can undo it", async () => {
    await page.goto(`${url}/leaderboard?since=2025-02-31`);
    await row("keen").getByRole("link").first().click();
    await expect(page.getByRole("main")).toContainText("$1.50");
    const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
    await press("Publish or withdraw");
    await press("Make private");
    await expect(page.getByText("Private: only its submitter")).toBeVisible();
    await press("Withdraw");
    await expect(page.getByText("Its runs are withdrawn")).toBeVisible();
    await press("Restore");
    await press("Publish");
    await expect(page.getByRole("button", { name: "Make private" })).toBeEnabled();
    await page.keyboard.press("Escape");
    await expect(region(page, "Outcomes")).toBeVisible();
    const figure = await page.request.get(`${url}/api/v1/boards/v1/figures/intervals/file?format=csv&component=tools`);
    expect(figure.headers()["content-disposition"]).toContain("v1-component-tools-intervals.csv");
  });

  for (const [screen, width] of Object.entries(WIDTHS)) {
    await page.setViewportSize({ width, height: 860 });
    const check = async () => {
      await expectToFit(page);
      if (screen === "desktop") await expectAccessibleInLightAndDark(page);
    };

    await test.step(`on a ${screen}, a passing patch is pending until it is confirmed blind`, async () => {
      await page.goto(`${url}/leaderboard`);
      await expect(row("keen")).toContainText(/1–2keen.*50\.0%1 of 2.*1 pending/);
      await check();
      await page.getByRole("link", { name: "Confirm patches" }).click();
      await expect(region(page, "The passing patch")).toContainText('call.arguments === ""');
      await expect(region(page, "The gold patch")).toContainText('call.arguments || "{}"');
      await expect(page.getByRole("main")).not.toContainText("keen");
      await check();
      if (screen === "desktop") await page.keyboard.press("a");
      else await page.getByRole("button", { name: "Correct", exact: true }).click();
      await page.getByRole("link", { name: "See the leaderboard" }).click();
      await expect(row("keen")).toContainText(/50\.0%1 confirmed/);
    });

    await test.step(`on a ${screen}, a slice lives in the address and leads to a log`, async () => {
      if (screen === "phone") await page.getByRole("button", { name: "Filters" }).click();
      await page.getByLabel("Component", { exact: true }).selectOption("Tools (1)");
      await expect(page).toHaveURL(/component=tools/);
      await expect(row("keen")).toContainText(/100\.0%1 of 1/);
      expect(await downloaded(page, page.getByRole("link", { name: "CSV" }))).toContain('"keen","1","2","1","1","1"');
      expect(await downloaded(page, page.getByRole("button", { name: "PNG" }))).toMatch(/^.PNG/);

      await page.getByRole("link", { name: "Compare two" }).click();
      await expect(region(page, "The paired test")).toContainText(
        /No detectable difference.*uncorrected.*Only A1Only B0/,
      );
      await expect(region(page, "How they differ")).toContainText(/steps: 50.*steps: 5/);
      await check();
      await region(page, "Only keen solved")
        .getByRole("link", { name: `Tests failed: hasty on ${TOOLS}` })
        .click();
      await expect(region(page, "Test log")).toContainText(tools.failure);
      expect(await downloaded(page, page.getByRole("link", { name: "Download: Test log" }))).toContain(tools.failure);
      await expectToFit(page);
    });

    await test.step(`on a ${screen}, the bench is searched, and an instance says who solved it`, async () => {
      await page.goto(`${url}/instances`);
      await page.getByLabel("Search the instances").fill("local__tools");
      await expect(region(page, "1 instance")).toContainText("1 of 2");
      await check();
      await region(page, "1 instance").getByRole("link").click();
      await expect(region(page, "Who solved it")).toContainText(/keen ResolvedConfirmed correct.*hasty.*Tests failed/);
      await region(page, "Who solved it").getByRole("link", { name: "keen", exact: true }).click();
      await expect(region(page, "Outcomes")).toContainText("Confirmed correct");
      await check();
      await page.goto(`${url}/leaderboard/methods`);
      await check();

      await page.goto(`${url}/confirm?show=decided`);
      await page.getByRole("button", { name: "Undo" }).click();
      await expect(page.getByText("Nothing is decided yet")).toBeVisible();
    });
  }
});

/** Labels that overlap, leave the picture, or are shrunk too small to read. */
const unreadableLabels = (picture: Locator) =>
  picture.evaluate((svg: SVGSVGElement) => {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].map((text) => ({ text, box: text.getBoundingClientRect() }));
    const upright = labels.filter(({ text }) => !text.hasAttribute("transform"));
    const overlap = (a: DOMRect, b: DOMRect) =>
      a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 3 && b.top < a.bottom - 3;
    return [
      ...labels.filter(
        ({ box }) => box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1,
      ),
      ...upright.filter(({ box }) => box.height < 12),
      ...upright.filter((a) => upright.some((b) => a !== b && overlap(a.box, b.box))),
    ].map(({ text }) => text.textContent);
  });

test("reported results are imported, and every picture can be read with 3 systems and with 200", async ({
  page,
  serve,
}) => {
  const { url } = await serve();
  const boards = { few: resultsTable(3, 12, (system) => 1 + system), many: resultsTable(200, 150) };
  const pictures = {
    Intervals: "Resolve rates",
    Cost: "Cost",
    Dates: "Resolve rate by when",
    "Heat map": "Resolve rate by comp",
    Matrix: "Systems",
  };
  await page.goto(`${url}/leaderboard`);

  for (const [board, table] of Object.entries(boards)) {
    await page.getByRole("button", { name: "Import results" }).click();
    await page.getByLabel("Board", { exact: true }).fill(board);
    await page.getByLabel("Files").setInputFiles(temporaryFile("table.csv", table));
    await page.getByRole("button", { name: "Import", exact: true }).click();
    await page.getByRole("link", { name: "Open the board" }).click();
    await expect(page).toHaveURL(new RegExp(`release=${board}`));
    await expect(notice(page, "Not graded here")).toBeVisible();

    for (const [tab, title] of Object.entries(pictures)) {
      await page.locator("[aria-label=Picture] button", { hasText: tab }).click();
      for (const width of Object.values(WIDTHS)) {
        await page.setViewportSize({ width, height: 860 });
        await expect
          .poll(() => unreadableLabels(page.locator(`svg[aria-label^="${title}"]`)), `${tab} of ${board} at ${width}`)
          .toEqual([]);
        await expectToFit(page);
      }
    }
    if (board === "few") await expectAccessibleInLightAndDark(page);
    await page.locator("[aria-label='Show as'] button", { hasText: "Table" }).click();
    await expect(region(page, "Pictures").locator("tbody tr")).toHaveCount(board === "few" ? 12 : 25);
  }
});
