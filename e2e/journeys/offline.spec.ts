import { expect } from "@playwright/test";
import { offline } from "../support/registry";
import { MINUTES, region, test } from "./fixtures";

test("offline, each starter bug says why it could not run, and a retry verifies it later", async ({ page, serve }) => {
  const cutOff = await serve({ starter: true, env: await offline() });
  const bugs = region(page, "Candidates").getByRole("listitem");

  await page.goto(cutOff.url);
  await expect(bugs.getByRole("button", { name: "Retry" })).toHaveCount(8, { timeout: 3 * MINUTES });
  await expect(bugs).toHaveText(Array(8).fill(/npm registry could not be reached.*Could not run/));
  await expect(region(page, "What to do next")).toContainText("8 starter bugs could not run");

  await cutOff.stop();
  await page.goto((await serve({ starter: true, data: cutOff.data })).url);
  await bugs.first().getByRole("button", { name: "Retry" }).click();
  await expect(page.getByText(/^Job \d+ tries it again/)).toBeVisible();
  await expect(bugs.first()).toContainText("Verified", { timeout: 5 * MINUTES });
  await expect(bugs.getByRole("button", { name: "Retry" })).toHaveCount(7);
});
