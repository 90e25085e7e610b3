import { expect } from "@playwright/test";
import { openContext } from "../../server/main/wiring";
import { loadConfig } from "../../server/platform/config";
import { smallAgentCommand } from "../support/agents";
import { bugsmith, PACKAGE_ROOT, temporaryFolder } from "../support/cli";
import { missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { ADVICE, learningModel, releaseWithCopies } from "../support/learning";
import { startModel } from "../support/model";
import { nodeBugRepository } from "../support/repositories";
import { expectAccessibleInLightAndDark, notice, region, test } from "./fixtures";

const MINUTES = 60_000;

test("a skill is distilled, edited, measured, promoted by the gate and rolled back", async ({ page, serve }) => {
  skipIfMissing({ skip: (why) => test.skip(true, why) }, missingEngine("node"));
  const { path, fix, issueFile } = nodeBugRepository("workshop");
  const options = { data: temporaryFolder(), env: WITH_ENGINE };
  await bugsmith(["reproduce", "--repo", path, "--fix", fix, "--issue", issueFile, "--whole-patch"], options);
  const context = openContext(loadConfig({ packageRoot: PACKAGE_ROOT, data: options.data, env: {} }));
  releaseWithCopies(context, "local__workshop-7", 6);
  context.db.$client.close();
  const model = await startModel(learningModel);
  const { url } = await serve({ ...options, env: { ...WITH_ENGINE, ...model.env } });
  await page.request.post(`${url}/api/v1/agents`, { data: { name: "small", command: smallAgentCommand() } });

  await page.goto(`${url}/agents`);
  await page.getByRole("link", { name: "Skills" }).click();
  await page.getByRole("button", { name: "Distil" }).click();
  await page.getByRole("link", { name: "harness-repair" }).click();
  await expect(region(page, "Behind each lesson")).toContainText("Mind empty inputlocal__workshop-7");
  await page.getByRole("button", { name: "Edit" }).click();
  const editor = page.getByLabel("SKILL.md");
  const distilled = await editor.inputValue();
  await editor.fill(`${distilled}\nAs in local/workshop.`);
  await page.getByRole("button", { name: "Save as a new version" }).click();
  await expect(region(page, "The skill")).toContainText("names the repository local/workshop");
  await editor.fill(`${distilled}\nThen run the tests.`);
  await page.getByRole("button", { name: "Save as a new version" }).click();
  await expect(page.getByLabel("Version", { exact: true })).toHaveValue("2");
  await expectAccessibleInLightAndDark(page);

  await page.getByRole("link", { name: "Try it in an experiment" }).click();
  await page.getByLabel("Agent", { exact: true }).selectOption("small");
  await page.getByLabel("Split").selectOption("test");
  await expect(region(page, "Before it starts")).toContainText(/12 runs.*try 1 on these instances.*at least 6 wins/);
  await expectAccessibleInLightAndDark(page);
  model.requests.length = 0;
  await page.getByRole("button", { name: "Start the experiment" }).click();
  await page.getByRole("button", { name: "Take it to the gate" }).click({ timeout: 10 * MINUTES });
  await expect(notice(page, "Promoted: harness-repair@2")).toContainText("It won 6 and lost 0");
  await expect(region(page, "Against the baseline")).toContainText("+100.0");
  await expectAccessibleInLightAndDark(page);

  const firsts = model.requests
    .filter(({ body }) => body.messages.length === 2)
    .map(({ body }) => body.messages[0].content);
  model.close();
  const skill = await (await page.request.get(`${url}/api/v1/skills/harness-repair@2/file`)).text();
  expect(skill).toContain(ADVICE);
  expect(firsts.toSorted()).toEqual([...Array(6).fill("{}"), ...Array(6).fill(`{}${skill}`)]);

  await page.getByRole("link", { name: "See the current agent" }).click();
  await expect(page.getByRole("link", { name: "harness-repair@2, on v1: 100.0% of 6 instances" })).toBeVisible();
  await page.getByLabel("Budget, in tokens").fill("50000");
  await page.getByLabel("Days apart").fill("7");
  await page.getByRole("button", { name: "Schedule the loop" }).click();
  await expect(notice(page, "It runs every 7 days")).toBeVisible();
  await expectAccessibleInLightAndDark(page);
  await page.getByRole("button", { name: "Roll back" }).click();
  await page.getByRole("alertdialog").getByRole("button", { name: "Roll back" }).click();
  await expect(region(page, "Current configuration")).toContainText("Rolled back");
});
