import { expect, type Locator, type Page } from "@playwright/test";
import { count, type Table } from "drizzle-orm";
import { reviews, submissions, triageDecisions } from "../../db/schema";
import { recordLead } from "../../server/collect/reports/record-lead";
import { decide } from "../../server/collect/triage/decide";
import { defineAgent, findDefinition } from "../../server/lab/agents/definitions";
import { createPorts, openContext } from "../../server/main/wiring";
import { loadConfig } from "../../server/platform/config";
import { atomically, type Context } from "../../server/platform/context";
import { saveEdit } from "../../server/review/editing/save";
import { getInstance } from "../../server/review/instances/read";
import { addUser, PASSWORD, signInPage } from "../support/accounts";
import { bugsmith, NO_ENGINE, PACKAGE_ROOT, temporaryFolder } from "../support/cli";
import { withCopies } from "../support/copies";
import { releaseOf } from "../support/learning";
import { nodeBugRepository, temporaryFile } from "../support/repositories";
import { type Server, startServer } from "../support/server";
import { expectAccessibleInLightAndDark, goTo, notice, region, test } from "./fixtures";

const ADMIN = "admin@example.test";
const ID = "local__slips-7";
const REASON = "It never says what should happen";
let server: Server;
let context: Context;
let ids: string[];

const countOf = (table: Table): number => context.db.select({ rows: count() }).from(table).get().rows;
const button = (within: Page | Locator, name: string | RegExp) => within.getByRole("button", { name });
const decision = (page: Page) => page.getByRole("complementary", { name: "Decision" });

/** Two clicks as a hand makes them, slowly enough for the page to have moved on in between. */
async function doubleClick(page: Page, target: Locator): Promise<void> {
  await target.hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await page.waitForTimeout(300);
  }
}

test.beforeAll(async () => {
  const bug = nodeBugRepository("slips");
  const options = { data: temporaryFolder(), env: { BUGSMITH_SANDBOX: "local" } };
  const inputs = ["--repo", bug.path, "--fix", bug.fix, "--issue", bug.issueFile, "--failure", bug.failure];
  await bugsmith(["reproduce", ...inputs, "--whole-patch"], options);
  context = openContext(
    loadConfig({ packageRoot: PACKAGE_ROOT, ...options, env: { ...process.env, ...NO_ENGINE, ...options.env } }),
  );
  ids = withCopies(context, ID, 7);
  releaseOf(context, ids.slice(1, 3));
  for (let number = 1; number <= 6; number++) {
    const issue = { number, url: null, title: `Lead ${number}`, body: "It fails.", labels: [], closed_at: null };
    const nothing = { clone_url: null, licence: null, fix: null, linked_pulls: [], test: null };
    const lead = { repo: "acme/agent", issues: [issue], ...nothing };
    atomically(context, () => recordLead(context, lead, { origin: "imported", traced: { why_no_fix: null } }));
  }
  await addUser(options, ADMIN, "admin");
  server = await startServer(options);
});
test.beforeEach(({ page }) => signInPage(page, server, ADMIN));
test.afterAll(async () => {
  await server.stop();
  context.db.$client.close();
});

test("a double click approves one instance, and a quick curator's clicks each count", async ({ page }) => {
  await page.goto(`${server.url}/review/${ids[1]}`);
  await page.waitForLoadState("networkidle");
  await doubleClick(page, button(decision(page), "Approve"));
  await expect(page).toHaveURL(new RegExp(ids[2]));
  await button(decision(page), "Approve").click();
  await button(decision(page), "Approve").click();
  await expect(page.getByText(`Approved ${ids[3]}`)).toBeVisible();
  expect(countOf(reviews)).toBe(3);
});

test("a double click or a held key drops one candidate", async ({ page }) => {
  await page.goto(`${server.url}/triage?q=Lead`);
  await expect(page).toHaveURL(/id=/);
  await doubleClick(page, button(page, /^Drop/));
  for (const key of ["Enter", "d"]) {
    for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down(key);
    await page.keyboard.up(key);
  }
  // Decisions reach the server in order, so none is left behind this one.
  await page.keyboard.press("s");
  await expect(page.getByText("Dropped as unusable:")).toBeVisible();
  expect(countOf(triageDecisions)).toBe(4);
});

test("a form that is sent twice makes one submission", async ({ page }) => {
  await page.goto(`${server.url}/submit`);
  const file = temporaryFile("empty.jsonl", `${JSON.stringify({ instance_id: ids[2], model_patch: "" })}\n`);
  await page.getByLabel("System's name").fill("mine");
  await page.getByLabel("Predictions file").setInputFiles(file);
  await page.waitForLoadState("networkidle");
  const grade = button(page, "Grade the predictions");
  await expect(grade).toBeEnabled();
  // On a busy page the second press comes before any timer has run.
  await grade.evaluate(async (element: HTMLElement) => {
    element.click();
    for (let turn = 0; turn < 20; turn++) await Promise.resolve();
    element.click();
  });
  await expect(page).toHaveURL(/submissions/);
  expect(countOf(submissions)).toBe(1);
});

test("a rejection that is typed after the session has ended stays, and asks to sign in", async ({ page }) => {
  const id = ids[5];
  await page.goto(`${server.url}/review/${id}`);
  await button(decision(page), "Reject").click();
  await page.context().clearCookies();
  await page.keyboard.insertText(REASON);
  await page.keyboard.press("Enter");

  const dialog = page.getByRole("dialog", { name: "Sign in again" });
  await expect(dialog).toBeVisible();
  await expect(page).toHaveURL(new RegExp(id));
  await expectAccessibleInLightAndDark(page);
  await dialog.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(dialog).toBeHidden();
  await page.reload();
  await expect(page.getByLabel("Note", { exact: true })).toHaveValue(REASON);
  await button(decision(page), "Reject").click();
  await page.keyboard.press("Enter");
  await expect(page.getByText(`Rejected ${id}`)).toBeVisible();
  expect(getInstance(context, id).reviews).toMatchObject([{ decision: "reject", note: REASON }]);
});

test("an agent's form outlasts the session, and asks before it replaces another agent", async ({ page }) => {
  defineAgent(context, { name: "mine", command: "first" });
  await page.goto(`${server.url}/agents`);
  await button(page, "Define an agent").click();
  const form = page.getByRole("dialog", { name: "Define an agent" });
  await form.getByLabel("Name").fill("MINE");
  await form.getByLabel("Program").selectOption("outside");
  await form.getByLabel("Command", { exact: true }).fill("second");
  await page.context().clearCookies();
  await button(form, "Save").click();
  await page.getByRole("dialog", { name: "Sign in again" }).getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");

  await button(form, "Save").click();
  await expect(form).toContainText("There is already an agent called mine.");
  expect(findDefinition(context, "mine").command).toBe("first");
  await button(form, "Replace it").click();
  await expect(form).toBeHidden();
  expect(findDefinition(context, "mine").command).toBe("second");
});

test("changing the inputs of an edited bug asks first", async ({ page }) => {
  const { version: base, candidate_id } = getInstance(context, ID);
  await saveEdit(context, createPorts(context.config), { id: ID, base, texts: { title: "Edited" } });
  await page.goto(`${server.url}/candidates/${candidate_id}`);
  await page.getByRole("link", { name: "Change the inputs" }).click();
  await page.getByLabel("Component").selectOption("tools");
  await button(page, "Reproduce it").click();
  await expect(notice(page, `A curator edited the statement of ${ID}`)).toBeVisible();
  expect(getInstance(context, ID).title).toBe("Edited");

  await button(page, "Replace it").click();
  await expect(page).toHaveURL(new RegExp(`/candidates/${candidate_id}`));
  await expect.poll(() => getInstance(context, ID).component).toBe("tools");
});

test("what is typed into a new bug or skill outlasts Back", async ({ page }) => {
  await page.goto(`${server.url}/add`);
  await page.waitForLoadState("networkidle");
  await page.getByLabel("Issue", { exact: true }).fill(REASON);
  await goTo(page, "Releases");
  await expect(page).toHaveURL(/releases/);
  await page.goBack();
  await expect(page.getByLabel("Issue", { exact: true })).toHaveValue(REASON);

  for (const wasTyped of [false, true]) {
    await page.goto(`${server.url}/agents/skills`);
    await page.waitForLoadState("networkidle");
    await button(page, "Write or load one").click();
    if (wasTyped) await expect(page.getByLabel("SKILL.md")).toHaveValue(REASON);
    else await page.getByLabel("SKILL.md").fill(REASON);
  }
});

test("saving an edit leaves the version that the address pinned", async ({ page }) => {
  const { verification } = getInstance(context, ID);
  await page.goto(`${server.url}/review/${ID}?verification=${verification?.id}`);
  await button(page, /^Edit/).first().click();
  await page.getByLabel("Title").fill("Edited while pinned");
  await button(page, /^Save/).click();
  await expect(page).not.toHaveURL(/verification=/);
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Edited while pinned");
});

test("a bug that was dropped in triage says so in review", async ({ page }) => {
  decide(context, { ids: [getInstance(context, ID).candidate_id], decision: "drop" });
  await page.goto(`${server.url}/review/${ID}`);
  await expect(decision(page)).toContainText("Dropped in triage");
});

test("an address that names no release still submits, and resetting one's own password warns", async ({ page }) => {
  await page.goto(`${server.url}/submit?release=an-imported-board`);
  await expect(page.getByRole("link", { name: /template/i })).not.toHaveAttribute("href", /an-imported-board/);
  await page.goto(`${server.url}/team?member=${ADMIN}`);
  await expect(notice(page, "This signs you out")).toBeVisible();
});

test("the audit log's columns fit a phone", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto(`${server.url}/audit`);
  const table = region(page, "Changes").getByRole("table");
  await expect(table).toContainText("account.");
  expect((await table.boundingBox())?.width).toBeLessThan(390);
});
