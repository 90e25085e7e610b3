import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { bugsmith, temporaryFolder } from "../support/cli";
import { HUB_TOKEN, startHub } from "../support/hub";
import { nodeBugRepository } from "../support/repositories";
import { expectAccessibleInLightAndDark, MINUTES, notice, region, test } from "./fixtures";

test("a release is downloaded as chosen on its page, and imported on another's", async ({ page, serve }) => {
  const options = { data: temporaryFolder(), env: { BUGSMITH_SANDBOX: "local" } };
  const hub = await startHub();
  const [ours, theirs] = await Promise.all([
    serve({ ...options, env: { ...options.env, HF_ENDPOINT: hub.origin } }),
    serve(),
  ]);
  await Promise.all(
    ["harness", "planner"].map(async (name) => {
      const { path, fix, issueFile } = nodeBugRepository(name);
      await bugsmith(["reproduce", "--repo", path, "--fix", fix, "--issue", issueFile, "--whole-patch"], options);
      await bugsmith(["review", `local__${name}-7`, "approve"], options);
    }),
  );
  await bugsmith(["release", "v1"], options);

  await page.goto(`${ours.url}/releases/v1`);
  const panel = region(page, "Download");
  async function download(name: string): Promise<string> {
    await expect(panel).toContainText(name);
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      panel.getByRole("link", { name: /^Download/ }).click(),
    ]);
    const path = join(temporaryFolder(), file.suggestedFilename());
    await file.saveAs(path);
    await expect(panel).toContainText(
      createHash("sha256")
        .update(await readFile(path))
        .digest("hex"),
    );
    return path;
  }

  await panel.getByRole("radio", { name: "Parquet" }).click();
  await panel.getByLabel("With a dataset card").click();
  const whole = await download("live-harness-bench-v1-parquet.tar.gz");

  await panel.getByRole("radio", { name: "JSONL" }).click();
  await panel.getByLabel("Agent-safe").click();
  await panel.getByRole("button", { name: "Filters" }).click();
  await panel.getByLabel("Repository").selectOption("local/planner");
  const safe = await download("live-harness-bench-v1-filtered-agent-safe.jsonl");
  await expect(panel).toContainText(/1 instance · \d+ kB · no answers/);
  await panel.getByRole("radio", { name: "mini-swe-agent" }).click();
  await expect(panel.locator("pre")).toContainText("repo=local/planner&agent_safe=true");
  await expectAccessibleInLightAndDark(page);

  await panel.getByLabel("Fixed since").fill("2030-01-01");
  await expect(panel).toContainText("No instance matches");
  await panel.getByRole("button", { name: "Clear the filters" }).click();
  await expect(panel).toContainText("2 instances");

  await test.step("it is pushed to the Hub, and the bench is given a name for later releases", async () => {
    const card = region(page, "Hugging Face Hub");
    await card.getByLabel("Dataset", { exact: true }).fill("acme/bench");
    await card.getByLabel("Token that may write").fill(HUB_TOKEN);
    await card.getByRole("button", { name: "Push" }).click();
    await expect(card.getByRole("link", { name: "acme/bench" })).toBeVisible();
    hub.close();
    expect(Object.keys(hub.datasets["acme/bench"].files).sort()).toEqual([
      "README.md",
      "data/test-00000-of-00001.parquet",
      "data/train-00000-of-00001.parquet",
    ]);

    await page.goto(`${ours.url}/settings`);
    expect(await page.content()).not.toContain(HUB_TOKEN);
    await region(page, "Your bench").getByLabel("Name").fill("Acme Bench");
    await region(page, "Your bench").getByRole("button", { name: "Save" }).click();
    await expect(page.getByText("Saved", { exact: true })).toBeVisible();
    await page.goto(ours.url);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Acme Bench");
    await expect(region(page, "Candidates").getByText("Approved", { exact: true })).toHaveCount(2);
  });

  await page.goto(`${theirs.url}/import`);
  await page.getByLabel("Files to import").setInputFiles(safe);
  await expect(region(page, "Rejected")).toContainText("are agent-safe or sealed");
  await page.getByLabel("Files to import").setInputFiles(whole);
  await expect(notice(page, "Imported release v1, with 2 instances")).toBeVisible({ timeout: MINUTES });
  await expectAccessibleInLightAndDark(page);
  await page.getByRole("link", { name: "Open the release" }).click();
  await expect(notice(page, "Imported from another installation")).toBeVisible();
  await region(page, "2 instances").locator("tbody a").first().click();
  await expect(page.getByRole("button", { name: "Verify here" })).toBeVisible();
});
