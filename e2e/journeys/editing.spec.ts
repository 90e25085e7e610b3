import { expect, type Page } from "@playwright/test";
import { bugsmith, temporaryFolder } from "../support/cli";
import { BUG_TEST, nodeBugRepository } from "../support/repositories";
import { expectAccessibleInLightAndDark, notice, region, test } from "./fixtures";

const editor = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true });

async function append(page: Page, name: string, text: string): Promise<void> {
  await page.keyboard.press("e");
  await expect(editor(page, name)).toBeFocused();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText(text);
}

test("two curators edit the same line at once, and neither loses a word @quick", async ({ page, context, serve }) => {
  const bug = nodeBugRepository("edited");
  const options = { data: temporaryFolder(), env: { BUGSMITH_SANDBOX: "local" } };
  await bugsmith(["reproduce", "--repo", bug.path, "--fix", bug.fix, "--issue", bug.issueFile], options);
  const url = `${(await serve(options)).url}/review/local__edited-7`;
  const other = await context.newPage();
  for (const each of [other, page]) {
    await each.goto(url);
    await expect(each.getByRole("button", { name: "Edit", exact: true })).toBeVisible();
  }

  await append(page, "Statement", " Mine stays.");
  await page.keyboard.press("Tab");
  await expect(page.getByLabel("Note on the edit")).toBeFocused();
  await page.keyboard.insertText("Covers <b>more</b>");
  await expect(page.getByRole("button", { name: "Approve" })).toBeDisabled();
  await page.keyboard.press("Escape");
  await page.keyboard.press("3");
  await expect(page.getByText("The fix's own tests")).toBeVisible();
  await append(page, "Text of test/tools.test.js", BUG_TEST.replace("runs", "also runs"));
  await page.reload();
  await expect(editor(page, "Text of test/tools.test.js")).toContainText("also runs");
  await expectAccessibleInLightAndDark(page);

  await append(other, "Statement", " Theirs stays.");
  await other.keyboard.press("ControlOrMeta+Enter");
  await expect(region(other, "Changes to the statement")).toContainText("Theirs stays.");

  await page.getByRole("button", { name: "Save and verify" }).click();
  await expect(notice(page, "changed the same lines of the statement")).toBeVisible();
  await expect(editor(page, "Statement")).toContainText(/Theirs stays\..*Mine stays\./);
  await expectAccessibleInLightAndDark(page);
  await page.getByRole("button", { name: "Save and verify" }).click();
  await expect(notice(page, "Resolve the conflict in the statement first")).toBeVisible();
  await page.getByRole("button", { name: "Mark as resolved" }).click();
  await expect(editor(page, "Statement")).toBeFocused();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText(" Theirs stays.");
  await page.keyboard.press("ControlOrMeta+Enter");

  const newest = page
    .getByRole("list", { name: "Versions" })
    .getByRole("listitem", { name: /^Version / })
    .first();
  await expect(newest).toContainText("Covers <b>more</b>");
  await expect(region(page, "Changes to the statement")).toContainText("Mine stays. Theirs stays.");
  await expect(page.getByRole("list", { name: "Changes to the test lists" })).toContainText(
    /Joins FAIL_TO_PASS.*also runs/,
  );
  await expectAccessibleInLightAndDark(page);
});
