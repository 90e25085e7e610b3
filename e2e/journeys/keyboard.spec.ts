import { expect } from "@playwright/test";
import { openContext } from "../../server/main/wiring";
import { loadConfig } from "../../server/platform/config";
import { bugsmith, PACKAGE_ROOT, temporaryFolder } from "../support/cli";
import { withCopies } from "../support/copies";
import { nodeBugRepository, temporaryFile } from "../support/repositories";
import { expectAccessibleInLightAndDark, region, test } from "./fixtures";

const FIX = 'JSON.parse(call.arguments || "{}")';

test("a curator finds an instance and its leak without a mouse", async ({ page, serve }) => {
  const bug = nodeBugRepository("leaky");
  const issue = temporaryFile("issue.md", `${bug.issue}\nTry \`${FIX}\`.`);
  const options = { data: temporaryFolder(), env: { BUGSMITH_SANDBOX: "local" } };
  await bugsmith(["reproduce", "--repo", bug.path, "--fix", bug.fix, "--issue", issue, "--whole-patch"], options);
  await page.goto((await serve(options)).url);
  const { keyboard } = page;
  const dialog = page.getByRole("dialog");
  const openTab = page.getByRole("tab", { selected: true });
  const leak = page.getByRole("button", { name: "Failed: Statement overlaps 1 line of the fix" });

  await test.step("the palette finds an instance", async () => {
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    await page.getByRole("button", { name: "Command palette" }).press("Enter");
    await keyboard.type("leaky-7");
    await expect(page.getByRole("option", { selected: true })).toContainText("A tool call with no arguments");
    await expectAccessibleInLightAndDark(page);
    await keyboard.press("Enter");
    await expect(leak).toBeVisible();
  });

  await test.step("the help lists the page's keys, which rest while it is open", async () => {
    await keyboard.press("?");
    await expect(dialog.getByRole("region", { name: "Evidence" })).toContainText("Gold patch");
    await expectAccessibleInLightAndDark(page);
    await keyboard.press("2");
    await keyboard.press("Escape");
    await expect(openTab).toHaveText("Issue");
  });

  await test.step("only the palette opens while someone types, and it gives the focus back", async () => {
    const search = page.getByRole("searchbox", { name: "Search the queue" });
    await keyboard.press("/");
    await keyboard.type("2i?");
    await expect(search).toHaveValue("2i?");
    await expect(openTab).toHaveText("Issue");
    await keyboard.press("ControlOrMeta+k");
    await keyboard.type("gold");
    await keyboard.press("Enter");
    await expect(openTab).toHaveText("Gold patch");
    await expect(search).toBeFocused();
    await search.clear();
    await keyboard.press("Enter");
  });

  await test.step("one key opens the most urgent check, with the overlap marked on both sides", async () => {
    await keyboard.press("i");
    await expect(region(page, "Statement").locator("mark")).toHaveText(FIX);
    await expect(dialog.getByRole("region", { name: "Gold patch" }).locator("mark")).toContainText(FIX);
    // Nothing that sticks may cover the patch's first line.
    await dialog.getByText(/^@@ /).click({ trial: true });
    await expectAccessibleInLightAndDark(page);
    await keyboard.press("Escape");
    await expect(leak).toBeFocused();
    await keyboard.press("i");
    await expect(openTab).toHaveText("Build log");
    await expectAccessibleInLightAndDark(page);
  });
});

test("in a long queue, nothing of one instance is carried to the next", async ({ page, serve }) => {
  const bug = nodeBugRepository("long");
  const options = { data: temporaryFolder(), env: { BUGSMITH_SANDBOX: "local" } };
  const reproduce = ["reproduce", "--repo", bug.path, "--fix", bug.fix, "--issue", bug.issueFile, "--whole-patch"];
  await bugsmith(reproduce, options);
  const context = openContext(loadConfig({ packageRoot: PACKAGE_ROOT, ...options }));
  const ids = withCopies(context, "local__long-7", 200);
  context.db.$client.close();
  await page.goto(`${(await serve(options)).url}/review/${ids[100]}`);
  const { keyboard } = page;
  const title = page.getByRole("heading", { level: 1 });
  const queue = page.getByRole("navigation", { name: "Review queue" });
  const note = page.getByRole("textbox", { name: "Note" });
  const answers = page.getByRole("complementary", { name: "Decision" }).getByRole("radio", { checked: true });

  await test.step("only the rows near the open one are drawn, and scrolling draws the rest", async () => {
    await expect(queue.locator("[aria-current]")).toBeInViewport();
    expect(await queue.getByRole("listitem").count()).toBeLessThan(100);
    await queue.locator("[aria-current]").hover();
    await page.mouse.wheel(0, 20_000);
    await expect(queue.getByRole("link", { name: "(copy 199)" })).toBeVisible();
  });

  await test.step("a draft stays with its instance", async () => {
    await keyboard.type("f2");
    await note.fill("Vague");
    await keyboard.press("Escape");
    await keyboard.press("j");
    await expect(title).toContainText("(copy 101)");
    await expect(queue.locator("[aria-current]")).toBeInViewport();
    await expect(note).toHaveValue("");
    await expect(answers).toHaveCount(0);
    await page.goBack();
    await expect(note).toHaveValue("Vague");
    await expect(answers).toHaveCount(1);
  });

  await test.step("quick keys each move by one", async () => {
    await keyboard.type("jjjjjjjjjjjjkk");
    await expect(page).toHaveURL(new RegExp(`/${ids[110]}$`));
    await expect(title).toContainText("(copy 110)");
  });

  await test.step("the button that approved loses the focus", async () => {
    const approve = page.getByRole("button", { name: "Approve" });
    await approve.press("Enter");
    await expect(title).toContainText("(copy 111)");
    await expect(approve).not.toBeFocused();
    await expect(region(page, "Approved").getByRole("heading")).toHaveText("Approved 1");
  });
});
