import { expect } from "@playwright/test";
import { FIX_COMMAND, inTurn, smallAgentCommand } from "../support/agents";
import { bugsmith, temporaryFolder } from "../support/cli";
import { missingEngine, skipIfMissing, WITH_ENGINE } from "../support/engine";
import { startModel } from "../support/model";
import { nodeBugRepository } from "../support/repositories";
import { expectAccessibleInLightAndDark, notice, region, test } from "./fixtures";

test("with no variables, two models are connected, and an agent's runs lead to their comparison", async ({
  page,
  serve,
}) => {
  skipIfMissing({ skip: (why) => test.skip(true, why) }, missingEngine("node"));
  const { path, fix, issueFile } = nodeBugRepository("harness");
  const options = { data: temporaryFolder(), env: WITH_ENGINE };
  await bugsmith(["reproduce", "--repo", path, "--fix", fix, "--issue", issueFile, "--whole-patch"], options);
  const model = await startModel(() => ({ content: { ok: true } }));
  model.listing.body = { data: [{ id: "gpt-4o" }, { id: "stand-in" }] };
  const { url } = await serve(options);
  await page.request.post(`${url}/api/v1/instances/local__harness-7/reviews`, { data: { decision: "approve" } });
  await page.request.post(`${url}/api/v1/releases`, { data: { name: "v1" } });

  await page.goto(`${url}/settings`);
  for (const [provider, name] of [
    ["OpenAI-compatible server", "stand-in"],
    ["OpenAI", "gpt-4o"],
  ] as const) {
    await page.getByRole("button", { name: "Connect a model" }).click();
    await page.getByLabel("Provider").selectOption({ label: provider });
    await page.getByLabel("Address").fill(model.url);
    await page.getByLabel("Key", { exact: true }).fill("a-key-of-the-admin");
    await page.getByRole("button", { name: "List its models" }).click();
    await page.getByLabel("Model", { exact: true }).selectOption(name);
    await expectAccessibleInLightAndDark(page);
    await page.getByRole("button", { name: "Connect and test" }).click();
    await expect(notice(page, `${name}-0613 answered`)).toBeVisible();
  }
  await expect(page.getByRole("listitem", { name: "gpt-4o" })).toContainText("$2.50 in");
  await page.getByLabel("Judge").selectOption("gpt-4o");
  await expectAccessibleInLightAndDark(page);
  expect(await (await page.request.get(`${url}/api/v1/settings`)).text()).not.toContain("a-key-of-the-admin");
  model.script = () => "hang";

  await page.goto(`${url}/submit`);
  await page.getByRole("link", { name: "Run an agent here" }).click();
  await page.getByRole("button", { name: "Define an agent" }).click();
  await page.getByRole("dialog").getByLabel("Name").fill("small");
  await page.getByLabel("Program").selectOption("outside");
  await page.getByLabel("Command", { exact: true }).fill(smallAgentCommand());
  await page.getByLabel("Flags").fill("depth = 2\n");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(region(page, "Definitions")).toContainText("smallA command on the server's machine · 1 flag");
  await page.getByLabel("mini-swe-agent", { exact: true }).uncheck();
  await page.getByLabel("small", { exact: true }).check();
  await page.getByLabel("Steps").fill("7");
  await expectAccessibleInLightAndDark(page);
  await page.getByRole("button", { name: "Run the agent" }).click();

  await expect(region(page, "Attempts")).toContainText("Step 1 of at most 7");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(notice(page, "Stopped, with 0 of 1 attempted")).toBeVisible();
  model.script = inTurn(FIX_COMMAND, "done");
  await page.getByRole("button", { name: "Resume" }).click();
  await expect(notice(page, "Resolved 1 of 1")).toBeVisible();
  await expectAccessibleInLightAndDark(page);

  await page.getByRole("link", { name: "See it on the leaderboard" }).click();
  await page.getByRole("link", { name: "Resolved: local__harness-7" }).click();
  await page.getByRole("button", { name: "Read the trajectory" }).click();
  await expect(page.getByRole("list", { name: "Trajectory" })).toContainText(/\{"depth":2\}.*sed -i/s);

  model.script = (request) =>
    request.body.model === "gpt-4o" ? { content: "done" } : inTurn(FIX_COMMAND, "done")(request);
  await page.goto(`${url}/agents`);
  await page.getByLabel("mini-swe-agent", { exact: true }).uncheck();
  for (const name of ["small", "stand-in", "gpt-4o"]) await page.getByLabel(name, { exact: true }).check();
  await page.getByLabel("Steps").fill("7");
  await expect(region(page, "Forecast")).toContainText("2 runs of 1 instance. About 4,400 tokens");
  await page.getByRole("button", { name: "Start 2 runs" }).click();
  await expect(region(page, "Agents against models")).toContainText(/Resolved 1 of 1.*Resolved 0 of 1/);
  model.close();
  await expectAccessibleInLightAndDark(page);
  await page.getByRole("link", { name: "Compare with stand-in" }).click();
  await expect(page.getByRole("main")).toContainText(/Only small \+ stand-in/);
});
