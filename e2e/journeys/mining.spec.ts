import { expect } from "@playwright/test";
import { temporaryFolder } from "../support/cli";
import { minedRepository } from "../support/histories";
import { expectAccessibleInLightAndDark, goTo, MINUTES, notice, region, test } from "./fixtures";

test("from a pasted repository to verified bugs in Review, through a killed server", async ({ page, serve }) => {
  const { path } = minedRepository("pasted");
  const options = { data: temporaryFolder(), env: { BUGSMITH_SANDBOX: "local" } };
  let server = await serve(options);
  const figure = (name: string) => page.getByRole("list", { name: "Funnel" }).getByRole("link", { name });
  const ask = async (route: string) => (await page.request.get(`${server.url}/api/v1/${route}`)).json();
  async function mine(repository: string) {
    await page.goto(`${server.url}/discover`);
    await page.getByLabel("Repository to mine").fill(repository);
    await page.getByLabel("Verify each fix").check();
    await page.getByRole("button", { name: "Mine", exact: true }).click();
  }

  await mine("not a repository");
  await expect(notice(page, "is not a git URL")).toBeVisible();
  await mine(path);
  await expect(figure("Fixes: 3")).toBeVisible({ timeout: MINUTES });
  await expect(notice(page, "Verifying")).toBeVisible();
  await page.goto("about:blank");
  await server.stop("SIGKILL");
  server = await serve(options);

  await page.goto(`${server.url}/discover`);
  await page.getByRole("list", { name: "Mined repositories" }).getByRole("link", { name: "local/pasted" }).click();
  await expect(figure("Verified: 2")).toBeVisible({ timeout: 4 * MINUTES });
  await expect(notice(page, "Verifying")).toBeHidden({ timeout: 2 * MINUTES });
  await expectAccessibleInLightAndDark(page);

  await test.step("each count leads to its commits, and a group of misses is retried", async () => {
    await region(page, "Passed over").getByRole("link", { name: "Was reverted later" }).click();
    await expect(region(page, "Was reverted later").getByRole("listitem")).toHaveText([/fix: a louder banner/]);
    await region(page, "Misses").getByRole("link", { name: "Passes without the fix (1)" }).click();
    await expect(region(page, "Passes without the fix")).toContainText("fix: <b>allow</b> more steps");
    await page.getByRole("button", { name: "Retry all: Passes without the fix" }).click();
    await expect(notice(page, "Verifying 1 fix")).toContainText(/About \d+ (s|min) left/);
    await expect(region(page, "Misses")).toBeVisible({ timeout: 2 * MINUTES });
    await page.getByRole("button", { name: "Follow", exact: true }).click();
    await expect(region(page, "Following")).toContainText("It is next read on");
  });

  await test.step("a second run adds nothing", async () => {
    const chains = async () => (await ask("jobs?kind=assemble")).length;
    const before = await chains();
    await mine(path);
    await expect.poll(async () => (await ask("jobs?kind=mine&state=done")).length, { timeout: MINUTES }).toBe(2);
    expect([await chains(), (await ask("candidates")).length, (await ask("mines")).length]).toEqual([before, 3, 1]);
  });

  await goTo(page, "Review");
  await expect(page.getByText("It needs a statement")).toBeVisible();
  await expect(page.getByRole("button", { name: "Approve" })).toBeDisabled();
  await expectAccessibleInLightAndDark(page);
});
