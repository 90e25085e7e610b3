import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, type Page } from "@playwright/test";
import { bugsmith, temporaryFolder } from "../support/cli";
import { startGitHub } from "../support/github";
import { addProjects, CRASH } from "../support/github/world";
import { FAKE_KEYS, instanceFolder } from "../support/instance-folder";
import { issueFolder, numbered, patchTo, smithIssue } from "../support/issues";
import { judgeByKeyword, startModel, vote } from "../support/model";
import { writeFiles } from "../support/repositories";
import { expectAccessibleInLightAndDark, goTo, notice, region, test } from "./fixtures";

const queue = (page: Page) => page.getByRole("navigation", { name: "Triage queue" }).getByRole("listitem");
const heading = (page: Page) => page.getByRole("heading", { level: 1 });

async function addSource(page: Page, kind: string, value: string) {
  await page.getByLabel("Kind of source").selectOption(kind);
  await page.getByLabel("Source", { exact: true }).fill(value);
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await expect(region(page, "Sources").getByRole("listitem").filter({ hasText: value })).toBeVisible();
}

/** Drags real files or folders onto the page, as a file manager does. */
async function drop(page: Page, files: Record<string, string>) {
  const folder = writeFiles(temporaryFolder(), files);
  const { x, y } = await region(page, "Drop files here").boundingBox();
  const data = { items: [], files: readdirSync(folder).map((name) => join(folder, name)), dragOperationsMask: 1 };
  const browser = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await browser.send("Input.dispatchDragEvent", { type, x: x + 20, y: y + 20, data });
  }
}

test("from discovery, through the judge and triage, to a reproduction", async ({ page, serve }) => {
  const github = await startGitHub({ token: "token" });
  const quotations = ["send **an empty string** as the arguments", 'JSON.parse(call.arguments || "{}")'];
  const model = await startModel((request, count) =>
    request.asked.includes(CRASH.title) ? vote(request, true, { quotations }) : judgeByKeyword(request, count),
  );
  const { agent } = addProjects(github);
  const lost = agent.addIssue({ title: "History is lost <img src=x onerror=alert(1)>", body: "After a restart." });
  agent.mergeFix({ closes: [lost], commits: [{ "src/memory.js": "export const history = [];\n" }] });
  const data = temporaryFolder();
  const env = { BUGSMITH_SANDBOX: "local", GITHUB_API_URL: github.url, GITHUB_TOKEN: "token" };
  let server = await serve({ data, env });

  await test.step("with no model, the rules run through faults and limits, and the judge waits", async () => {
    github.fail("/search", { retryAfter: 1 });
    github.fail("/git/trees", "drop");
    await page.goto(`${server.url}/discover`);
    await addSource(page, "Search", "topic:ai-agents");
    await addSource(page, "Curated list", "github.com/acme/awesome");
    await expect(region(page, "Repositories")).toContainText("Rules: It is a fork.");
    await expect(notice(page, "2 jobs are paused")).toContainText("No model is configured");
    await expectAccessibleInLightAndDark(page);
    await page.getByRole("link", { name: "2 paused" }).click();
    await expect(region(page, "Newest first").getByRole("row", { name: /^Paused/ })).toHaveCount(2);
    await page.getByLabel("Kind").selectOption("Grade");
    await expect(page.getByText("No job matches")).toBeVisible();
  });

  await test.step("a model is connected, and the server is killed halfway through the issues", async () => {
    await server.stop();
    const held = github.hold(`/issues/${lost}/timeline`);
    github.fail("/pulls/", "error");
    github.limit({ remaining: 6, resetIn: 8 });
    server = await serve({ data, env: { ...env, ...model.env } });
    await held.reached;
    await server.stop("SIGKILL");
    held.release();
    server = await serve({ data, env: { ...env, ...model.env } });

    await page.goto(`${server.url}/settings`);
    await region(page, "Models").getByRole("button", { name: "Test" }).click();
    await expect(notice(page, "stand-in-0613 answered")).toBeVisible();
    await expect(region(page, "Model calls").getByRole("row").nth(1)).toContainText("Unknown");
    await expectAccessibleInLightAndDark(page);
  });

  await test.step("it resumes, and a second run adds no duplicate", async () => {
    await goTo(page, "Discover");
    await expect(page.getByRole("link", { name: "3 candidates found" })).toBeVisible();
    await expect(region(page, "Repositories")).toContainText("Judge: It runs no model.");
    agent.comment(lost);
    const traces = github.requestsTo(`/issues/${lost}/timeline`).length;
    await page.getByRole("button", { name: "Run now" }).click();
    await expect.poll(() => github.requestsTo(`/issues/${lost}/timeline`).length).toBeGreaterThan(traces);
    await expect(region(page, "How discovery stands")).toContainText("Last run");
    await expect(page.getByRole("link", { name: "3 candidates found" })).toBeVisible();
    await expect
      .poll(async () => (await (await page.request.get(`${server.url}/api/v1/triage`)).json()).judging.waiting)
      .toBe(0);
    await page.request.put(`${server.url}/api/v1/judge/audit`, { data: { percent: 100 } });
  });

  await test.step("the ranked queue shows the judge's evidence", async () => {
    await goTo(page, "Triage");
    await expect(queue(page)).toHaveText([
      /crashes the agent loop.*Harness bug/,
      /<img src=x/,
      /Add a banner.*Rejection to audit/,
    ]);
    await expect(heading(page)).toHaveText(CRASH.title);
    await expect(page.locator("mark")).toHaveText(["send ", "an empty string", " as the arguments"]);
    await expect(region(page, "The judge")).toContainText("The loop fails while it runs a tool.");
    await expectAccessibleInLightAndDark(page);
    await page.keyboard.press("2");
    await expect(page.locator("mark")).toContainText(quotations[1]);
    await expectAccessibleInLightAndDark(page);
    await page.keyboard.press("3");
    await expect(region(page, "Instructions")).toContainText("You screen GitHub issues");
    await expect(region(page, "Message")).toContainText("Unexpected end of JSON input");
  });

  await test.step("search and filters live in the URL, and typing decides nothing", async () => {
    await page.keyboard.press("/");
    await page.keyboard.type("restart");
    await expect(queue(page)).toHaveCount(1);
    await page.getByLabel("Verdict", { exact: true }).selectOption("Harness bug");
    await expect(page).toHaveURL(/q=restart.*verdict=harness_bug|verdict=harness_bug.*q=restart/);
    await page.reload();
    await expect(queue(page)).toHaveText([/History is lost/]);
    await page.getByRole("button", { name: "Clear" }).click();
    await expect(queue(page)).toHaveCount(3);
    await expect(heading(page)).toHaveText(CRASH.title);
  });

  await test.step("a bulk drop is undone, and the keys relabel, keep and drop", async () => {
    await page.keyboard.press("Shift+X");
    await page.keyboard.press("d");
    await expect(page.getByText("The queue is clear")).toBeVisible();
    await page.keyboard.press("u");
    await expect(queue(page)).toHaveCount(3);
    await expect(heading(page)).toHaveText(CRASH.title);

    await page.keyboard.press("l");
    await expect(page.getByRole("menuitem", { name: "tools" })).toBeFocused();
    await page.keyboard.press("3");
    await expect(queue(page).first()).toContainText("orchestration");
    await page.keyboard.press("a");
    await expect(heading(page)).toContainText("History is lost");
    await page.keyboard.press("d");
    await expect(heading(page)).toContainText("Add a banner");
    await page.keyboard.press("d");
    await expect(page.getByText("The queue is clear")).toBeVisible();
  });

  await test.step("the decisions measure the judge, and what was kept is reproduced", async () => {
    await page.getByRole("link", { name: "Judge quality" }).click();
    await expect(region(page, "Precision")).toContainText("50.0%95% interval 9.5% to 90.5%");
    await expect(region(page, "Recall")).toContainText("100.0%");
    await expectAccessibleInLightAndDark(page);
    await region(page, "Precision").getByRole("link", { name: "kept 1" }).click();
    await expect(queue(page)).toHaveText([/crashes the agent loop.*Kept/]);
    await expect(region(page, "Reproduction")).toContainText("Verified");
    const { content } = await (await page.request.get(`${server.url}/api/v1/instances/acme__agent-3`)).json();
    expect(content).toMatchObject({ component: "orchestration", pull: 3 });
  });

  await test.step("a pasted address opens its candidate", async () => {
    await goTo(page, "Discover");
    await page.getByLabel("Address of an issue or pull request").fill("https://github.com/acme/agent/issues/6");
    await page.keyboard.press("Enter");
    await expect(heading(page)).toHaveText("How do I install it?");
  });

  await test.step("dropped files are imported, and shown as imported", async () => {
    await goTo(page, "Discover");
    await page.getByRole("link", { name: "Import" }).click();
    await drop(page, {
      "docs-only.json": JSON.stringify(smithIssue({ number: 20, patch: patchTo("README.md") })),
      "broken.json": "{",
    });
    await expect(region(page, "Rejected")).toContainText("broken.json");
    await expect(region(page, "Changes no source")).toContainText("acme__agent-1020");
    await expectAccessibleInLightAndDark(page);
    await drop(page, instanceFolder({ repo: "other/agent" }));
    await expect(notice(page, "1 imported, 0 unchanged, 0 rejected")).toBeVisible();

    await page.goto(`${server.url}/triage?id=other__agent-8&tab=imported`);
    await expect(notice(page, "Imported, and not checked here")).toBeVisible();
    await page.getByText("env.dockerfile").click();
    await expect(region(page, "Imported env.dockerfile")).toContainText("OPENAI_API_KEY");
    await expect(page.getByRole("main")).not.toContainText(FAKE_KEYS.OPENAI_API_KEY);
    await expectAccessibleInLightAndDark(page);
  });

  await test.step("keys pressed faster than the server answers each reach the candidate that they were meant for", async () => {
    const { imported } = (
      await bugsmith(
        ["import", issueFolder(...numbered(6).map((each) => ({ ...each, repo: "fast/agent" }))), "--json"],
        server,
      )
    ).json;
    expect(imported).toBe(6);
    const listed = async () =>
      (await (await page.request.get(`${server.url}/api/v1/triage?show=all&repo=fast/agent`)).json()).items;
    await expect.poll(async () => (await listed()).every(({ verdict }) => verdict)).toBe(true);
    await page.goto(`${server.url}/triage?repo=fast/agent`);
    await expect(heading(page)).toHaveText("Tool call 6 crashes the loop");
    await page.route("**/api/rpc/triage/**", (route) => setTimeout(200).then(() => route.continue()));
    await page.keyboard.type("dsdusjds", { delay: 30 });
    await expect
      .poll(async () => (await listed()).map(({ decision }) => decision))
      .toEqual(["drop", "unusable", "unusable", null, "drop", "unusable"]);
    await page.unrouteAll({ behavior: "wait" });
  });

  model.close();
  await github.close();
});
