import { expect } from "@playwright/test";
import { bugsmith, temporaryFolder } from "../support/cli";
import { startGitHub } from "../support/github";
import { AGENT } from "../support/github/world";
import { AT_THE_LIMIT, idOf, STATEMENT, UNFAIR_FILES } from "../support/unfair-bug";
import { expectAccessibleInLightAndDark, MINUTES, notice, region, test } from "./fixtures";

const LEAK = "The fix is to check `if (turn >= limit) {` first.";

test("a mined bug with a leak, a weak and a strict test becomes fair and approved, by keyboard", async ({
  page,
  serve,
}) => {
  const github = await startGitHub();
  const agent = github.addRepository({ ...AGENT, name: "acme/agent", files: UNFAIR_FILES.buggy });
  const issue = agent.addIssue({ title: "The loop ignores its limit", body: `${STATEMENT}\n\n${LEAK}` });
  const { pull } = agent.mergeFix({ closes: [issue], commits: [UNFAIR_FILES.fixed] });
  const options = {
    data: temporaryFolder(),
    env: { BUGSMITH_SANDBOX: "local", BUGSMITH_PROBE: "auto", GITHUB_API_URL: github.url },
  };
  await bugsmith(["mine", "acme/agent", "--reproduce"], options);
  github.close();
  const { url } = await serve(options);
  const instance = async () => (await page.request.get(`${url}/api/v1/instances/acme__agent-${pull}`)).json();
  const queue = page.getByRole("navigation", { name: "Review queue" });
  const editor = (name: string) => page.getByRole("textbox", { name, exact: true });
  const slowly = { timeout: MINUTES };
  const { keyboard } = page;

  await page.goto(`${url}/review`);
  await expect(queue).toContainText("Has an unfair test · Needs a better statement · Needs hardening", slowly);
  await expect(page.getByRole("button", { name: "Approve" })).toBeDisabled(slowly);
  await keyboard.press("p");
  await expect(notice(page, "1 test needs what the statement doesn't give")).toContainText("no turns");
  await expect(notice(page, "The statement needs work")).toContainText("The fix is to check");
  await expect(region(page, "Unchecked lines").locator("[data-note]")).toHaveText(
    />= becomes >\. The tests still pass/,
  );
  await expectAccessibleInLightAndDark(page);

  await test.step("a cell of the grid leads to its run", async () => {
    const row = region(page, "Patches against tests").getByRole("row", { name: /harmless/ });
    await row.getByRole("button", { name: `${idOf("says why")}: failed` }).focus();
    await keyboard.press("Enter");
    await expect(page.getByRole("dialog")).toContainText(/Gur eha unf ab gheaf yrsg.*Its run.*says why/s);
    await keyboard.press("Escape");
  });

  await test.step("the strict test leaves the list", async () => {
    await keyboard.press("l");
    await expect(queue).toContainText(/agentNeeds a better statement · Needs hardening/, slowly);
    await expect(notice(page, "what the statement doesn't give")).toBeHidden();
  });

  await test.step("the statement is written afresh, and a test is added for the unchecked bound", async () => {
    await expect(page.getByRole("button", { name: "Start from a skeleton" })).toBeVisible();
    await keyboard.press("Shift+S");
    await expect(editor("Statement")).toContainText("Missing expected exception");
    await expect(editor("Statement")).toBeFocused();
    await keyboard.press("ControlOrMeta+A");
    await keyboard.insertText(STATEMENT);
    await keyboard.press("Escape");
    await keyboard.press("3");
    await expect(page.getByText("The fix's own tests")).toBeVisible();
    await keyboard.press("e");
    await expect(editor("Text of test/loop.test.js")).toBeFocused();
    await keyboard.press("ControlOrMeta+End");
    await keyboard.insertText(AT_THE_LIMIT);
    await keyboard.press("ControlOrMeta+Enter");
    await expect(queue).toContainText("Ready", slowly);
  });

  await keyboard.press("p");
  await expect(page.getByRole("list", { name: "Checklist" })).toContainText(
    "The tests catch all 4 damaged variants",
    slowly,
  );
  await keyboard.press("a");
  await expect(notice(page, "Is this the reported failure?")).toBeVisible();
  await keyboard.press("y");
  await expect.poll(instance).toMatchObject({
    state: "approved",
    lacks: [],
    content: { statement: STATEMENT },
    verification: { FAIL_TO_PASS: [idOf("refuses the limit itself"), idOf("stops")] },
  });
});
