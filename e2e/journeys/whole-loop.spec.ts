import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, type Locator, type Page } from "@playwright/test";
import { allowUnisolated, expectAccessibleInLightAndDark, goTo, MINUTES, notice, region, test } from "./fixtures";

const PRUNE = "vercel__ai-10604-npm";

interface Row {
  instance_id: string;
  repo: string;
  split: string;
  patch: string;
}

async function download(page: Page, link: Locator): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return readFileSync(await file.path(), "utf8");
}

const rowsOf = (jsonl: string): Row[] =>
  jsonl
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

async function upload(page: Page, name: string, lines: readonly unknown[]): Promise<void> {
  const text = lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n");
  await page.getByLabel("System's name").fill(name);
  await page
    .getByLabel("Predictions file")
    .setInputFiles({ name: "preds.jsonl", mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.getByRole("button", { name: "Grade the predictions" }).click();
}

/** A patch to the same lines as the real fix, which only puts a comment beside them. */
const withoutTheFix = (gold: string): string =>
  gold.replace(/^-(?!--)(.*)\n\+.*\n/m, (_change, buggy: string) => `-${buggy}\n+${buggy} // checked\n`);

test("from an empty data folder with no engine to a leaderboard @quick", async ({ page, serve }) => {
  const { url } = await serve({ starter: true });
  const stage = (name: string): Locator =>
    page.getByRole("list", { name: "From candidate to released" }).getByRole("listitem").filter({ hasText: name });
  const decision = page.getByRole("complementary", { name: "Decision" });
  const queue = (group: string): Locator => region(page, group).getByRole("listitem");
  let rows: Row[] = [];

  await test.step("the starter set is verified while the page shows progress", async () => {
    await page.goto(url);
    await expect(region(page, "Running now").getByRole("progressbar").first()).toBeVisible();
    await expect(region(page, "Local sandbox")).toContainText("Dockerfiles are not built");
    await expect(region(page, "Candidates").getByText("Verified", { exact: true })).toHaveCount(8, {
      timeout: 10 * MINUTES,
    });
    await expect(stage("Approved")).toContainText("Approved0");
    await expectAccessibleInLightAndDark(page);
  });

  await test.step("every piece of evidence is a key away", async () => {
    await page.getByRole("link", { name: "Start reviewing" }).click();
    await queue("To review").filter({ hasText: "pruneMessages" }).getByRole("link").click();
    await expect(page.getByRole("heading", { level: 1 })).toContainText("pruneMessages");
    const evidence = page.getByRole("tabpanel");
    await expect(evidence).toContainText("so they run the files dist/**/*.mjs");
    for (const [key, text] of [
      ["2", "dist/index.mjs"],
      ["3", "bugsmith-tests/ai-prune-messages.test.mjs"],
      ["5", "FAIL_TO_PASS · 6"],
      ["6", "Not built"],
      ["7", "npm install --ignore-scripts"],
      ["4", "After the fix"],
    ] as const) {
      await page.keyboard.press(key);
      await expect(evidence).toContainText(text);
    }
    await expect(region(page, "Before the fix").locator("mark").first()).toContainText(
      "left after pruning: paris, rome, lima",
    );
    await expect(region(page, "After the fix")).toContainText("fail 0");
    await expect(region(page, "After the fix").locator("mark")).toHaveCount(0);
    await expectAccessibleInLightAndDark(page);
  });

  await test.step("a rejection needs a reason, and typing it sets off no shortcut", async () => {
    await page.keyboard.press("r");
    await expect(decision.getByRole("button", { name: "Reject" })).toBeDisabled();
    await page.keyboard.type("a joke, 1 2 3");
    await page.keyboard.press("Enter");
    await expect(queue("Rejected")).toHaveText([/pruneMessages/]);
    await expect(queue("To review")).toHaveCount(7);
  });

  await test.step("approving by key moves on to the next, and a rejection can be reversed by mouse", async () => {
    for (let left = 7; left > 0; left--) {
      await expect(queue("To review").locator("[aria-current]")).toBeVisible();
      await expect(decision.getByRole("button", { name: "Approve" })).toBeEnabled();
      await page.keyboard.press("a");
      await expect(queue("To review")).toHaveCount(left - 1);
    }
    await expect(page.getByText("Nothing is waiting for review")).toBeVisible();
    await queue("Rejected").getByRole("link").click();
    await expect(decision).toContainText("a joke, 1 2 3");
    await expect(decision.getByRole("button", { name: "Reject" })).toBeDisabled();
    await decision.getByRole("button", { name: "Approve" }).click();
    await expect(queue("Approved")).toHaveCount(8);

    await queue("Approved").first().getByRole("link").click();
    await expect(queue("Approved").first().locator("[aria-current]")).toBeVisible();
    await page.keyboard.press("j");
    await expect(queue("Approved").nth(1).locator("[aria-current]")).toBeVisible();
    await page.goBack();
    await expect(queue("Approved").first().locator("[aria-current]")).toBeVisible();
    await page.reload();
    await expect(queue("Approved").first().locator("[aria-current]")).toBeVisible();
  });

  await test.step("the release's gold patches resolve 8 of 8, and its empty ones 0 of 8", async () => {
    await goTo(page, "Releases");
    await page.getByLabel("Release name").fill("v1");
    await page.getByRole("button", { name: "Publish" }).click();
    await page.getByRole("alertdialog").getByRole("button", { name: "Publish" }).click();
    const control = (name: string): Locator => region(page, "Controls").getByRole("link", { name });
    await expect(control("Gold patches")).toContainText("8 of 8", { timeout: 5 * MINUTES });
    await expect(control("Empty patches")).toContainText("0 of 8", { timeout: 5 * MINUTES });
    await expectAccessibleInLightAndDark(page);
  });

  await test.step("the download has the checksum on the page, and its splits share no repository", async () => {
    const whole = await download(page, page.getByRole("link", { name: "Download the whole release" }));
    await expect(region(page, "Download")).toContainText(createHash("sha256").update(whole).digest("hex"));
    rows = rowsOf(whole);
    await region(page, "Download").getByRole("radio", { name: "Train" }).click();
    const train = rowsOf(await download(page, page.getByRole("link", { name: "Download the train split" })));
    await region(page, "Download").getByRole("radio", { name: "Test" }).click();
    const held = rowsOf(await download(page, page.getByRole("link", { name: "Download the test split" })));
    expect([rows.length, train.length, held.length]).toEqual([8, 5, 3]);
    expect(held.filter(({ repo }) => train.some((row) => row.repo === repo))).toEqual([]);
  });

  await test.step("a malformed file names its line, and nothing is stored", async () => {
    await page.getByRole("link", { name: "Submit predictions" }).click();
    const template = rowsOf(await download(page, page.getByRole("link", { name: "Template" })));
    expect(template.map((row) => row.instance_id)).toEqual(rows.map((row) => row.instance_id));
    await upload(page, "broken", [template[0], '{"instance_id": "x" "model_patch": ""}']);
    await expect(notice(page, "preds.jsonl, line 2: not valid JSON (a comma is expected)")).toBeVisible();
    expect(await (await page.request.get(`${url}/api/v1/submission-summaries`)).json()).toEqual([]);
    await expectAccessibleInLightAndDark(page);
  });

  const gold = (): string => rows.find((row) => row.instance_id === PRUNE)?.patch ?? "";

  await test.step("an uploaded patch waits for the opt-in, and is then graded", async () => {
    await upload(page, "right", [{ instance_id: PRUNE, model_patch: gold() }]);
    await expect(notice(page, "Could not run: there was no container engine")).toBeVisible();
    await allowUnisolated(page);
    await expect(region(page, "Resolved 1 of 8")).toBeVisible();

    await goTo(page, "Submit");
    await upload(page, "<b>wrong</b>", [{ instance_id: PRUNE, model_patch: withoutTheFix(gold()) }]);
    await expect(region(page, "Resolved 0 of 8").getByRole("listitem").filter({ hasText: PRUNE })).toContainText(
      "Tests failed",
    );
  });

  await test.step("the leaderboard has rates, intervals and controls, and a cell leads to its log", async () => {
    await page.getByRole("link", { name: "See the leaderboard" }).click();
    await expect(region(page, "Resolve rates").locator("tbody tr")).toHaveText([
      /^1–2right.*7 missing12\.5%1 of 8.*2\.2% to 47\.1%1 pending/,
      /^1–2<b>wrong<\/b>.*0\.0%0 of 8.*0\.0% to 32\.4%/,
      /^gold \(control\)100\.0%8 of 8.*67\.6% to 100\.0%/,
      /^empty \(control\)0\.0%0 of 8/,
    ]);
    await expect(page.getByRole("figure").getByRole("link", { name: /% to .*%\)/ })).toHaveCount(4);
    await page.getByRole("radio", { name: "Matrix" }).click();
    await page.getByRole("radio", { name: "Table" }).click();
    await expect(region(page, "Reported in the paper")).toContainText(
      /own 200 instances.*Not verified here.*mini-SWE-agent19\.5%9\.0%/,
    );
    await expectAccessibleInLightAndDark(page);

    await page.setViewportSize({ width: 390, height: 800 });
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await page.getByRole("link", { name: `Tests failed: <b>wrong</b> on ${PRUNE}` }).click();
    await expect(region(page, "Test log")).toContainText("left after pruning: paris, rome, lima");
    await expect(page.getByText("// checked")).toBeVisible();
    await expectAccessibleInLightAndDark(page);
  });
});
