import { expect, type Page } from "@playwright/test";
import { addUser, signInPage } from "../support/accounts";
import { bugsmith, temporaryFolder } from "../support/cli";
import { nodeBugRepository } from "../support/repositories";
import { expectAccessibleInLightAndDark, notice, region, test } from "./fixtures";

const FIRST = "first@example.test";
const SECOND = "second@example.test";
const ADJUDICATOR = "adjudicator@example.test";
const ID = "local__team-7";
const DOUBT = "It never says what should happen";

const decision = (page: Page) => page.getByRole("complementary", { name: "Decision" });
const approve = (page: Page) => decision(page).getByRole("button", { name: "Approve" });

async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

test("two curators disagree, an adjudicator rules, and an edit starts it again", async ({
  page: first,
  serve,
  anotherPage,
}) => {
  const bug = nodeBugRepository("team");
  const options = { data: temporaryFolder(), env: { BUGSMITH_SANDBOX: "local" } };
  const run = async (...args: string[]) => expect(await bugsmith(args, options)).toMatchObject({ status: 0 });
  await run("reproduce", "--repo", bug.path, "--fix", bug.fix, "--issue", bug.issueFile, "--whole-patch");
  const [second, adjudicator] = [await anotherPage(), await anotherPage()];
  await addUser(options, ADJUDICATOR, "admin");
  await Promise.all([addUser(options, FIRST, "curator"), addUser(options, SECOND, "curator")]);
  const server = await serve(options);
  await signInPage(first, server, FIRST);
  await signInPage(second, server, SECOND);
  await signInPage(adjudicator, server, ADJUDICATOR);

  async function open(page: Page): Promise<void> {
    await page.goto(`${server.url}/review/${ID}`);
    await expect(approve(page)).toBeVisible();
  }
  async function openAndLease(page: Page): Promise<void> {
    await page.goto("about:blank");
    await Promise.all([page.waitForResponse(/reviews\/lease/), open(page)]);
  }
  async function setWorkflow(reviews: number, minutes: number): Promise<void> {
    await adjudicator.goto(`${server.url}/review?show=disputed`);
    await adjudicator.getByRole("button", { name: "Workflow" }).click();
    await adjudicator.getByLabel("Reviews of each instance").fill(String(reviews));
    await adjudicator.getByLabel("Lease, in minutes").fill(String(minutes));
    await adjudicator.getByRole("button", { name: "Save" }).click();
    await expect(adjudicator.getByText("Saved", { exact: true })).toBeVisible();
  }

  await test.step("a draft outlasts a reload, and the lease keeps the only place", async () => {
    await openAndLease(first);
    await press(first, "f", "2", "Escape", "n");
    await first.keyboard.insertText(DOUBT);
    await expect(decision(first)).toContainText("Draft saved");
    await openAndLease(first);
    await expect(first.getByLabel("Note", { exact: true })).toHaveValue(DOUBT);
    await expect(decision(first).getByRole("radio", { checked: true })).toHaveText("2");

    await open(second);
    await expect(notice(second, `Kept for ${FIRST}`)).toBeVisible();
    await expect(approve(second)).toBeDisabled();
    await expect(decision(second)).not.toContainText(DOUBT);
    await expectAccessibleInLightAndDark(second);
  });

  await test.step("leaving the site gives the place back at once", async () => {
    await second.goto("about:blank");
    await first.goto("about:blank");
    const turn = async () =>
      (await (await second.request.get(`${server.url}/api/v1/instances/${ID}`)).json()).progress.turn;
    await expect.poll(turn).not.toBe("taken");
    await openAndLease(first);
    await open(second);
    await expect(approve(second)).toBeDisabled();
  });

  await test.step("the lease of someone who is idle expires, and the place is another's", async () => {
    await setWorkflow(1, 0.1);
    await openAndLease(first);
    await expect(approve(second)).toBeEnabled();
    await setWorkflow(2, 15);
    await expectAccessibleInLightAndDark(adjudicator);
  });

  await test.step("each reviews blind, and they disagree", async () => {
    await open(second);
    await press(second, "2");
    await second.locator(".line", { hasText: '|| "{}"' }).hover();
    await second
      .locator(".line:hover")
      .getByRole("button", { name: /^Comment on/ })
      .click();
    await second.keyboard.type("This is the <b>whole</b> fix");
    await press(second, "ControlOrMeta+Enter");
    await expect(second.locator("[data-note]").getByRole("article")).toContainText(SECOND);
    await press(second, "a");
    await expect(second.getByText(`Approved ${ID}`)).toBeVisible();

    await open(first);
    await expect(decision(first)).toContainText("Blind review · 1 of 2 in");
    await expect(region(first, "Reviews")).toHaveCount(0);
    await press(first, "9");
    await expect(notice(first, "1 comment by others is hidden")).toBeVisible();
    await press(first, "r", "Enter");
    await expect(first.getByText(`Rejected ${ID}`)).toBeVisible();
    await open(first);
    await expect(notice(first, "Another curator or an admin will rule on it")).toBeVisible();
  });

  await test.step("the adjudicator reads both reviews and the comment, and rules", async () => {
    await open(adjudicator);
    await expect(region(adjudicator, "Reviews").getByRole("listitem")).toHaveText([
      new RegExp(`Rejected.*${FIRST}.*${DOUBT}`),
      new RegExp(`Approved.*${SECOND}`),
    ]);
    await press(adjudicator, "9");
    await expectAccessibleInLightAndDark(adjudicator);
    await adjudicator.getByRole("button", { name: /^src\/tools\.js, line/ }).click();
    await expect(adjudicator.locator("[data-note]")).toContainText("This is the <b>whole</b> fix");
    await press(adjudicator, "a");
    await adjudicator.keyboard.insertText("The error says enough");
    await press(adjudicator, "Enter");
    await expect(region(adjudicator, "Approved")).toContainText("A tool call with no arguments");
  });

  await test.step("an edit is verified again, and no approval carries over", async () => {
    await open(first);
    await expect(notice(first, "A ruling has settled this")).toBeVisible();
    await press(first, "e");
    await expect(first.getByRole("textbox", { name: "Statement", exact: true })).toBeFocused();
    await press(first, "ControlOrMeta+End");
    await first.keyboard.insertText(" So should one that is given only spaces.");
    await press(first, "ControlOrMeta+Enter");
    await expect(region(first, "Changes to the statement")).toContainText("given only spaces");
    await expect(decision(first)).toContainText("Blind review · 0 of 2 in");
    // The other two have left the instance open, which keeps no place for them.
    for (const page of [second, adjudicator, first]) await expect(approve(page)).toBeEnabled();
    expect(await bugsmith(["release", "v1"], options)).toMatchObject({
      stderr: expect.stringMatching(/approved/i),
      stdout: "",
    });
  });
});
