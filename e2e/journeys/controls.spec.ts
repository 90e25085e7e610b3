import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { bugsmith, temporaryFolder } from "../support/cli";
import { nodeBugRepository, toolsTest } from "../support/repositories";
import { expectAccessibleInLightAndDark, notice, region, test } from "./fixtures";

const ID = "local__harness-7";

test("a curator reads the suite, and a control that fails in it stops the release @quick", async ({ page, serve }) => {
  const options = { data: temporaryFolder(), env: { BUGSMITH_SANDBOX: "local" } };
  const outage = join(temporaryFolder(), "outage");
  const needsService = `test("reaches its service", () => assert.ok(!existsSync(${JSON.stringify(outage)})));`;
  const buggy = {
    "test/service.test.js": `import { existsSync } from "node:fs";\n${toolsTest(needsService)}`,
    "test/unloadable.test.js": 'import "a-package-that-is-not-installed";\n',
  };
  const bug = nodeBugRepository("harness", { buggy });
  const source = ["--repo", bug.path, "--fix", bug.fix, "--issue", bug.issueFile];
  const [{ url }] = await Promise.all([serve(options), bugsmith(["reproduce", ...source, "--whole-patch"], options)]);
  await bugsmith(["review", ID, "approve"], options);

  await page.goto(`${url}/review/${ID}?tab=results`);
  const suite = region(page, "The rest of the suite");
  await expect(suite).toContainText("1 test kept");
  await suite.getByRole("button", { name: "Log", exact: true }).click();
  await expect(suite).toContainText("a-package-that-is-not-installed");
  await expectAccessibleInLightAndDark(page);

  async function publish(): Promise<void> {
    await page.getByLabel("Release name").fill("v1");
    await page.getByRole("button", { name: "Publish…" }).click();
    await page.getByRole("alertdialog").getByRole("button", { name: "Publish" }).click();
  }
  writeFileSync(outage, "");
  await page.goto(`${url}/releases`);
  await publish();
  await expect(notice(page, "Running the controls of v1")).toBeVisible();
  await expect(notice(page, "v1 was not published")).toContainText(ID);
  await expectAccessibleInLightAndDark(page);
  await page.getByRole("link", { name: "Open the log" }).click();
  await expect(page).toHaveURL(/predictions/);
  await expect(page.getByRole("main")).toContainText("reaches its service");

  rmSync(outage);
  await page.goBack();
  await publish();
  await expect(region(page, "Controls").getByRole("link", { name: "Gold patches" })).toContainText("1 of 1");
});
