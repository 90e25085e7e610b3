import { expect, type Page } from "@playwright/test";
import { bearer, clientOf, PASSWORD } from "../support/accounts";
import { bugsmith } from "../support/cli";
import { startModel } from "../support/model";
import { nodeBugRepository } from "../support/repositories";
import { expectAccessibleInLightAndDark, goTo, region, test } from "./fixtures";

const ADMIN = "admin@example.test";
const GUEST = "submitter@example.test";

async function choose(page: Page, item: string): Promise<void> {
  // Just after a page has loaded, its buttons don't work yet.
  await expect(async () => {
    if (!(await page.getByRole("menu").isVisible()))
      await page.getByRole("button", { name: "Account and settings" }).click();
    await expect(page.getByRole("menu")).toBeVisible({ timeout: 2000 });
  }).toPass({ timeout: 60_000 });
  await page.getByRole("menuitem", { name: item }).click();
}

const sections = (page: Page) => page.getByRole("navigation", { name: "Main" }).getByRole("link");

test("a solo user starts a team, and the public sees only what is released", async ({
  page,
  serve,
  anotherPage,
  faults,
}) => {
  const env = { BUGSMITH_SANDBOX: "local" };
  const model = await startModel();
  const server = await serve({ env: { ...env, ...model.env } });
  const { path, fix, issueFile, rightPatch } = nodeBugRepository("harness");
  const run = (...args: string[]) => bugsmith(args, { data: server.data, env });
  const released = run("reproduce", "--repo", path, "--fix", fix, "--issue", issueFile, "--whole-patch")
    .then(() => run("review", "local__harness-7", "approve"))
    .then(() => run("release", "v1"));
  const guest = await anotherPage();

  await test.step("the first admin invites a submitter", async () => {
    await page.goto(server.url);
    await choose(page, "Team");
    await page.getByLabel("Your email").fill(ADMIN);
    await page.getByLabel("Password").fill(PASSWORD);
    await expectAccessibleInLightAndDark(page);
    await page.getByRole("button", { name: "Create the admin account" }).click();
    await expect(region(page, "Members")).toContainText(ADMIN);
    await page.getByLabel("Email").fill(GUEST);
    await page.getByLabel("Role", { exact: true }).selectOption("Submitter");
    await page.getByRole("button", { name: "Make a link" }).click();
    await guest.goto(await region(page, "Invitations").locator("code").innerText());
    await expectAccessibleInLightAndDark(page);
  });

  await test.step("who accepts, and makes and revokes a token", async () => {
    await guest.getByLabel("Password").fill(PASSWORD);
    await expectAccessibleInLightAndDark(guest);
    await guest.keyboard.press("Enter");
    await expect(sections(guest)).toHaveText(["Releases", "Submit", "Leaderboard"]);
    await choose(guest, "Your account");
    await guest.getByLabel("What it is for").fill("<b>nightly</b>");
    await guest.keyboard.press("Enter");
    const script = clientOf(server, bearer(await region(guest, "API tokens").locator("code").innerText()));
    expect((await script("/me")).body.email).toBe(GUEST);
    await expectAccessibleInLightAndDark(guest);
    await guest.getByRole("button", { name: "Revoke <b>nightly</b>" }).click();
    await guest.getByRole("alertdialog").getByRole("button", { name: "Revoke" }).click();
    await expect.poll(async () => (await script("/me")).status).toBe(401);
    await guest.goto(`${server.url}/review`);
    await expect(guest.getByRole("main")).toContainText("Your role can't open this");
    await expectAccessibleInLightAndDark(guest);
    await guest.goto(`${server.url}/nothing`);
    await expect(guest.getByRole("main")).toContainText("There is no such page");
    await expectAccessibleInLightAndDark(guest);
  });

  await test.step("the audit log says so", async () => {
    await choose(page, "Audit log");
    await page.getByLabel("Action", { exact: true }).selectOption("token.revoke");
    await expect(region(page, "Changes").locator("tbody tr")).toHaveText([new RegExp(`${GUEST}.*<b>nightly</b>`)]);
    await expectAccessibleInLightAndDark(page);
    await page.getByRole("link", { name: GUEST }).click();
    await expect(page.getByRole("heading", { name: GUEST })).toBeVisible();
    await expectAccessibleInLightAndDark(page);
  });

  await test.step("the admin reads a model's call, a job's log and the releases", async () => {
    await page.goto(`${server.url}/settings`);
    await region(page, "Models").getByRole("button", { name: "Test" }).click();
    await page.getByRole("link", { name: "See the call" }).click();
    await expect(region(page, "Instructions").first()).toBeVisible();
    model.close();
    await expectAccessibleInLightAndDark(page);
    expect((await released).status).toBe(0);
    await page.goto(`${server.url}/jobs/2`);
    await expect(page.getByRole("main")).toContainText("node --test");
    await expectAccessibleInLightAndDark(page);
    await goTo(page, "Releases");
    await expect(page.getByRole("main")).toContainText("v1 holds all that can be released");
    await expectAccessibleInLightAndDark(page);
  });

  await test.step("the public follows a rate to its evidence, and is refused nothing on the way", async () => {
    await choose(guest, "Sign out");
    await expect(sections(guest)).toHaveText(["Releases", "Leaderboard"]);
    guest.on("response", (response) => response.status() >= 400 && faults.push(`refused ${response.url()}`));
    await region(guest, "Resolve rates").getByRole("link", { name: "gold (control)" }).click();
    await guest.getByRole("link", { name: "Resolved: local__harness-7" }).click();
    await expect(guest.getByRole("main")).toContainText("src/tools.js");
    await guest.getByRole("link", { name: "local__harness-7", exact: true }).click();
    await expect(region(guest, "What a solver reads")).toBeVisible();
    await expectAccessibleInLightAndDark(guest);
    await guest.getByRole("radio", { name: "Runs" }).click();
    await expect(guest.getByRole("main")).toContainText("Unexpected end of JSON input");
    await goTo(guest, "Releases");
    await guest.getByRole("link", { name: "v1", exact: true }).click();
  });

  await test.step("signing in leads back to what was asked for", async () => {
    await guest.getByRole("link", { name: "Submit predictions" }).click();
    await guest.getByLabel("Email").fill(GUEST);
    await guest.getByLabel("Password").fill(PASSWORD);
    await expectAccessibleInLightAndDark(guest);
    await guest.keyboard.press("Enter");
    await expect(guest).toHaveURL(`${server.url}/submit?release=v1`);
    await expect(guest.getByLabel("Instance", { exact: true })).toHaveValue("local__harness-7");
  });

  await test.step("the submitter's predictions are graded", async () => {
    const prediction = JSON.stringify({ instance_id: "local__harness-7", model_patch: rightPatch });
    await guest.getByLabel("System's name").fill("Mine");
    await guest
      .getByLabel("Predictions file")
      .setInputFiles({ name: "mine.jsonl", mimeType: "text/plain", buffer: Buffer.from(prediction) });
    await guest.getByRole("button", { name: "Grade the predictions" }).click();
    await expect(guest.getByRole("listitem").filter({ hasText: "local__harness-7" })).toContainText("Resolved");
    await expectAccessibleInLightAndDark(guest);
  });

  await test.step("markup that got into a page could neither run nor style it", async () => {
    expect(faults).toEqual([]);
    await page.evaluate(() => {
      document.body.insertAdjacentHTML("beforeend", `<style>body{display:none}</style><i onclick="alert(1)"></i>`);
      document.querySelector<HTMLElement>("i[onclick]")?.click();
    });
    await expect
      .poll(() => faults.map((fault) => fault.split(" ")[0]).sort())
      .toEqual(["script-src-attr", "style-src-elem"]);
    faults.length = 0;
  });
});
