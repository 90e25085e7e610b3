import { expect, type Page } from "@playwright/test";
import { nodeBugRepository, PASSING_TESTS, patchOf, toolsSource, toolsTest } from "../support/repositories";
import { allowUnisolated, expectAccessibleInLightAndDark, goTo, notice, region, test } from "./fixtures";

const MARKUP = '<img src="x" onerror="document.title=1">';

async function tryPatch(page: Page, url: string, patch: string): Promise<void> {
  await page.goto(`${url}/submit`);
  await page.getByLabel("Patch", { exact: true }).fill(patch);
  await page.getByRole("button", { name: "Grade the patch" }).click();
}

test("a curator adds a bug, and each way that a patch can go wrong looks different", async ({ page, serve }) => {
  const bug = nodeBugRepository("harness");
  const hangs = patchOf(bug.path, `${bug.fix}^`, { "src/tools.js": `${toolsSource("{}")}while (true);\n` });
  let server = await serve({ env: { BUGSMITH_TEST_TIMEOUT: "10" } });

  await test.step("with no data, each page says what to do next", async () => {
    await page.goto(server.url);
    await expect(page.getByRole("button", { name: "Verify the starter set" })).toBeVisible();
    for (const [section, text] of [
      ["Review", "Nothing to review yet"],
      ["Releases", "No instance is approved"],
      ["Submit", "There is no release to grade against"],
      ["Leaderboard", "Nothing has been released yet"],
    ] as const) {
      await goTo(page, section);
      await expect(page.getByRole("main")).toContainText(text);
    }
    await page.goto(`${server.url}/review/nothing`);
    await expect(page.getByText('There is no instance "nothing".')).toBeVisible();
  });

  await test.step("the form names a mistake and keeps what was typed", async () => {
    await page.getByRole("link", { name: "Add a bug" }).click();
    await page.getByLabel("Repository").fill(bug.path);
    await page.getByLabel("Fix commit").fill(bug.fix);
    await page.getByLabel("Issue", { exact: true }).fill("It crashes.");
    await page.getByRole("button", { name: "Reproduce it" }).click();
    await expect(notice(page, "it has no title")).toBeVisible();
    await expect(page.getByLabel("Repository")).toHaveValue(bug.path);
    await expectAccessibleInLightAndDark(page);
  });

  await test.step("a test that passes without the fix can't be approved", async () => {
    await page
      .getByLabel("Issue", { exact: true })
      .fill(`${bug.issue}\n${MARKUP}\n\n![shot](http://127.0.0.2/shot.png)`);
    await page
      .getByLabel("Load a file as the test")
      .setInputFiles({ name: "old.test.js", mimeType: "text/plain", buffer: Buffer.from(toolsTest(PASSING_TESTS)) });
    await page.getByRole("button", { name: "Reproduce it" }).click();
    await expect(notice(page, "Could not run")).toContainText("no container engine");
    await allowUnisolated(page);
    await expect(notice(page, "Not reproduced")).toContainText("Every test passes without the fix");
    await page.getByRole("link", { name: "See the evidence" }).click();
    await expect(page.getByRole("button", { name: "Approve" })).toBeDisabled();
    await expect(page.getByText("Only a verified version can be approved.")).toBeVisible();
  });

  await test.step("with the fix's own test it verifies, and the issue's markup stays text", async () => {
    await page.goBack();
    await page.getByRole("link", { name: "Change the inputs" }).click();
    await page.getByLabel("Test", { exact: true }).clear();
    await page.getByLabel("Expected failure").fill(bug.failure);
    await page.getByRole("button", { name: "Reproduce it" }).click();
    await page.getByRole("link", { name: "Review it" }).click();
    await expect(region(page, "Before the fix").locator("mark").first()).toContainText(bug.failure);
    await page.getByRole("tab", { name: "Issue" }).click();
    await expect(page.getByRole("tabpanel")).toContainText(MARKUP);
    await expect(page.getByRole("tabpanel").locator("img")).toHaveCount(0);
  });

  await test.step("a right patch resolves, and one that doesn't apply says where", async () => {
    await tryPatch(page, server.url, bug.rightPatch);
    await expect(notice(page, "Resolved")).toBeVisible();
    await tryPatch(page, server.url, bug.rightPatch.replaceAll("src/tools.js", "src/elsewhere.js"));
    await expect(notice(page, "Did not apply")).toContainText("src/elsewhere.js");
  });

  await test.step("a hanging patch shows its log live, can be cancelled, and times out when left", async () => {
    await tryPatch(page, server.url, hangs);
    await expect(page.getByRole("region", { name: /^Log of job/ })).toContainText("$ node --test");
    await page.getByRole("button", { name: "Cancel" }).click();
    await expect(notice(page, "Cancelled before it finished")).toBeVisible();
    await page.getByRole("button", { name: "Retry" }).click();
    await expect(notice(page, "Timed out")).toContainText("limit of 10 s");
  });

  await test.step("with the engine down a patch could not run, and is graded on a retry", async () => {
    await server.stop();
    server = await serve({ data: server.data, env: { BUGSMITH_SANDBOX: "podman" } });
    await tryPatch(page, server.url, bug.rightPatch);
    await expect(notice(page, "Could not run")).toContainText("podman");
    await expect(page.getByRole("link", { name: "Podman is down" })).toBeVisible();

    const { pathname } = new URL(page.url());
    await server.stop();
    await expect(page.getByRole("link", { name: "Server not answering" })).toBeVisible();
    server = await serve({ data: server.data });
    await page.goto(server.url + pathname);
    await page.getByRole("button", { name: "Retry" }).click();
    await expect(notice(page, "Resolved")).toBeVisible();
  });

  await test.step("the jobs and the system's checks can be read, and the opt-in withdrawn", async () => {
    await page.getByRole("link", { name: "Jobs" }).click();
    await expect(page.getByRole("row").filter({ hasText: "Cancelled" })).toHaveCount(1);
    await expectAccessibleInLightAndDark(page);
    await page.getByRole("link", { name: "Local sandbox" }).click();
    await expect(region(page, "Checks")).toContainText("git version");
    await page.getByRole("button", { name: "Withdraw" }).click();
    await expect(page.getByRole("button", { name: "Allow running unisolated" })).toBeVisible();
    await expectAccessibleInLightAndDark(page);
  });
});
