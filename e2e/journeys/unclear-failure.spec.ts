import { expect } from "@playwright/test";
import { bugsmith, temporaryFolder } from "../support/cli";
import { nodeBugRepository, temporaryFile } from "../support/repositories";
import { notice, test } from "./fixtures";

test("approving an unclear failure takes one more key @quick", async ({ page, serve }) => {
  const options = { data: temporaryFolder(), env: { BUGSMITH_SANDBOX: "local" } };
  const { path, fix } = nodeBugRepository("harness");
  const issue = temporaryFile("issue.md", "# The button is the wrong colour\n\nIt should be blue.\n");
  const [{ url }] = await Promise.all([
    serve(options),
    bugsmith(["reproduce", "--repo", path, "--fix", fix, "--issue", issue, "--whole-patch"], options),
  ]);
  const instance = async () => (await page.request.get(`${url}/api/v1/instances/local__harness-7`)).json();
  const question = notice(page, "Is this the reported failure?");

  await page.goto(`${url}/review/local__harness-7`);
  await expect(page.getByRole("button", { name: "Approve" })).toBeEnabled();
  await page.keyboard.press("a");
  await expect(question).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(question).toBeHidden();
  expect(await instance()).toMatchObject({ state: "verified", reviews: [] });

  await page.keyboard.press("a");
  await expect(question).toBeVisible();
  await page.keyboard.press("y");
  await expect.poll(instance).toMatchObject({ state: "approved", reviews: [{ rubric: { reported_failure: "yes" } }] });
});
